"""Reads a Parquet file into text columns."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from mastering.engine.core.errors import InputError
from mastering.engine.core.progress import Progress, unwatched
from mastering.engine.reading import limits
from mastering.engine.reading.findings import Findings
from mastering.engine.reading.table import STAGE, TextTable, column_names, table_of_columns
from mastering.engine.reading.values import spelled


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
    """At least one. Each ends as soon as it has more than `most_bytes`."""
    titles = file.schema_arrow.names
    batches, rows, has_more = file.iter_batches(limits.SAMPLE_ROWS), 0, True
    while has_more:
        chunks: list[list[pa.Array]] = [[] for _ in column_names(titles)]
        first, size, has_more = rows + 1, 0, False
        for batch in batches:
            for column, values in zip(chunks, batch.columns, strict=True):
                column.append(_as_text(values))
                size += column[-1].nbytes
                limits.check_table_size(size)
            rows += len(batch)
            progress(STAGE, rows / max(rows, file.metadata.num_rows))
            if has_more := size > most_bytes:
                break
        columns = [pa.chunked_array(column, pa.string()) for column in chunks]
        chunks.clear()
        yield table_of_columns(titles, columns, np.arange(first, rows + 1), findings)


def _as_text(values: pa.Array) -> pa.Array:
    kind = values.type
    if pa.types.is_dictionary(kind):
        return _as_text(values.dictionary).take(values.indices)
    if pa.types.is_timestamp(kind) or pa.types.is_time(kind):
        # Arrow's spelling, since Python's types hold neither nanoseconds nor the year 10000.
        text = pc.replace_substring_regex(values.cast(pa.string()), r"\.0+($|[Z+-])", r"\1")
        return pc.replace_substring_regex(text, " 00:00:00$", "")
    if pa.types.is_float32(kind):
        values = values.cast(pa.string()).cast(pa.float64())  # 0.1, not 0.10000000149011612
    elif kind in (pa.string(), pa.large_string(), pa.string_view(), pa.bool_(), pa.date32()):
        values.validate(full=True)
        return values.cast(pa.string())
    elif pa.types.is_integer(kind):
        return values.cast(pa.string())
    return pa.array(map(spelled, values.to_pylist()), pa.string())
