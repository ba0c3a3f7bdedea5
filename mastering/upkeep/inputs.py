from collections.abc import Mapping
from dataclasses import field
from typing import Annotated

from django import forms

from mastering.engine.core.errors import InputError
from mastering.projects.shapes import AS_JSON, Input, TableFile, Text, about
from mastering.projects.shapes.common import OneFile
from mastering.sources.inputs import ADDRESS_FORMS, QUERY_HELP
from mastering.upkeep.models import Mode

LONGEST_VALUE = 10_000

_LONGEST_PAUSE_MINUTES = 60 * 24 * 366
_MODES = {each: each.label for each in Mode}
_Name = Annotated[str, about(pattern=r"^[^\x00\ud800-\udfff]*$")]


class NewRefresh(Input):
    """With no file, the source's folder or query is fetched."""

    source: Text
    mode: Annotated[Mode | None, about("What to do with the file", choices=_MODES)] = None
    file: TableFile | None = None


class Columns(Input):
    """Says what some of a file's columns are the same as, or null for nothing."""

    columns: Annotated[dict[_Name, _Name | None], AS_JSON] = field(default_factory=dict)


class FileToMatch(Columns, OneFile):
    pass


class FeedSettings(Input):
    mode: Annotated[Mode, about("What to do with new data")] = Mode.REPLACE
    folder: Annotated[
        str,
        about(
            "Watched folder",
            "This is a folder on the server. It may end in a pattern: /data/drops/crm-*.csv",
            widget=forms.TextInput({"class": "wide"}),
        ),
    ] = ""
    url: Annotated[
        str,
        about(
            "Address of a database or bucket",
            f"{ADDRESS_FORMS} Leave it empty to keep the saved one.",
            widget=forms.PasswordInput({"class": "wide", "autocomplete": "off"}, render_value=True),
        ),
    ] = ""
    query: Annotated[str, about(help=QUERY_HELP, widget=forms.Textarea({"rows": 3}))] = ""
    every_minutes: Annotated[
        Annotated[int, about(ge=1, le=_LONGEST_PAUSE_MINUTES)] | None,
        about(
            "Minutes between refreshes",
            "Leave it empty to fetch only when you ask. A day has 1440.",
        ),
    ] = None
    publish_within: Annotated[
        Annotated[float, about(ge=0, le=100)] | None,
        about(
            "Limit for publishing automatically (%)",
            "A refresh is published if at most this share of the records change id. Leave it "
            "empty to publish by hand. It also applies to uploads, after a first publication.",
        ),
    ] = None


class RecordOrEntity(Input):
    """Gives a record's `source` and `id`, or else an `entity_id`."""

    source: str = ""
    id: str = ""
    entity_id: str = ""


class NewErasure(RecordOrEntity):
    def __post_init__(self) -> None:
        if bool(self.source or self.id) == bool(self.entity_id):
            raise InputError("Give source and id, or else entity_id.")


class Clearing(Input):
    """Says what to take out of the inbox: `everything`, or some entities and some rechecks."""

    everything: bool = False
    entity_ids: list[Text] = field(default_factory=list)
    rechecks: list[Annotated[int, about(ge=1, le=2**62)]] = field(default_factory=list)

    def __post_init__(self) -> None:
        if not (self.everything or self.entity_ids or self.rechecks):
            raise InputError("Choose what to clear first.")

    @property
    def chosen(self) -> tuple[list[str] | None, list[int] | None]:
        return (None, None) if self.everything else (self.entity_ids, self.rechecks)


class WebhookTarget(Input):
    """An empty address removes the webhook."""

    url: Annotated[str, about(max_length=2_000)]


class ValuesToMatch(Input):
    values: dict[str, Annotated[str, about(max_length=LONGEST_VALUE)] | None]


def posted_columns(posted: Mapping[str, object]) -> dict[str, str | None]:
    """Reads what a person said each of a file's columns is."""
    said = {
        name.removeprefix("column:"): str(x)
        for name, x in posted.items()
        if name.startswith("column:")
    }
    if any("\0" in name + answer for name, answer in said.items()):
        raise InputError("A column's name cannot have a NUL character.")
    return {name: answer or None for name, answer in said.items()}
