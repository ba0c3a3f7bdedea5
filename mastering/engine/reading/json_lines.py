"""Reads JSON Lines or a JSON array: an object for each row, its keys being the columns."""

import io
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from mastering.engine.core.errors import InputError, quoted
from mastering.engine.core.progress import Progress
from mastering.engine.reading import limits
from mastering.engine.reading.findings import Findings
from mastering.engine.reading.table import STAGE, Row, TextTable, table_of_rows

_NEXT_BRACKET = re.compile(rb'(?:[^"\[\]{}]++|"(?:[^"\\]++|\\.)*+")*+([\[\]{}])')
_FIRST_ITEM = re.compile(rb"\s*+\[\s*+")
_NEXT_ITEM = re.compile(rb"\s*+,\s*+")
_END = re.compile(rb"\s*+\]\s*+\Z")


class _RepeatedKeyError(Exception):
    """Reports a repeated key, one of whose two values would be lost."""


def read_json_lines(text: bytes, findings: Findings, progress: Progress) -> TextTable:
    titles: list[str] = []
    last_line = text.count(b"\n") + 1
    rows = _rows(io.BytesIO(text), titles, findings)
    return table_of_rows(titles, rows, findings, lambda line: progress(STAGE, line / last_line))


def json_lines_pieces(texts: Iterable[bytes], findings: Findings) -> Iterator[TextTable]:
    """Reads JSON Lines in pieces. A later piece may have more columns."""
    titles: list[str] = []
    first_line = 1
    for text in texts:
        rows = _rows(io.BytesIO(text), titles, findings, first_line)
        yield table_of_rows(titles, rows, findings, lambda _: None)
        first_line += text.count(b"\n")


def read_json_array(
    text: bytes, findings: Findings, progress: Progress, *, is_cut: bool
) -> TextTable:
    titles: list[str] = []
    most_items = text.count(b"{") + text.count(b"[")
    rows = _rows(_items(text, is_cut=is_cut), titles, findings)
    return table_of_rows(titles, rows, findings, lambda item: progress(STAGE, item / most_items))


def _items(text: bytes, *, is_cut: bool) -> Iterator[bytes]:
    """Splits an array at its brackets, since parsed whole it would take many times its size."""
    end = count = 0
    while before := (_NEXT_ITEM if count else _FIRST_ITEM).match(text, end):
        start = before.end()
        if _END.match(text, start):
            return
        if not (end := _end_of_item(text, start)):
            break
        count += 1
        yield text[start:end]
    if not (_END.match(text, end) or (is_cut and count)):
        raise InputError(
            f"Item {count + 1:,} of the JSON array is not an object, is cut short, or is longer "
            f"than the limit of {limits.MAX_LINE_BYTES // 2**20} MiB."
        )


def _end_of_item(text: bytes, start: int) -> int:
    """Gives 0 unless an object or a list opens at `start` and closes within the limit."""
    at, depth, limit = start, 0, start + limits.MAX_LINE_BYTES
    while (depth or text[at : at + 1] in b"{[") and (found := _NEXT_BRACKET.match(text, at, limit)):
        at, depth = found.end(), depth + (1 if found[1] in b"{[" else -1)
        if not depth:
            return at
    return 0


def _rows(
    objects: Iterable[bytes], titles: list[str], findings: Findings, first_line: int = 1
) -> Iterator[Row]:
    """Adds each new key to `titles`."""
    known = set(titles)
    for line, raw in enumerate(map(bytes.decode, objects), first_line):
        try:
            values = _values(raw) if raw.strip() else {}
        except RecursionError:
            raise InputError(
                f"{findings.unit.capitalize()} {line:,} is nested more than "
                f"{limits.MAX_NESTING} levels deep."
            ) from None
        except _RepeatedKeyError as error:
            findings.add_ragged(line, f"has the key {quoted(str(error))} twice", [raw.strip()])
        except ValueError:
            findings.add_ragged(line, "is not one JSON object", [raw.strip()])
        else:
            if not known.issuperset(values):
                titles.extend(key for key in values if key not in known)
                known.update(values)
                limits.check_column_count(len(titles))
            if findings.lines_by_keys is not None:
                places = tuple(at for at, title in enumerate(titles) if title in values)
                findings.lines_by_keys.setdefault(places, []).append(line)
            yield line, [values.get(title, "") for title in titles]


def _values(line: str) -> dict[str, str]:
    record = _DECODER.decode(line)
    if not isinstance(record, dict):
        raise ValueError(line)
    values = _unique(_flattened(record, "", 1))
    if "\\u" in line:
        msgspec.json.encode(values)  # refuses half of a surrogate pair, which is not text
    return values


def _flattened(record: dict[str, Any], prefix: str, depth: int) -> Iterator[tuple[str, str]]:
    if depth > limits.MAX_NESTING:
        raise RecursionError
    for key, value in record.items():
        if isinstance(value, str):
            yield prefix + key, value
        elif isinstance(value, dict) and value:
            yield from _flattened(value, f"{prefix}{key}.", depth + 1)
        else:
            is_empty = value is None or value in ([], {})
            yield prefix + key, "" if is_empty else msgspec.json.encode(value).decode()


def _unique(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise _RepeatedKeyError(key)
        found[key] = value
    return found


# Numbers stay as they were spelled. NaN is not JSON, but it is how Python writes a missing number.
_DECODER = json.JSONDecoder(
    parse_int=msgspec.Raw,
    parse_float=msgspec.Raw,
    parse_constant=lambda word: None if word == "NaN" else word,
    object_pairs_hook=_unique,
)
