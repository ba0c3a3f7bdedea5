"""Defines `resolve`, which turns Python's arguments into the command's and runs the pipeline."""

import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from threadpoolctl import threadpool_limits

from mastering.engine.backends.memory import IN_MEMORY
from mastering.engine.core.errors import InputError
from mastering.engine.core.schema import Branches, DateOrder
from mastering.engine.reading.options import ReadOptions
from mastering.site.resolve_inputs import read_inputs
from mastering.site.resolve_notes import as_keyword
from mastering.site.resolve_options import (
    Given,
    GivenTable,
    MatchingOptions,
    SourceFile,
    by_source_name,
    is_source_name,
    source_files,
)
from samewise._arguments import (
    checked,
    checked_path,
    progress_bar,
    read_options,
    repeatable,
    rows_origin,
    source_origin,
)
from samewise._column_types import ColumnTypes
from samewise._errors import raising_error
from samewise._learning import import_learning
from samewise._model import Model
from samewise._result import Result
from samewise._tables import FilePath, Table, is_path, kind_of

_LONE_SOURCE = "records"
_Seed = Annotated[int, msgspec.Meta(ge=0, lt=2**31)]


@raising_error()
def resolve(
    sources: Table | FilePath | Sequence[FilePath] | Mapping[str, Table | FilePath],
    *,
    id_column: str | None = None,
    duplicate_free: str | Sequence[str] = (),
    party: str | Sequence[str] = (),
    labels: Table | FilePath | Sequence[Mapping[str, Any]] | None = None,
    model: Model | FilePath | None = None,
    threshold: float | None = None,
    config: FilePath | None = None,
    decisions: FilePath | None = None,
    rule: str | Sequence[str] = (),
    graded_rules: FilePath | None = None,
    branches: Literal["together", "apart"] | None = None,
    groups: FilePath | None = None,
    exact_pass: str | Sequence[str] = (),
    relationships: Table | FilePath | None = None,
    past_merges: Table | FilePath | None = None,
    related_tables: Mapping[str, Table | FilePath | tuple[Any, ...]] | None = None,
    country: str | None = None,
    date_order: Literal["day-first", "month-first"] | None = None,
    separator: str = "",
    quote: str = "",
    encoding: str = "",
    sheet: str = "",
    header_row: int | None = None,
    ragged_rows: Literal["refuse", "set-aside"] = "refuse",
    repeated_ids: Literal["refuse", "set-aside", "combine"] = "refuse",
    seed: int | None = None,
    progress: bool = True,
) -> Result:
    """Finds which records are the same, in a table, in files, or in a dict of either by name.

    The options are those of `samewise resolve`. Bad input raises `samewise.Error`.
    """
    reading = read_options(
        id_column=id_column,
        separator=separator,
        quote=quote,
        encoding=encoding,
        sheet=sheet,
        header_row=header_row,
        ragged_rows=ragged_rows,
        repeated_ids=repeated_ids,
    )
    given = Given(
        naming=as_keyword,
        reading=reading,
        duplicate_free=repeatable("duplicate_free", duplicate_free),
        parties=repeatable("party", party),
        date_order=checked("date_order", date_order, DateOrder | None),
        country=checked("country", country, str | None) or "",
        config=checked_path("config", config),
        matching=MatchingOptions(
            rules=repeatable("rule", rule),
            graded_rules=str(checked_path("graded_rules", graded_rules) or ""),
            groups=str(checked_path("groups", groups) or ""),
            exact_passes=repeatable("exact_pass", exact_pass),
            threshold=checked("threshold", threshold, float | None),
            branches=checked("branches", branches, Branches | None),
        ),
        model=model._trained if isinstance(model, Model) else checked_path("model", model),
        labels=rows_origin("labels", labels),
        decisions=checked_path("decisions", decisions),
        relationships=rows_origin("relationships", relationships),
        past_merges=rows_origin("past_merges", past_merges),
        seed=checked("seed", seed, _Seed | None),
        related_tables=_related(related_tables),
    )
    with ExitStack() as copies:
        named = _by_name(sources, lambda files: copies.enter_context(source_files(files)))
        origins = {name: source_origin(each, name, given.reading) for name, each in named.items()}
        # As in the command: the sums of several threads would differ with their number.
        with progress_bar(is_shown=progress) as report, threadpool_limits(1, "blas"):
            inputs = read_inputs(origins, given, IN_MEMORY)
            if inputs.decisions.records:
                import_learning()
            run = inputs.run(IN_MEMORY, report)
        origins |= {name: each.origin for name, each in given.related_tables.items()}
        types = ColumnTypes(origins, inputs.readings | inputs.related_readings, run.settings.schema)
    result = Result(run, inputs, types, kind_of(named))
    for note in result.notes if progress else ():
        print(note, file=sys.stderr)
    return result


def _by_name(
    sources: Any, name_files: Callable[[list[SourceFile]], dict[str, Path]] = by_source_name
) -> Mapping[str, Table | FilePath]:
    if is_path(sources):
        sources = [sources]
    if isinstance(sources, list | tuple):
        if not all(map(is_path, sources)):
            raise InputError('Give several tables their names, as in {"crm": one, "shop": other}.')
        sources = name_files([SourceFile(Path(each)) for each in sources])
    if not isinstance(sources, Mapping):
        return {_LONE_SOURCE: sources}
    if not sources:
        raise InputError("There are no sources to resolve.")
    for name in sources:
        if not is_source_name(name):
            raise InputError(f"A source's name is a text with no space around it, not {name!r}.")
    return sources


def _related(given: Any) -> dict[str, GivenTable]:
    """Reads the related tables.

    Each is a table or a file, or a tuple of that, the column of ids and perhaps their source.
    """

    def table(name: str, each: Any) -> GivenTable:
        origin, *names = each if isinstance(each, tuple) and each else (each,)
        names = checked("related_tables", names, Annotated[list[str], msgspec.Meta(max_length=2)])
        return GivenTable(source_origin(origin, name, ReadOptions()), *names)

    if not isinstance(given, Mapping | None):
        raise InputError('Give related tables their names, as in {"gifts": table}.')
    return {name: table(name, each) for name, each in _by_name(given).items()} if given else {}
