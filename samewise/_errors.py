"""Defines the one error that callers catch."""

from collections.abc import Iterator
from contextlib import contextmanager

from mastering.engine.core.errors import InputError


class Error(Exception):
    """Reports a bad table, file or option. The message says what to put right."""

    __module__ = "samewise"


@contextmanager
def raising_error() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise Error(str(error)) from None
    except OSError as error:
        raise Error(f"{error.filename or 'Error'}: {error.strerror or error}.") from error
