from typing import Annotated

from mastering.engine.reading.options import ReadOptions
from mastering.projects.shapes import UNTRIMMED, Input, TableFile, about
from mastering.sources.models import MAX_NAME_CHARACTERS

_Option = Annotated[str, UNTRIMMED]


class NewRelatedTable(Input):
    """It replaces a table of the same name. What is left empty is found out from the file."""

    file: TableFile
    source: Annotated[str, about("Source that its rows belong to")] = ""
    column: Annotated[
        str,
        about(
            "Column with that source's ids",
            "Leave it empty if it is named after the source, as donor_id is after donors.",
        ),
    ] = ""
    name: Annotated[
        str,
        about(
            "Name of the table",
            "Empty takes the file's name. A table of the same name is replaced.",
            max_length=MAX_NAME_CHARACTERS,
        ),
    ] = ""
    sheet: _Option = ""
    separator: _Option = ""
    quote: _Option = ""
    encoding: _Option = ""
    header_row: Annotated[int | None, about(help="0 for no header")] = None

    @property
    def options(self) -> ReadOptions:
        return ReadOptions(self.separator, self.quote, self.encoding, self.header_row, self.sheet)


class TotalsChoice(Input):
    """The columns whose amounts are added up, and those of whose dates the latest is taken."""

    sums: list[str]
    latest: list[str]
