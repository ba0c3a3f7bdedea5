"""Writes what the command and `samewise.resolve` tell their users, each naming options its way."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from textwrap import shorten
from typing import Protocol

import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.clustering.cluster import Overruled
from mastering.engine.core.errors import InputError, quoted
from mastering.engine.core.own_columns import IN_THE_FILE
from mastering.engine.core.schema import Schema, Tag
from mastering.engine.preparing.company_lists import listed_company
from mastering.engine.preparing.formats import DateDoubt
from mastering.engine.reading.files import Origin
from mastering.engine.reading.options import OptionError
from mastering.engine.reading.sources import Reading, set_aside_rows
from mastering.engine.survivorship.totals import UNREADABLE


class Naming(Protocol):
    """Writes an option as the user would type it."""

    def __call__(self, option: str, value: str = "") -> str: ...


def as_flag(option: str, value: str = "") -> str:
    return f"--{option.replace('_', '-')} {value}".rstrip()


def as_keyword(option: str, value: str = "") -> str:
    return f"{option}={value!r}" if value else f"`{option}`"


def how_to_name(source: str, naming: Naming) -> str:
    example = f"{source}=FILE" if naming is as_flag else f"{{{source!r}: table}}"
    return f"Give a source that name, as in {example}."


def called(origin: Origin, table_name: str) -> str:
    return str(origin) if isinstance(origin, Path) else table_name


@contextmanager
def naming_options(naming: Naming) -> Iterator[None]:
    try:
        yield
    except OptionError as error:
        raise InputError(f"{error} See {', '.join(map(naming, error.options))}.") from error


def reading_notes(readings: dict[str, Reading]) -> list[str]:
    return [f"{name}: {note}" for name, reading in readings.items() for note in reading.notes]


def date_notes(doubts: Sequence[DateDoubt], naming: Naming) -> list[str]:
    return [f"{doubt} See {naming('date_order')}." for doubt in doubts]


def branch_notes(schema: Schema, naming: Naming) -> list[str]:
    company = listed_company(schema)
    if company is None or company.branches or not schema.tagged(Tag.ADDRESS):
        return []
    return [
        "Is a company with several addresses one entity? Here it is only where the records show "
        f"one legal company, as by a tax number. To decide it, use {naming('branches', 'together')}"
        f" or {naming('branches', 'apart')}."
    ]


def overruled_notes(overruled: Sequence[Overruled]) -> list[str]:
    def note(lost: Overruled) -> str:
        names = " and ".join(quoted(" ".join(ref)) for ref in (lost.left, lost.right))
        return f"The {lost.decision} of {names} lost to {lost.by}."

    return [note(each) for each in overruled]


def id_notes(readings: dict[str, Reading], naming: Naming) -> list[str]:
    return [
        f"{name}: \"id\" in the results is the row's number, NOT the file's own "
        f"{quoted(column)}. To join on that, run again with {naming('id_column', column)}."
        for name, column in _unused_ids(readings).items()
    ]


def warning_notes(warnings: Iterable[pa.Table], where: str) -> list[str]:
    """Counts the warnings on golden values, and quotes the first about an amount."""
    table = pa.concat_tables(warnings)
    unread = table.filter(pc.starts_with(table["warning"], UNREADABLE))
    notes = []
    if minorities := len(table) - len(unread):
        notes.append(f"Golden values that a minority of their records hold: {minorities:,}.")
    for first in unread.slice(0, 1).to_pylist():
        example = shorten(first["warning"].removeprefix(UNREADABLE), 60, placeholder="…")
        notes.append(
            f"Totals that leave out an amount which cannot be read: {len(unread):,}, "
            f"such as {example} in {quoted(first['attribute'])}."
        )
    return [f"{note} See {where}." for note in notes]


def without_two_ids(table: pa.Table, readings: dict[str, Reading]) -> pa.Table:
    """Renames a file's own `id` where rows are numbered, so that nobody joins one to the other."""
    own = set(_unused_ids(readings).values())
    return table.rename_columns({x: IN_THE_FILE.format(x) for x in own & {*table.column_names}})


def rows_set_aside(readings: dict[str, Reading]) -> tuple[list[str], list[list[str]]]:
    """Gives the header and the rows of `set-aside.csv`."""
    sources = [name for name, reading in readings.items() for _ in reading.set_aside]
    headers = {tuple(reading.header) for reading in readings.values() if reading.set_aside}
    header, rows = set_aside_rows(
        [row for reading in readings.values() for row in reading.set_aside],
        headers.pop() if len(headers) == 1 else (),
    )
    return ["source", *header], [[name, *row] for name, row in zip(sources, rows, strict=True)]


def _unused_ids(readings: dict[str, Reading]) -> dict[str, str]:
    return {
        name: column
        for name, reading in readings.items()
        for column in reading.table.values.column_names
        if column.casefold() == "id" and not reading.options.id_column
    }
