from typing import Annotated

from mastering.projects.shapes import Input, TableFile, about
from mastering.sources.inputs import FileLayout
from mastering.sources.models import MAX_NAME_CHARACTERS


class NewRelatedTable(FileLayout):
    """It replaces a table of the same name. What is left empty is found out from the file."""

    file: TableFile
    source: Annotated[str, about("File whose records its rows belong to")] = ""
    column: Annotated[
        str,
        about(
            "Column with those records' ids",
            "Leave it empty if it is named after that file, as donor_id is after donors.",
        ),
    ] = ""
    name: Annotated[
        str,
        about(
            "Name of the table",
            "Leave it empty to use the file's name. A table of the same name is replaced.",
            max_length=MAX_NAME_CHARACTERS,
        ),
    ] = ""


class TotalsChoice(Input):
    """Names the columns whose amounts are added up, and those whose latest date is taken."""

    sums: list[str]
    latest: list[str]
