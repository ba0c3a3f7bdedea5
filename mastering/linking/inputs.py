from typing import Annotated

from mastering.engine.linking.stage import LOWEST_PRECISION
from mastering.engine.reading.limits import MAX_CELL_CHARACTERS, MAX_ID_CHARACTERS
from mastering.projects.shapes import Input, TableFile, about
from mastering.sources.inputs import FileLayout

_Id = Annotated[str, about(min_length=1, max_length=MAX_ID_CHARACTERS)]


class NewList(FileLayout):
    """It replaces the list. Answers stay, and hold wherever their ids are still in it."""

    file: Annotated[TableFile, about("Master list", "Each of its rows is a different thing.")]
    id_column: Annotated[
        str, about("Column with the list's ids", "Leave it empty to have it found.")
    ] = ""


class NewFile(FileLayout):
    """It replaces the file whose rows are looked for in the list."""

    file: Annotated[TableFile, about("File to match", "Its rows are looked for in the list.")]


class LinkSettings(Input):
    """What is left out stays as it is. A column paired with null is not compared."""

    precision: Annotated[float, about(ge=LOWEST_PRECISION, le=1)] | None = None
    columns: dict[str, str | None] | None = None


class NewLinkAnswer(Input):
    """With no `match_id` it is "None of these", which refuses the `rejected` ids, or else all."""

    values: dict[str, list[Annotated[str, about(min_length=1, max_length=MAX_CELL_CHARACTERS)]]]
    match_id: _Id | None = None
    rejected: list[_Id] | None = None
    replaces: Annotated[int | None, about(help="The answer that these values have already.")] = None
