"""Compares the names of columns and attributes, which people retype and programs pad."""

import re
import unicodedata
from collections.abc import Callable, Collection, Sequence

from mastering.engine.core.errors import InputError, quoted

# Unicode calls these printable, but they show nothing: joiners, fillers and variation selectors.
_BLANK = re.compile("[\u034f\u115f\u1160\u2800\u3164\uffa0\ufe00-\ufe0f]")


def visible(name: str) -> str:
    """Gives what a reader sees of a name, with one space between its words."""
    shown = "".join(char for char in name if char.isprintable() or char.isspace())
    return " ".join(unicodedata.normalize("NFC", _BLANK.sub("", shown)).split())


def check_on_one_line(name: str) -> None:
    """Refuses a name with a line break, which a file's name or a header cannot hold."""
    if "".join(name.splitlines()) != name:
        raise InputError(f"The name {quoted(name)} has a line break. Put it on one line.")


def name_key(name: str) -> str:
    """Gives one key for `First name`, `first_name` and `FirstName`."""
    return re.sub(r"[ _-]", "", _in_any_case(name))


def names_like(name: str, names: Collection[str]) -> list[str]:
    """Lists the names that spell this one most closely, if any spell it at all."""
    for spelling in SPELLINGS:
        wanted = spelling(name)
        if found := [each for each in names if spelling(each) == wanted]:
            return found
    return []


def column_called(name: str, names: Sequence[str]) -> str:
    """Gives the column of this name, however it is spelled."""
    if alike := names_like(name, names):
        return alike[0]
    known = ", ".join(quoted(each, 30) for each in names[:12])
    more = ", and more" if len(names) > 12 else ""
    raise InputError(f"There is no column {quoted(name)}. The columns are {known}{more}.")


def _in_any_case(name: str) -> str:
    return visible(name).casefold()


SPELLINGS: tuple[Callable[[str], str], ...] = (str, _in_any_case, name_key)
"""These ways to compare two names run from the strictest to the loosest."""
