"""Reads the lookup tables: text files here, and what a project adds in the same form.

A line is an entry alone, or `entry = what it stands for`. Several entries may share a line.
"""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files

import pyarrow as pa
from nicknames import NickNamer

from mastering.engine.core.errors import InputError, quoted
from mastering.engine.core.schema import Lookup
from mastering.engine.preparing.countries import codes_by_name
from mastering.engine.preparing.text import clean_text, without_dots

MAX_ADDED_ENTRIES = 2_000
LISTS = (Lookup.PLACEHOLDERS, Lookup.JUNK_EMAIL_NAMES, Lookup.DEGREES, Lookup.ORGANISATION_WORDS)
"""The entries of these tables stand for nothing else."""

_MAX_ENTRY_CHARACTERS = 60
_ONE_WORD_ENTRIES = (
    *(Lookup.NICKNAMES, Lookup.NAME_SUFFIXES),
    *(Lookup.ADDRESS_WORDS, Lookup.COMPANY_WORDS),
)


class Lookups:
    def __init__(self, added: Mapping[Lookup, Mapping[str, str]] | None = None) -> None:
        self._added = added or {}

    def __getitem__(self, lookup: Lookup) -> dict[str, str]:
        return {**built_in(lookup), **self._added.get(lookup, {})}

    def formal_names(self, name: str) -> list[str]:
        """Gives the given names that this one may be short for."""
        tables = (built_in(Lookup.NICKNAMES), self._added.get(Lookup.NICKNAMES, {}))
        return [formal for table in tables for formal in table.get(name, "").split()]


@cache
def built_in(lookup: Lookup) -> dict[str, str]:
    table = parse_table(
        lookup, (files(__package__) / "tables" / f"{lookup}.txt").read_text("utf-8")
    )
    if lookup is Lookup.NICKNAMES:
        return _with_english_nicknames(table)
    return (codes_by_name() if lookup is Lookup.COUNTRIES else {}) | table


def _with_english_nicknames(others: dict[str, str]) -> dict[str, str]:
    formal = {name: set(meanings.split()) for name, meanings in others.items()}
    for name, meanings in NickNamer().canonical_lookup.items():
        formal.setdefault(name.upper(), set()).update(map(str.upper, meanings))
    return {name: " ".join(sorted(formal[name])) for name in sorted(formal)}


def parse_table(lookup: Lookup, text: str) -> dict[str, str]:
    lines = [
        (number, entry, line.partition("=")[2])
        for number, line in enumerate(text.splitlines(), 1)
        for entry in line.partition("=")[0].split(",")
        if entry.strip() or "=" in line
    ]
    if len(lines) > MAX_ADDED_ENTRIES:
        raise InputError(f"A table may add at most {MAX_ADDED_ENTRIES:,} entries.")
    sides = pa.array([side for _, *both in lines for side in both], pa.string())
    cleaned = clean_text(without_dots(sides)).to_pylist()
    entries, meanings = cleaned[0::2], cleaned[1::2]
    for (number, written, _), entry, meaning in zip(lines, entries, meanings, strict=True):
        if fault := _fault(lookup, entry, meaning):
            raise InputError(f"Line {number}: {quoted(written.strip())} {fault}.")
    return dict(zip(entries, meanings, strict=True))


def table_text(table: Mapping[str, str]) -> str:
    lines = (f"{entry} = {meaning}" if meaning else entry for entry, meaning in table.items())
    return "\n".join(lines)


def _fault(lookup: Lookup, entry: str, meaning: str) -> str:
    if not entry:
        return "has no letters or digits"
    if max(len(entry), len(meaning)) > _MAX_ENTRY_CHARACTERS:
        return f"has more than {_MAX_ENTRY_CHARACTERS} characters on one side"
    if lookup in _ONE_WORD_ENTRIES and " " in entry:
        return "must be one word in this table"
    if lookup in LISTS:
        return "takes no = in this table" if meaning else ""
    # A legal form that is given alone is its own standard spelling.
    return "" if meaning or lookup is Lookup.COMPANY_SUFFIXES else "needs = and what it stands for"
