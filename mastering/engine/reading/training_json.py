"""Reads dedupe's training file. It holds the values of two records for each pair, and no ids."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import msgspec
import pyarrow as pa

from mastering.engine.core.decisions import RefPair, Verdict
from mastering.engine.core.errors import InputError
from mastering.engine.core.records import RecordRef, Records
from mastering.engine.core.values import first, joined
from mastering.engine.preparing.text import squeeze

Example = dict[str, Any]

_SOURCE, _ID = "samewise_source", "samewise_id"
_KINDS = {"match": Verdict.MATCH, "distinct": Verdict.DISTINCT}


class _Tuple(msgspec.Struct):
    value: tuple[Example, Example] = msgspec.field(name="__value__")


class _File(msgspec.Struct):
    match: list[_Tuple | tuple[Example, Example]]
    distinct: list[_Tuple | tuple[Example, Example]]


def write_training(
    verdicts: Mapping[RefPair, Verdict], values: Mapping[RecordRef, Mapping[str, str]]
) -> bytes:
    """Writes dedupe's format, with two more fields that dedupe passes over and we read back."""

    def example(ref: RecordRef) -> Example:
        return {name: value or None for name, value in values[ref].items()} | {
            _SOURCE: ref.source,
            _ID: ref.id,
        }

    return msgspec.json.encode(
        {
            kind: [
                {"__class__": "tuple", "__value__": [*map(example, pair)]}
                for pair, given in verdicts.items()
                if given is verdict
            ]
            for kind, verdict in _KINDS.items()
        }
    )


def read_training(
    content: bytes, originals: Callable[[], Records]
) -> Iterator[tuple[str, RefPair | None, Verdict]]:
    """Yields each pair's place in the file, its records if both are found, and its verdict."""
    try:
        file = msgspec.json.decode(content.removeprefix(b"\xef\xbb\xbf"), type=_File)
    except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
        raise InputError(f"The file is not dedupe's training JSON: {str(error)[:200]}.") from error
    listed = [
        (f"{kind} pair {number:,}", each.value if isinstance(each, _Tuple) else each, verdict)
        for kind, verdict in _KINDS.items()
        for number, each in enumerate(getattr(file, kind), 1)
    ]
    unnamed = [each for _, both, _ in listed for each in both if _ID not in each]
    by_values = _records_like(unnamed, originals()) if unnamed else {}
    for place, both, verdict in listed:
        lefts, rights = (
            [RecordRef(str(each.get(_SOURCE)), str(each[_ID]))]
            if _ID in each
            else by_values[id(each)]
            for each in both
        )
        pairs = (
            RefPair.of(left, right) for left in lefts[:2] for right in rights[:2] if left != right
        )
        yield place, next(pairs, None), verdict


def _records_like(examples: list[Example], records: Records) -> dict[int, list[RecordRef]]:
    """Finds the records like each example, under its `id()`. Only letters and digits count."""
    attribute_of = {each.name.casefold(): each.name for each in records.schema.attributes}
    for source in records.schema.sources:
        for name, feed in source.feeds.items():
            attribute_of.setdefault(feed.columns[0].casefold(), name)
    by_fields: dict[tuple[str, ...], list[Example]] = defaultdict(list)
    for example in examples:
        by_fields[tuple(sorted(key for key in example if key.casefold() in attribute_of))].append(
            example
        )

    found: dict[int, list[RecordRef]] = {id(example): [] for example in examples}
    for fields, alike in by_fields.items():
        if fields:
            theirs = _keys(
                pa.array([_text(each[key]) for each in alike], pa.string()) for key in fields
            )
            rows_of: dict[str, list[int]] = {key: [] for key in theirs}
            for row, key in enumerate(
                _keys(first(records.values[attribute_of[x.casefold()]]) for x in fields)
            ):
                if key in rows_of and len(rows_of[key]) < 2:
                    rows_of[key].append(row)
            found |= {
                id(x): [*map(records.ref, rows_of[key])]
                for x, key in zip(alike, theirs, strict=True)
            }
    return found


def _keys(columns: Iterable[pa.Array]) -> list[str]:
    return list(joined([squeeze(column.fill_null("")) for column in columns], " ").to_pylist())


def _text(value: object) -> str:
    """Tuples and sets are written as objects with a `__value__`."""
    if isinstance(value, dict):
        value = value.get("__value__")
    return (
        ""
        if value is None
        else str(int(value) if isinstance(value, float) and value.is_integer() else value)
    )
