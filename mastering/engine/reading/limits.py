"""States the largest input that Samewise reads."""

from typing import NamedTuple

from mastering.engine.core.errors import InputError

MAX_FILE_BYTES = 2**30
MAX_TABLE_BYTES = 2**31 - 1  # the most that one Arrow text array holds
MAX_LINE_BYTES = 2**22
MAX_COLUMNS = 500
MAX_CELL_CHARACTERS = 131_072  # also the csv module's own limit
MAX_ID_CHARACTERS = 500
MAX_HEADER_CHARACTERS = 500
MAX_SHEET_CELLS = 50_000_000
MAX_NESTING = 20
MAX_SET_ASIDE_ROWS = 100_000
MAX_FILES_IN_A_ZIP = 100
MAX_EXPANSION = 200
"""A file may grow by this many bytes for each of its own, beyond what any file may take."""

SAMPLE_BYTES = 2**20
SAMPLE_ROWS = 2_000

_MIB = 2**20
_ADVICE = "Look for a very long value that many rows repeat, or save the data as CSV."


class Cap(NamedTuple):
    """Says what reading one file may take. Memory and time are those of its decoder's process."""

    memory_bytes: int
    seconds: float
    content_bytes: int

    @classmethod
    def of_file(cls, size: int, *, sample: bool) -> "Cap":
        grown, seconds = MAX_EXPANSION * size, 30 + 10 * size // _MIB
        if sample:
            return cls(min(512 * _MIB + grown, 2048 * _MIB), min(seconds, 60), 128 * _MIB)
        return cls(min(512 * _MIB + grown, 8192 * _MIB), seconds, 128 * _MIB + grown)

    def check_memory(self, size: int) -> None:
        if size > self.memory_bytes:
            raise InputError(
                "Reading the file takes more memory than the limit for its size, "
                f"{self.memory_bytes // _MIB:,} MiB. {_ADVICE}"
            )

    def check_time(self, seconds: float) -> None:
        if seconds > self.seconds:
            raise InputError(
                "Reading the file takes more time than the limit for its size, "
                f"{self.seconds:,} seconds. {_ADVICE}"
            )

    def check_content(self, size: int) -> None:
        if size > self.content_bytes:
            raise InputError(
                f"The file's rows expand to more than the limit for its size, "
                f"{self.content_bytes // _MIB:,} MiB. Look for a very long value that many rows "
                "repeat, or for many empty rows or columns."
            )


def check_file_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(
            f"The file has {size / 2**20:,.0f} MiB, and the limit is {MAX_FILE_BYTES // 2**20:,} "
            "MiB. Split it into several sources."
        )


def most_unpacked_bytes(packed_size: int) -> int:
    return min(MAX_FILE_BYTES, 64 * _MIB + MAX_EXPANSION * packed_size)


def check_unpacked_size(size: int, packed_size: int) -> None:
    if size > (most := most_unpacked_bytes(packed_size)):
        raise InputError(
            f"The file unpacks to more than the limit for its size, {most // _MIB:,} MiB. "
            "Save it unpacked, or split it into several sources."
        )


def check_table_size(size: int) -> None:
    if size > MAX_TABLE_BYTES:
        raise InputError(
            f"As a table of text the file takes more than the limit of "
            f"{MAX_TABLE_BYTES / 2**20:,.0f} MiB. Split it into several sources."
        )


def check_column_count(count: int) -> None:
    if count > MAX_COLUMNS:
        raise InputError(
            f"The file has {count:,} columns, and the limit is {MAX_COLUMNS}. "
            "Leave out those that you do not need."
        )
