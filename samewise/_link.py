"""Defines `link`, which turns Python's arguments into the command's and keeps their types."""

import sys
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

import msgspec
import pyarrow as pa
import pyarrow.compute as pc
from threadpoolctl import threadpool_limits

from mastering.engine.core.schema import DateOrder
from mastering.engine.linking.links import Links
from mastering.engine.linking.question_files import questions_table
from mastering.engine.linking.stage import DEFAULT_PRECISION
from mastering.engine.reading.files import Origin
from mastering.site.link_inputs import LinkInputs, LinkOptions, read_link_inputs
from mastering.site.resolve_notes import as_keyword, reading_notes
from samewise._arguments import checked, progress_bar, read_options, rows_origin, source_origin
from samewise._column_types import ColumnTypes
from samewise._errors import raising_error
from samewise._tables import FilePath, Table, in_kind, kind_of

_ROWS, _LIST = "records", "list"
_Count = Annotated[int, msgspec.Meta(ge=1)]


@raising_error()
def link(
    rows: Table | FilePath,
    to: Table | FilePath,
    *,
    id_column: str | None = None,
    precision: float = DEFAULT_PRECISION,
    column: Mapping[str, str | None] | None = None,
    labels: Table | FilePath | Sequence[Mapping[str, Any]] | None = None,
    questions: int | None = None,
    country: str | None = None,
    date_order: Literal["day-first", "month-first"] | None = None,
    separator: str = "",
    quote: str = "",
    encoding: str = "",
    sheet: str = "",
    header_row: int | None = None,
    ragged_rows: Literal["refuse", "set-aside"] = "refuse",
    repeated_ids: Literal["refuse", "set-aside", "combine"] = "refuse",
    progress: bool = True,
) -> Table:
    """Finds each row in a reference list, and gives a table with the columns of `links.csv`.

    With `questions`, it gives that many questions instead: fill in their `answer`, and pass them as
    `labels`. The options are those of `samewise link`. Bad input raises `samewise.Error`.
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
    answered = rows_origin("labels", labels)
    options = LinkOptions(
        naming=as_keyword,
        reading=reading,
        date_order=checked("date_order", date_order, DateOrder | None),
        country=checked("country", country, str | None) or "",
        columns=checked("column", column, dict[str, str | None] | None) or {},
        labels=[] if answered is None else [answered],
        precision=checked("precision", precision, float),
    )
    count, given = checked("questions", questions, _Count | None), {_ROWS: rows, _LIST: to}
    origins = {name: source_origin(each, name, reading) for name, each in given.items()}
    with progress_bar(is_shown=progress) as report, threadpool_limits(1, "blas"):
        inputs = read_link_inputs(origins[_ROWS], origins[_LIST], options)
        links = inputs.run(report)
    notes = reading_notes({_ROWS: inputs.file, _LIST: inputs.listed}) + inputs.notes(links)
    for note in notes if progress else ():
        print(note, file=sys.stderr)
    if count:
        return in_kind(questions_table(links.questions(count), inputs.paired), kind_of(given))
    return in_kind(_typed(links, inputs, origins), kind_of(given))


def _typed(links: Links, inputs: LinkInputs, origins: Mapping[str, Origin]) -> pa.Table:
    """Gives the links with the caller's own values, where the engine has their text."""
    types = ColumnTypes(origins, {_ROWS: inputs.file, _LIST: inputs.listed}, inputs.paired.schema)
    ids = types.id_column(_LIST)
    places = pc.index_in(links.reference.ids, ids.texts())
    listed = types.table(_LIST).take(places) if types.is_typed(_LIST) else None
    return links.table(types.table(_ROWS), ids.values.take(places), listed)
