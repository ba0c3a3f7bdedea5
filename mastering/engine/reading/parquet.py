"""Reads a Parquet file, or an Arrow table in memory, into text columns."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from mastering.engine.core.errors import InputError
from mastering.engine.core.progress import Progress, unwatched
from mastering.engine.reading import limits
from mastering.engine.reading.findings import Findings, Format
from mastering.engine.reading.table import STAGE, TextTable, column_names, table_of_columns
from mastering.engine.reading.values import as_text, column_as_text


def read_parquet(path: Path, findings: Findings, progress: Progress, *, sample: bool) -> TextTable:
    with _opened(path) as file:
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        limits.check_unpacked_size(sum(group.total_byte_size for group in groups))
        # Even an empty value takes four bytes.
        limits.check_table_size(4 * file.metadata.num_rows * len(file.schema_arrow))
        return next(_pieces(file, findings, progress, 0 if sample else limits.MAX_TABLE_BYTES))


def parquet_pieces(path: Path, findings: Findings, size: int) -> Iterator[TextTable]:
    with _opened(path) as file:
        yield from _pieces(file, findings, unwatched, size)


def read_arrow(table: pa.Table, findings: Findings) -> TextTable:
    """Where rows are numbered the empty ones stay, since the caller joins by their places."""
    findings.format = Format.PARQUET
    columns = [column_as_text(column) for column in table.columns]
    rows, are_numbered = np.arange(1, len(table) + 1), not findings.options.id_column
    return table_of_columns(table.column_names, columns, rows, findings, keep_empty=are_numbered)


@contextmanager
def _opened(path: Path) -> Iterator[pq.ParquetFile]:
    try:
        with path.open("rb") as stream, pq.ParquetFile(stream, buffer_size=2**20) as file:
            yield file
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise InputError(
            "The Parquet file cannot be read: it is damaged, cut short or encrypted. "
            "Export it again."
        ) from error


def _pieces(
    file: pq.ParquetFile, findings: Findings, progress: Progress, most_bytes: int
) -> Iterator[TextTable]:
    """Yields at least one piece. Each ends as soon as it has more than `most_bytes`."""
    titles = file.schema_arrow.names
    batches, rows, has_more = file.iter_batches(limits.SAMPLE_ROWS), 0, True
    while has_more:
        chunks: list[list[pa.Array]] = [[] for _ in column_names(titles)]
        first, size, has_more = rows + 1, 0, False
        for batch in batches:
            for column, values in zip(chunks, batch.columns, strict=True):
                column.append(as_text(values))
                size += column[-1].nbytes
                limits.check_table_size(size)
            rows += len(batch)
            progress(STAGE, rows / max(rows, file.metadata.num_rows))
            if has_more := size > most_bytes:
                break
        columns = [pa.chunked_array(column, pa.string()) for column in chunks]
        chunks.clear()
        yield table_of_columns(titles, columns, np.arange(first, rows + 1), findings)
