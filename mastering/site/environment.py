"""Settings that need parsing. A faulty one gets a line that names it."""

import os
from contextlib import suppress
from urllib.parse import SplitResult, urlsplit

from mastering.engine.core.errors import InputError, quoted


def number(name: str, default: int, most: int) -> int:
    text = os.environ.get(name, "").strip() or str(default)
    if not (text.isdecimal() and len(text) < 10 and 1 <= int(text) <= most):
        raise InputError(f"{name} must be a whole number from 1 to {most:,}, not {quoted(text)}.")
    return int(text)


def words(name: str) -> list[str]:
    return os.environ.get(name, "").replace(",", " ").split()


def url(name: str, *schemes: str) -> SplitResult:
    """Empty if it is not set. The message does not repeat it, as it may hold a password."""
    text = os.environ.get(name, "").rstrip("/")
    with suppress(ValueError):
        parts = urlsplit(text)
        if not text or (parts.scheme in schemes and parts.hostname and parts.port != 0):
            return parts
    starts = " or ".join(f"{scheme}://" for scheme in schemes)
    raise InputError(
        f"{name} must start with {starts}, then name a host and perhaps a port number."
    )
