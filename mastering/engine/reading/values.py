"""Spells the typed values of a workbook or a Parquet file as text."""

import datetime
import math
from decimal import Decimal

import msgspec


def spelled(value: object) -> str:
    """Numbers have no exponent and no ".0", dates are ISO, and what is nested is JSON."""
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
