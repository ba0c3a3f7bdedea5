"""Defines the one error that users are meant to read."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class InputError(Exception):
    """Reports something that the user can put right.

    The message names the cause and is shown as it is.
    """


def quoted(text: str, limit: int = 60) -> str:
    """Quotes a user's text for a message, cut short and kept to one line."""
    line = "".join(char if char.isprintable() else " " for char in text[: limit + 1])
    return f'"{line[:limit]}…"' if len(line) > limit else f'"{line}"'


class EmptyFileError(InputError):
    """The file has no rows."""


@contextmanager
def about(subject: Path | str | None) -> Iterator[None]:
    """Starts the message of an input error with the file, line or option that it is about."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{subject}: {error}" if subject else str(error)) from error
