"""The largest input that Samewise reads. docs/files.md repeats these for users."""

from mastering.engine.core.errors import InputError

MAX_FILE_BYTES = 2**30
MAX_COLUMNS = 500
MAX_CELL_CHARACTERS = 131_072
MAX_ID_CHARACTERS = 500
MAX_HEADER_CHARACTERS = 500


def check_file_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(
            f"The file has {size / 2**20:,.0f} MiB, and the limit is {MAX_FILE_BYTES // 2**20:,} "
            "MiB. Split it into several sources."
        )
