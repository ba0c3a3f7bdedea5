"""Lists what a user can say about a file. An option left empty is found out from the file."""

import codecs
from enum import StrEnum
from typing import TypeVar

import msgspec

from mastering.engine.core.errors import InputError, quoted

NO_HEADER = 0
NO_QUOTE = "none"
SEPARATOR_WORDS = {"comma": ",", "semicolon": ";", "tab": "\t", "pipe": "|", "space": " "}

_Choice = TypeVar("_Choice", bound=StrEnum)


class RaggedRows(StrEnum):
    REFUSE = "refuse"
    SET_ASIDE = "set-aside"


class RepeatedIds(StrEnum):
    REFUSE = "refuse"
    SET_ASIDE = "set-aside"
    COMBINE = "combine"


class OptionError(InputError):
    """Reports a refusal that another choice of the named `ReadOptions` fields may lift."""

    def __init__(self, message: str, *options: str) -> None:
        super().__init__(message)
        self.options = options


class ReadOptions(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Checks its options and spells them one way: the separator "tab" becomes the character."""

    separator: str = ""
    quote: str = ""
    encoding: str = ""
    header_row: int | None = None
    """This is the line or sheet row, from 1, or `NO_HEADER`."""
    sheet: str = ""
    id_column: str = ""
    """Without one, a record's id is its row number, from 1."""
    ragged_rows: RaggedRows = RaggedRows.REFUSE
    repeated_ids: RepeatedIds = RepeatedIds.REFUSE

    def __post_init__(self) -> None:
        for name, value in {
            "separator": _separator(self.separator),
            "quote": _quote(self.quote),
            "encoding": _encoding(self.encoding),
            "ragged_rows": _choice(RaggedRows, self.ragged_rows, "ragged rows"),
            "repeated_ids": _choice(RepeatedIds, self.repeated_ids, "repeated ids"),
        }.items():
            msgspec.structs.force_setattr(self, name, value)
        if self.separator and self.separator == self.quote:
            raise InputError("The separator and the quote cannot be the same character.")
        if self.header_row is not None and not 0 <= self.header_row <= 1_000_000:
            raise InputError("The header row is a number from 1 to 1,000,000, or 0 for no header.")


def _separator(text: str) -> str:
    character = (SEPARATOR_WORDS | {r"\t": "\t"}).get(text.strip().lower(), text)
    if character and not _is_mark(character):
        raise InputError(
            f"The separator {quoted(text)} is not one character other than a letter or digit, "
            f"or one of the words {', '.join(SEPARATOR_WORDS)}."
        )
    return character


def _quote(text: str) -> str:
    if text.strip().lower() == NO_QUOTE:
        return NO_QUOTE
    if text and (not _is_mark(text) or text.isspace()):
        raise InputError(
            f"The quote {quoted(text)} is not one punctuation mark, or the word {NO_QUOTE}."
        )
    return text


def _is_mark(text: str) -> bool:
    is_surrogate = "\ud800" <= text <= "\udfff"
    return len(text) == 1 and not (text.isalnum() or text in "\0\r\n\\" or is_surrogate)


def _encoding(name: str) -> str:
    if not name:
        return name
    try:
        "a".encode(name)  # refuses codecs that are not for text, such as zip
    except (LookupError, ValueError):
        raise InputError(
            f"The encoding {quoted(name)} is not known. Examples are utf-8, utf-16, "
            "windows-1252 and shift-jis."
        ) from None
    return codecs.lookup(name).name


def _choice(kind: type[_Choice], value: str, subject: str) -> _Choice:
    try:
        return kind(value)
    except ValueError:
        raise InputError(
            f"The choice for {subject} is one of {', '.join(kind)}, not {quoted(value)}."
        ) from None
