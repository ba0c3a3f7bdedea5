"""Keeps what a reader learns about a file apart from the table, so that it outlives a refusal."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import islice
from typing import NamedTuple

import msgspec

from mastering.engine.core.errors import InputError
from mastering.engine.reading import limits
from mastering.engine.reading.options import ReadOptions

REPEATS_AN_ID = "repeats the id of"

_SHOWN_LINES = 20
_SHOWN_CHARACTERS = 200
_LISTED_NUMBERS = 5


class Format(StrEnum):
    CSV = "csv"
    XLSX = "xlsx"
    XLS = "xls"
    ODS = "ods"
    PARQUET = "parquet"
    JSONL = "jsonl"
    JSON = "json"


WORKBOOKS = (Format.XLSX, Format.XLS, Format.ODS)


class SetAside(NamedTuple):
    line: int
    reason: str
    cells: list[str]

    @property
    def repeats_an_id(self) -> bool:
        return self.reason.startswith(REPEATS_AN_ID)


@dataclass
class Findings:
    options: ReadOptions
    format: Format = Format.CSV
    sheets: list[str] = field(default_factory=list)
    first_lines: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    ragged: list[SetAside] = field(default_factory=list)
    empty_rows: int = 0
    lines_by_keys: dict[tuple[int, ...], list[int]] | None = None
    """If it is wanted, this lists the lines of JSON that have each set of the header's keys."""
    is_sample: bool = False
    """Tells whether only the file's first rows are read."""
    file_bytes: int = 0

    @property
    def cap(self) -> limits.Cap:
        return limits.Cap.of_file(self.file_bytes, sample=self.is_sample)

    @property
    def unit(self) -> str:
        """Names what the user's editor numbers: lines, rows or items."""
        if self.format is Format.JSON:
            return "item"
        return "line" if self.format in (Format.CSV, Format.JSONL) else "row"

    def settle(self, **options: object) -> None:
        self.options = msgspec.structs.replace(self.options, **options)

    def show(self, lines: Iterable[str]) -> None:
        self.first_lines = [
            line[:_SHOWN_CHARACTERS].replace("\0", "\N{SYMBOL FOR NULL}")
            + "…" * (len(line) > _SHOWN_CHARACTERS)
            for line in islice(lines, _SHOWN_LINES)
        ]

    def skip_empty(self, rows: int) -> None:
        """Counts skipped rows in one note, however many pieces the file is read in."""
        before, self.empty_rows = self.empty_rows, self.empty_rows + rows
        old, new = (f"Skipped {counted(each, 'empty row')}." for each in (before, self.empty_rows))
        self.notes[:] = [*(note for note in self.notes if note != old), new]

    def add_ragged(self, line: int, reason: str, cells: list[str]) -> None:
        self.ragged.append(SetAside(line, reason, cells))
        if len(self.ragged) > limits.MAX_SET_ASIDE_ROWS:
            raise InputError(
                f"More than {limits.MAX_SET_ASIDE_ROWS:,} rows are ragged, too many to set aside. "
                f"{self.unit.capitalize()} {self.ragged[0].line:,} {self.ragged[0].reason}. "
                "Check the separator, the quote and the header row."
            )


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def listed(unit: str, numbers: Sequence[int]) -> str:
    """Writes "lines 4, 9 and 1200". A thousands comma would read as one more line."""
    shown = [str(number) for number in numbers[:_LISTED_NUMBERS]]
    if len(numbers) == 1:
        return f"{unit} {shown[0]}"
    more = len(numbers) - len(shown)
    last = f"{more:,} more" if more else shown.pop()
    return f"{unit}s {', '.join(shown)} and {last}"
