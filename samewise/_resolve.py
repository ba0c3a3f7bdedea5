"""`resolve`: turns Python's arguments into the command's, and calls the same pipeline."""

import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
import pyarrow as pa
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from mastering.engine.backends.memory import IN_MEMORY
from mastering.engine.core.errors import InputError
from mastering.engine.core.progress import Progress
from mastering.engine.core.schema import DateOrder
from mastering.engine.reading.files import Origin
from mastering.engine.reading.options import ReadOptions
from mastering.engine.reading.values import spelled
from mastering.site.resolve_inputs import Given, MatchingOptions, by_source_name, read_inputs
from mastering.site.resolve_notes import as_keyword
from samewise._column_types import ColumnTypes
from samewise._errors import raising_error
from samewise._learning import import_learning
from samewise._model import Model
from samewise._result import Result
from samewise._tables import FilePath, Table, is_path, kind_of, origin_of

_LONE_SOURCE = "records"
_Seed = Annotated[int, msgspec.Meta(ge=0, lt=2**31)]


@raising_error()
def resolve(
    sources: Table | FilePath | Sequence[FilePath] | Mapping[str, Table | FilePath],
    *,
    id_column: str | None = None,
    duplicate_free: str | Sequence[str] = (),
    labels: Table | FilePath | Sequence[Mapping[str, Any]] | None = None,
    model: Model | FilePath | None = None,
    threshold: float | None = None,
    config: FilePath | None = None,
    decisions: FilePath | None = None,
    rule: str | Sequence[str] = (),
    graded_rules: FilePath | None = None,
    groups: FilePath | None = None,
    exact_pass: str | Sequence[str] = (),
    relationships: Table | FilePath | None = None,
    past_merges: Table | FilePath | None = None,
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
    reading = {
        "id_column": _checked("id_column", id_column, str | None) or "",
        "separator": separator,
        "quote": quote,
        "encoding": encoding,
        "sheet": sheet,
        "header_row": header_row,
        "ragged_rows": ragged_rows,
        "repeated_ids": repeated_ids,
    }
    for field in msgspec.structs.fields(ReadOptions):
        reading[field.name] = _checked(field.name, reading[field.name], field.type)
    given = Given(
        naming=as_keyword,
        reading=ReadOptions(**reading),  # type: ignore[arg-type]
        duplicate_free=_repeatable("duplicate_free", duplicate_free),
        date_order=_checked("date_order", date_order, DateOrder | None),
        country=_checked("country", country, str | None) or "",
        config=_path("config", config),
        matching=MatchingOptions(
            rules=_repeatable("rule", rule),
            graded_rules=str(_path("graded_rules", graded_rules) or ""),
            groups=str(_path("groups", groups) or ""),
            exact_passes=_repeatable("exact_pass", exact_pass),
            threshold=_checked("threshold", threshold, float | None),
        ),
        model=model._trained if isinstance(model, Model) else _path("model", model),
        labels=_pairs("labels", labels),
        decisions=_path("decisions", decisions),
        relationships=_pairs("relationships", relationships),
        past_merges=_pairs("past_merges", past_merges),
        seed=_checked("seed", seed, _Seed | None),
    )
    named = _by_name(sources)
    origins = {name: _source(each, name, given.reading) for name, each in named.items()}
    # As in the command: the sums of several threads would differ with their number.
    with _progress_bar(is_shown=progress) as report, threadpool_limits(1, "blas"):
        inputs = read_inputs(origins, given, IN_MEMORY)
        if inputs.decisions.records:
            import_learning()
        run = inputs.run(IN_MEMORY, report)
    types = ColumnTypes(origins, inputs.readings, inputs.settings.schema)
    result = Result(run, inputs, types, kind_of(named))
    for note in result.notes if progress else ():
        print(note, file=sys.stderr)
    return result


def _by_name(sources: Any) -> Mapping[str, Table | FilePath]:
    if is_path(sources):
        sources = [sources]
    if isinstance(sources, list | tuple):
        if not all(map(is_path, sources)):
            raise InputError('Give several tables their names, as in {"crm": one, "shop": other}.')
        sources = by_source_name([Path(each) for each in sources])
    if not isinstance(sources, Mapping):
        return {_LONE_SOURCE: sources}
    if not sources:
        raise InputError("There are no sources to resolve.")
    for name in sources:
        if not (isinstance(name, str) and name and name.isprintable() and name == name.strip()):
            raise InputError(f"A source's name is a text with no space around it, not {name!r}.")
    return sources


def _source(given: Table | FilePath, name: str, options: ReadOptions) -> Origin:
    origin = origin_of(given, f"The source {name!r}", options.id_column)
    if isinstance(origin, pa.Table) and 0 in origin.shape:
        raise InputError(f"{name}: The table is empty.")
    return origin


def _pairs(option: str, given: Any) -> Origin | None:
    if isinstance(given, list | tuple) and all(isinstance(row, Mapping) for row in given):
        names = dict.fromkeys(name for row in given for name in row)
        columns = {str(name): [spelled(row.get(name)) for row in given] for name in names}
        return pa.table(columns) if given else None
    return None if given is None else origin_of(given, as_keyword(option))


def _path(option: str, given: Any) -> Path | None:
    text = _checked(option, os.fspath(given) if is_path(given) else given, str | None)
    return None if text is None else Path(text)


def _repeatable(option: str, given: str | Sequence[str]) -> Sequence[str]:
    texts: list[str] | None = _checked(
        option, [given] if isinstance(given, str) else given, list[str] | None
    )
    return texts or ()


def _checked(option: str, given: object, kind: Any) -> Any:
    try:
        return msgspec.convert(given.item() if isinstance(given, np.generic) else given, kind)
    except msgspec.ValidationError as error:
        raise InputError(f"{as_keyword(option)}: {error}.") from error


@contextmanager
def _progress_bar(*, is_shown: bool) -> Iterator[Progress]:
    layout = "{desc:<24}{percentage:3.0f}% {bar:30} {elapsed}"
    with tqdm(desc="Reading", total=1, bar_format=layout, leave=False, disable=not is_shown) as bar:
        shown = ["Reading"]

        def report(stage: str, done: float) -> None:
            bar.update(min(done, 1) - bar.n)
            if stage != shown[-1]:
                shown.append(stage)
                bar.set_description_str(stage)

        yield report
