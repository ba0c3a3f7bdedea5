"""Reads the settings that need parsing. A faulty one gets a line that names it."""

import os
import re
from contextlib import suppress
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path
from urllib.parse import SplitResult, quote, urlsplit

from mastering.engine.core.errors import InputError, quoted

_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def number(name: str, default: int, most: int) -> int:
    text = os.environ.get(name, "").strip() or str(default)
    if not (text.isdecimal() and len(text) < 10 and 1 <= int(text) <= most):
        raise InputError(f"{name} must be a whole number from 1 to {most:,}, not {quoted(text)}.")
    return int(text)


def machine_memory() -> int:
    """Gives the bytes that the machine has, or its container if that is allowed fewer."""
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    with suppress(OSError, ValueError):  # no container, or one whose limit is "max"
        memory = min(memory, int(_CONTAINER_LIMIT.read_text()))
    return memory


def words(name: str) -> list[str]:
    return os.environ.get(name, "").replace(",", " ").split()


def folders(name: str) -> list[str]:
    return [*filter(None, os.environ.get(name, "").split(os.pathsep))]


def networks(name: str, default: str) -> list[IPv4Network | IPv6Network]:
    listed = os.environ.get(name, default).replace("*", "0.0.0.0/0 ::/0").replace(",", " ").split()
    try:
        return [ip_network(each, strict=False) for each in listed]
    except ValueError:
        raise InputError(f"{name} must list addresses, ranges such as 10.0.0.0/8, or *.") from None


def url(name: str, *schemes: str) -> SplitResult:
    """Reads a URL, which is empty if it is not set.

    The message does not repeat it, as it may hold a password.
    """
    text = os.environ.get(name, "").rstrip("/")
    # People paste a password as it is, with any / or # in it.
    text = re.sub(r"(?<=://).*(?=@)", lambda sign_in: quote(sign_in[0], safe=":%"), text)
    with suppress(ValueError):
        parts = urlsplit(text)
        if not text or (parts.scheme in schemes and parts.hostname and parts.port != 0):
            return parts
    starts = " or ".join(f"{scheme}://" for scheme in schemes)
    raise InputError(
        f"{name} must start with {starts}, then name a host and perhaps a port number."
    )
