"""The largest input that Samewise reads. docs/files.md repeats these for users."""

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

SAMPLE_BYTES = 2**20
SAMPLE_ROWS = 2_000


def check_file_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(
            f"The file has {size / 2**20:,.0f} MiB, and the limit is {MAX_FILE_BYTES // 2**20:,} "
            "MiB. Split it into several sources."
        )


def check_unpacked_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(
            f"The file unpacks to more than the limit of {MAX_FILE_BYTES // 2**20:,} MiB. "
            "Split it into several sources."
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
