"""Defines what every connector does, and the rules that all databases share."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from itertools import count
from pathlib import Path
from threading import Timer

import pyarrow as pa
import pyarrow.parquet as pq

from mastering.engine.core.errors import InputError, quoted
from mastering.engine.core.progress import Progress
from mastering.engine.core.writing import Rows
from mastering.engine.reading.limits import check_column_count, check_file_size
from mastering.sources.connectors.addresses import Address

OUR_MARK = "Written by Samewise"
BATCH_ROWS = 5_000
CONNECT_SECONDS = 10
STATEMENT_SECONDS = 900
_LONGEST_TABLE_NAME = 63


class Connector(ABC):
    """A connector reads and writes what lies at one address. Making one connects to nothing."""

    def __init__(self, address: Address) -> None:
        self.address = address

    @abstractmethod
    def fetch(self, query: str, path: Path, progress: Progress) -> int | None:
        """Saves what the query names as a file, and gives the number of rows if that is known."""

    @abstractmethod
    def check_table_name(self, name: str) -> None:
        """Refuses a name under which no table can be written here."""

    @abstractmethod
    def replace_table(self, name: str, rows: Rows, progress: Progress) -> int:
        """Replaces all of a table's rows at one moment, and gives their number."""


class SqlConnector(Connector):
    """A database is read by one SELECT, and every value is read and written as text."""

    longest_name = 1_000
    """This is the most bytes that the name of a column may have."""
    ignores_case = True
    """Two columns cannot then have names that differ only in case."""

    @abstractmethod
    def selected(self, query: str) -> AbstractContextManager[Rows]:
        """Runs a query in such a way that it changes nothing."""

    def fetch(self, query: str, path: Path, progress: Progress) -> int:
        progress("Running the query", 0)
        with self.selected(query.rstrip("; \t\r\n")) as rows:
            if not rows.header:
                raise InputError("The query gives no columns.")
            check_column_count(len(rows.header))
            schema = pa.schema([(name, pa.string()) for name in rows.header])
            fetched = size = 0
            with pq.ParquetWriter(path, schema) as file:
                for columns in rows.batches:
                    batch = pa.record_batch(list(columns), schema=schema)
                    fetched, size = fetched + len(batch), size + batch.nbytes
                    check_file_size(size)
                    file.write_batch(batch)
                    progress(f"Fetched {fetched:,} rows", 0)
            return fetched

    def check_table_name(self, name: str) -> None:
        is_short = all(len(part.encode()) <= _LONGEST_TABLE_NAME for part in name.split("."))
        if not is_short or not re.fullmatch(r"[^.]+(\.[^.]+)?", name):
            raise InputError(
                f"Write table or schema.table, each of {_LONGEST_TABLE_NAME} bytes at most."
            )

    def column_names(self, header: Iterable[str]) -> list[str]:
        """Cuts long names to fit the database, and numbers any that then repeat."""
        names: dict[str, str] = {}
        for name in header:
            endings = (f"_{n}" if n > 1 else "" for n in count(1))
            fitting = (self.cut(name, self.longest_name - len(x)) + x for x in endings)
            free = next(each for each in fitting if self._key(each) not in names)
            names[self._key(free)] = free
        return [*names.values()]

    def cut(self, name: str, size: int) -> str:
        return name.encode()[:size].decode(errors="ignore")

    def column_changes(
        self, table: str, present: Sequence[str], wanted: Sequence[str], *, is_ours: bool
    ) -> tuple[list[str], list[str]]:
        """Gives the columns to add and those to drop. Only Samewise's own table may need any."""
        have, want = set(map(self._key, present)), set(map(self._key, wanted))
        if have != want and not is_ours:
            raise InputError(
                f"The table {quoted(table)} has other columns, and is not marked as Samewise's "
                f"own. Choose another name, drop it, or give it the comment {quoted(OUR_MARK)}."
            )
        added = [x for x in wanted if self._key(x) not in have]
        return added, [x for x in present if self._key(x) not in want]

    def _key(self, name: str) -> str:
        return name.lower() if self.ignores_case else name


def existing_file(address: Address) -> Path:
    """Gives the path of a database file that is to be read."""
    if not (path := Path(address.name)).is_file():
        raise InputError(f"There is no file {quoted(address.name, 200)} on the server.")
    return path


def refusal(reason: str) -> InputError:
    """Words what a database said as one line."""
    line = reason.strip().partition("\n")[0][:500]
    return InputError(f"The database answered: {line.rstrip('.')}.")


@contextmanager
def time_limit(interrupt: Callable[[], object]) -> Iterator[None]:
    """Ends a query on a database file, which has no server to do so."""
    timer = Timer(STATEMENT_SECONDS, interrupt)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
