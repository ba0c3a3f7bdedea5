"""Reads a Parquet file, or an Arrow table in memory, into text columns."""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa

from mastering.engine.core.errors import InputError
from mastering.engine.core.progress import Progress, unwatched
from mastering.engine.core.without_pandas import keep_arrow_from_importing_pandas
from mastering.engine.reading import limits
from mastering.engine.reading.capped import decoded
from mastering.engine.reading.findings import Findings, Format
from mastering.engine.reading.table import STAGE, TextTable, column_names, table_of_columns
from mastering.engine.reading.values import as_text, column_as_text


def read_parquet(path: Path, findings: Findings, progress: Progress) -> TextTable:
    with decoded(partial(_decode, sample=findings.is_sample), path, findings.cap) as items:
        titles, count = next(items)
        limits.check_table_size(4 * count * len(titles))  # even an empty value takes four bytes
        return next(_pieces(titles, count, items, findings, progress, limits.MAX_TABLE_BYTES))


def parquet_pieces(path: Path, findings: Findings, size: int) -> Iterator[TextTable]:
    with decoded(partial(_decode, sample=False), path, findings.cap) as items:
        titles, count = next(items)
        yield from _pieces(titles, count, items, findings, unwatched, size)


def read_arrow(table: pa.Table, findings: Findings) -> TextTable:
    """Reads an Arrow table.

    Where rows are numbered the empty ones stay, since the caller joins by their places.
    """
    findings.format = Format.PARQUET
    columns = [column_as_text(column) for column in table.columns]
    rows, are_numbered = np.arange(1, len(table) + 1), not findings.options.id_column
    return table_of_columns(table.column_names, columns, rows, findings, keep_empty=are_numbered)


def _decode(path: Path, *, sample: bool) -> Iterator[object]:
    """Gives the titles with the count of rows, and then the text columns of each batch of rows."""
    import pyarrow.parquet as pq

    keep_arrow_from_importing_pandas()
    try:
        with path.open("rb") as stream, pq.ParquetFile(stream, buffer_size=2**20) as file:
            yield file.schema_arrow.names, file.metadata.num_rows
            batches = file.iter_batches(limits.SAMPLE_ROWS, use_threads=False)
            for batch in islice(batches, 1 if sample else None):
                yield [as_text(values) for values in batch.columns]
    except MemoryError:  # Arrow's own is an ArrowException too
        raise
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise InputError(
            "The Parquet file cannot be read: it is damaged, cut short or encrypted. "
            "Export it again."
        ) from error


def _pieces(
    titles: list[str],
    count: int,
    batches: Iterator[list[pa.Array]],
    findings: Findings,
    progress: Progress,
    most_bytes: int,
) -> Iterator[TextTable]:
    """Yields at least one piece. Each ends as soon as it has more than `most_bytes`."""
    rows, has_more = 0, True
    while has_more:
        chunks: list[list[pa.Array]] = [[] for _ in column_names(titles)]
        first, size, has_more = rows + 1, 0, False
        for batch in batches:
            for column, values in zip(chunks, batch, strict=True):
                column.append(values)
                size += values.nbytes
                limits.check_table_size(size)
            rows += len(batch[0])
            progress(STAGE, rows / max(rows, count))
            if has_more := size > most_bytes:
                break
        columns = [pa.chunked_array(column, pa.string()) for column in chunks]
        chunks.clear()
        yield table_of_columns(titles, columns, np.arange(first, rows + 1), findings)
