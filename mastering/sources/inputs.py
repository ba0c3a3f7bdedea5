from typing import Annotated

from django import forms

from mastering.engine.core.errors import InputError
from mastering.engine.core.kinds import Kind
from mastering.engine.reading.options import RaggedRows, ReadOptions, RepeatedIds
from mastering.engine.settings.parties import Party
from mastering.projects.shapes import UNTRIMMED, Input, TableFile, Text, about
from mastering.sources.models import MAX_NAME_CHARACTERS

ADDRESS_FORMS = (
    "postgresql://user:password@host:port/name, and likewise mysql:// and mssql://; "
    "sqlite:///folder/file or duckdb:///folder/file on the server; or s3://key:secret@host/bucket."
)
QUERY_HELP = "One SELECT or, in a bucket, the path of a file, such as exports/crm.csv."
DatabaseUrl = Annotated[
    Text,
    about(
        "Address",
        f"{ADDRESS_FORMS} It is used once, and not kept.",
        max_length=2_000,
        widget=forms.TextInput({"class": "wide", "autocomplete": "off"}),
    ),
]

_Option = Annotated[str, UNTRIMMED]
_RAGGED_ROWS = {RaggedRows.REFUSE: "Stop the import", RaggedRows.SET_ASIDE: "Set them aside"}
_REPEATED_IDS = {
    RepeatedIds.REFUSE: "Stop the import",
    RepeatedIds.SET_ASIDE: "Set them aside",
    RepeatedIds.COMBINE: "Make one record",
}


class _Named(Input):
    name: Annotated[Text, about("Name of the source", max_length=MAX_NAME_CHARACTERS)]


class NewUpload(_Named):
    file: TableFile


class NewQuery(_Named):
    url: DatabaseUrl
    query: Annotated[
        Text,
        about(
            help=QUERY_HELP,
            max_length=100_000,
            widget=forms.Textarea({"rows": 4}),
        ),
    ]


class FileLayout(Input):
    """An option that is left empty is found out from the file."""

    sheet: _Option = ""
    separator: _Option = ""
    quote: _Option = ""
    encoding: _Option = ""
    header_row: Annotated[int | None, about("Header row", "Type 0 if the file has no header.")] = (
        None
    )

    @property
    def options(self) -> ReadOptions:
        given = {x: y for x, y in vars(self).items() if x in ReadOptions.__struct_fields__}
        return ReadOptions(**given)


class Reading(FileLayout):
    """Says how a source's file is read. An option that is left empty is found out from the file."""

    id_column: _Option = ""
    ragged_rows: Annotated[RaggedRows, about("Rows of the wrong length", choices=_RAGGED_ROWS)] = (
        RaggedRows.REFUSE
    )
    repeated_ids: Annotated[RepeatedIds, about("Rows that repeat an id", choices=_REPEATED_IDS)] = (
        RepeatedIds.REFUSE
    )


class ImportChoices(Reading, _Named):
    duplicate_free: Annotated[bool, about("This file has no duplicates")] = False


class NewSource(ImportChoices):
    """It comes from a file, or from an earlier upload."""

    file: TableFile | None = None
    upload: int | None = None

    def __post_init__(self) -> None:
        if (self.file is None) == (self.upload is None):
            raise InputError("Send a file, or the id of an upload.")


class NewParty(Input):
    """Describes someone else whom a source's rows name.

    It replaces a party that has the same role.
    """

    source: Text
    role: Annotated[Text, about(help="What it is to the row, such as employer")]
    columns: list[str]
    kind: Annotated[Kind | None, about(help="Without one, it is found out from the columns")] = None

    @property
    def party(self) -> Party:
        return Party(self.source, self.role, self.columns, self.kind)
