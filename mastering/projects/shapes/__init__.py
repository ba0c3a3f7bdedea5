"""Declares an action's input and a route's output, each once, as a typed class.

An `Input` gives a page its form (`forms`), a route its parsing (`parsing`), and OpenAPI its body or
query. An `Output` is what a route answers with.
"""

import dataclasses
from collections.abc import Mapping
from http import HTTPStatus
from typing import TYPE_CHECKING, Annotated, Any, Generic, Self, TypeVar, dataclass_transform

from django.core.files.uploadedfile import UploadedFile
from django.forms import Widget
from msgspec import Meta

_Item = TypeVar("_Item")


@dataclass_transform(kw_only_default=True, frozen_default=True)
class _Shape:
    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        dataclasses.dataclass(cls, kw_only=True, frozen=True)


class Input(_Shape):
    """Declares what an action takes. A rule across fields raises `InputError` in `__post_init__`.

    A field is text, a number, a boolean, an enum, a file, another input, or a list or dict of
    those. One with a default may be left out. Texts are trimmed.
    """


class Output(_Shape):
    """Declares what a route answers with.

    Other dataclasses, structs and typed dicts may be answered too.
    """

    @classmethod
    def of(cls, origin: object, /, **given: object) -> Self:
        """Takes each field that is not given from the attribute of that name."""
        names = [each.name for each in dataclasses.fields(cls) if each.name not in given]
        return cls(**{name: getattr(origin, name) for name in names}, **given)


def about(
    label: str | None = None,
    help: str | None = None,
    *,
    widget: Widget | type[Widget] | None = None,
    choices: Mapping[Any, str] | None = None,
    unchosen: str | None = None,
    **limits: Any,
) -> Meta:
    """Describes a field of an input. The limits are those of `Meta`: `max_length`, `ge`, `le`.

    `choices` gives each value's label, and `unchosen` is the label for choosing none.
    """
    extra = {"label": label, "widget": widget, "choices": choices, "unchosen": unchosen}
    return Meta(description=help, extra={x: y for x, y in extra.items() if y}, **limits)


Text = Annotated[str, Meta(min_length=1)]
"""This text may not be empty, as a plain `str` may."""
Email = Annotated[str, Meta(extra={"is_email": True})]
"""This is an email address, or an empty text."""
if TYPE_CHECKING:
    File = UploadedFile[bytes]
else:
    File = UploadedFile  # only its stub is generic
TableFile = Annotated[File, Meta(extra={"may_be_empty": True})]
"""This file may be empty, since its reader has more to say about that."""
UNTRIMMED = Meta(extra={"is_untrimmed": True})
"""Marks a text whose outer spaces count."""
AS_JSON = Meta(extra={"is_json": True})
"""Marks a field that is taken as it is. Beside a file, it is sent as a text that holds JSON."""
JSON_TEXT = Meta(extra={"is_json_text": True})
"""Marks a value with parts that one button or tick box of a page sends, as a text of JSON."""

Created = Annotated[_Item, HTTPStatus.CREATED]
Accepted = Annotated[_Item, HTTPStatus.ACCEPTED]


class Page(Output, Generic[_Item]):
    """Holds up to a hundred results of a list."""

    count: int
    next: str | None
    previous: str | None
    results: list[_Item]
