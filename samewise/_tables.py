"""Converts between the caller's kind of table on the outside, and Arrow on the inside."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import narwhals as nw
import pyarrow as pa
from narwhals.dependencies import is_pandas_dataframe, is_polars_dataframe, is_polars_lazyframe

from mastering.engine.core.errors import InputError, quoted
from mastering.engine.reading.files import Origin
from mastering.engine.reading.values import spelled

Table: TypeAlias = Any
"""A table is a pandas or Polars data frame, or an Arrow table."""
FilePath: TypeAlias = str | PathLike[str]

_PANDAS_TYPE = b"pandas type"
"""A field notes under this key what Arrow does not tell apart, such as `int64` and `Int64`."""


def is_path(given: object) -> bool:
    return isinstance(given, str | PathLike)


def origin_of(given: Table | FilePath, name: str, id_column: str = "") -> Origin:
    if is_path(given):
        return Path(given)
    if isinstance(given, pa.Table):
        return given
    if is_pandas_dataframe(given):
        return _from_pandas(given, id_column)
    frame = nw.from_native(given, pass_through=True)
    if not isinstance(frame, nw.DataFrame | nw.LazyFrame):
        raise InputError(
            f"{name} must be a pandas, Polars or Arrow table or a file's path, "
            f"not {quoted(type(given).__name__)}."
        )
    return (frame.collect() if isinstance(frame, nw.LazyFrame) else frame).to_arrow()


def kind_of(sources: Mapping[str, Table | FilePath]) -> nw.Implementation:
    """Gives the kind of the first table. Files alone give Arrow, which is always installed."""
    first = next((each for each in sources.values() if not is_path(each)), None)
    if is_pandas_dataframe(first):
        return nw.Implementation.PANDAS
    is_polars = is_polars_dataframe(first) or is_polars_lazyframe(first)
    return nw.Implementation.POLARS if is_polars else nw.Implementation.PYARROW


def in_kind(table: pa.Table, kind: nw.Implementation) -> Table:
    if kind is nw.Implementation.PANDAS:
        return _to_pandas(table)
    return nw.from_arrow(table, backend=kind).to_native()  # type: ignore[arg-type]


def _from_pandas(frame: Table, id_column: str) -> pa.Table:
    """Converts a column at a time, as pandas lets names repeat and a column mix its types."""
    if id_column in frame.index.names and id_column not in frame.columns:
        frame = frame.reset_index(id_column)
    fields, columns = [], []
    for name, series in frame.items():
        try:
            values = _arrow_column(series)
        except UnicodeEncodeError as error:
            raise InputError(f"The column {quoted(str(name))} has invalid Unicode.") from error
        is_nullable = series.dtype.name.startswith(("Int", "UInt", "Float", "boolean", "string"))
        note = {_PANDAS_TYPE: series.dtype.name} if is_nullable else None
        fields.append(pa.field(str(name), values.type, metadata=note))
        columns.append(values)
    return pa.table(columns, schema=pa.schema(fields))


def _arrow_column(series: Any) -> pa.Array:
    if series.dtype == "category" and series.cat.categories.inferred_type == "interval":
        series = series.cat.rename_categories(str)  # those of `pd.cut` do not come back from Arrow
    try:
        return pa.array(series, from_pandas=True)
    except (pa.ArrowException, OverflowError, TypeError):
        return pa.array([*map(spelled, series)], pa.string(), mask=series.isna().to_numpy())


def _to_pandas(table: pa.Table) -> Table:
    """Converts to pandas. Left to itself, Arrow makes floats of integers beside a null."""
    frame = table.to_pandas(integer_object_nulls=True)
    for field, column in zip(table.schema, table.columns, strict=True):
        if noted := (field.metadata or {}).get(_PANDAS_TYPE):
            frame[field.name] = frame[field.name].astype(noted.decode())
        elif column.null_count and pa.types.is_integer(field.type):
            frame[field.name] = frame[field.name].convert_dtypes()
    return frame
