"""Spells the typed values of a workbook, a Parquet file or an Arrow table as text."""

import datetime
import math
from decimal import Decimal

import msgspec
import pyarrow as pa
import pyarrow.compute as pc


def spelled(value: object) -> str:
    """Writes a value as text.

    Numbers have no exponent and no ".0", dates are ISO, and what is nested is JSON.
    """
    match value:
        case str():
            return value
        case None | [] | {} if not value:
            return ""
        case float() if not math.isfinite(value):
            return "" if math.isnan(value) else str(value)
        case float():
            return format(Decimal(repr(value)), "f").removesuffix(".0")
        case Decimal():
            return format(value, "f")
        case bytes():
            try:
                return value.decode()
            except UnicodeDecodeError:
                return value.hex()
        case datetime.datetime() if value.time() == datetime.time() and not value.tzinfo:
            return value.date().isoformat()
        case bool() | list() | dict():
            return msgspec.json.encode(value, enc_hook=str).decode()
        case _:
            return str(value)


def as_text(values: pa.Array) -> pa.Array:
    kind = values.type
    if pa.types.is_dictionary(kind):
        return as_text(values.dictionary).take(values.indices)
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
    elif pa.types.is_duration(kind) and kind.unit == "ns":
        values = values.cast(pa.duration("us"), safe=False)
    elif (plain := _without_nanoseconds(kind)) != kind:
        values = values.cast(plain)
    return pa.array(map(spelled, values.to_pylist()), pa.string())


def _without_nanoseconds(kind: pa.DataType) -> pa.DataType:
    """Gives a nested type with text in place of the times that Python's types cannot hold."""

    def plain(field: pa.Field) -> pa.Field:
        return field.with_type(_without_nanoseconds(field.type))

    if pa.types.is_struct(kind):
        return pa.struct(map(plain, kind))
    if pa.types.is_map(kind):
        return pa.map_(plain(kind.key_field), plain(kind.item_field))
    if pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind):
        return pa.large_list(plain(kind.value_field))
    return pa.string() if getattr(kind, "unit", "") == "ns" else kind


def column_as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    return pa.chunked_array(map(as_text, column.chunks), pa.string())
