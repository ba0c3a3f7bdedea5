"""Makes tables when first asked, and keeps them with the run until their inputs change."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from mastering.entities.models import ClusterRun
from mastering.projects.fingerprints import Fingerprint
from mastering.projects.sql import query

_STATES_KEPT = 2  # the one before, for pages and downloads that are still reading it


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


def paths_of(run: ClusterRun, kind: str, inputs: Fingerprint, names: Sequence[str]) -> list[Path]:
    return [run.folder / f"{kind}-{inputs}-{name}.parquet" for name in names]


def stored(
    run: ClusterRun,
    kind: str,
    inputs: Fingerprint,
    names: Sequence[str],
    make: Callable[[], Sequence[pa.Table]],
) -> list[Path]:
    """Gives a file for each of the named tables, which `make` makes together."""
    paths = paths_of(run, kind, inputs, names)
    if not all(path.exists() for path in paths):
        tables, older = make(), sorted(run.folder.glob(f"{kind}-*"), key=_age)
        for path in older[: -(_STATES_KEPT - 1) * len(paths)]:
            path.unlink(missing_ok=True)
        for table, path in zip(tables, paths, strict=True):
            store(table, path)
    return paths


def store(table: pa.Table, path: Path) -> None:
    """Writes a table under another name first, since two requests may make it at once."""
    with NamedTemporaryFile(dir=path.parent, delete=False) as file:
        pq.write_table(table, file, row_group_size=50_000)
    Path(file.name).replace(path)


def _age(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except FileNotFoundError:  # another request has just removed it
        return 0
