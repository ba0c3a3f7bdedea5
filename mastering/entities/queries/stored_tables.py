"""Writes the tables that are derived from a run, and reads a page of one at a time."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from mastering.engine.core.writing import Rows
from mastering.projects.downloads import parquet_rows
from mastering.projects.sql import query
from mastering.sources.table_files import TableWriter

_ROWS_A_GROUP = 50_000


@dataclass(frozen=True)
class Listed:
    """Reads a stored table. A paginator reads only the slice that it shows."""

    path: Path
    containing: str = ""
    """This is an entity's or a record's id."""
    where: str = "true"
    """This is SQL of our own."""

    def table(self) -> pa.Table:
        return pq.ParquetFile(self.path).read()

    def rows(self) -> Rows:
        return parquet_rows(self.path)

    @cached_property
    def columns(self) -> list[str]:
        names: list[str] = pq.read_schema(self.path).names
        return names

    def __len__(self) -> int:
        return int(self._query("SELECT count(*)")[0][0])

    def __getitem__(self, part: slice) -> list[dict[str, Any]]:
        start = part.start or 0
        rows = self._query("", f"LIMIT {part.stop - start:d} OFFSET {start:d}")
        return [dict(zip(self.columns, row, strict=True)) for row in rows]

    def reasons(self) -> list[tuple[str, int]]:
        return self._query("SELECT reason, count(*)", "GROUP BY 1 ORDER BY 2 DESC, 1")

    def _query(self, select: str, ending: str = "") -> list[Any]:
        if not self.containing:
            return query(f"{select} FROM file WHERE {self.where} {ending}", file=self.path)
        ids = ", ".join(each for each in self.columns if each.endswith("id"))
        sql = f"{select} FROM file WHERE {self.where} AND ? IN ({ids}) {ending}"
        return query(sql, [self.containing], file=self.path)


def store(pieces: Iterable[pa.Table], path: Path) -> None:
    with TableWriter(path, _ROWS_A_GROUP) as writer:
        for piece in pieces:
            writer.add(piece)
