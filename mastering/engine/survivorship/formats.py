"""Infers how each source writes the dates and amounts of an attribute, whatever its tag.

Only the whole column shows whether `1.200` is over a thousand, or `03/04` is in March. So a few
records, on a page or in a partition, are given the formats of all.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache, partial, reduce

from msgspec import structs

from mastering.engine.backends.dataset import Dataset
from mastering.engine.core.records import Records
from mastering.engine.core.schema import Attribute, Schema, Tag
from mastering.engine.preparing.formats import (
    ColumnFormat,
    Spellings,
    infer_formats,
    pooled,
    spellings_in,
)

Formats = Callable[[Attribute], Sequence[ColumnFormat]]
"""Takes an attribute with the tag that it is to be read by, and gives each source's format."""


def formats_in(originals: Records) -> Formats:
    return cache(lambda x: _inferred(originals.schema, x, _spellings(x, originals)))


def formats_of_all(originals: Dataset[Records], names: Iterable[str]) -> Formats:
    """Settles those of the named attributes, before the records are parted."""

    def of(attribute: Attribute) -> list[ColumnFormat]:
        samples = originals.partitions.map(partial(_spellings, attribute)).stream()
        return _inferred(originals.schema, attribute, reduce(pooled, samples))

    wanted = [Attribute(name, tag) for name in set(names) - {""} for tag in (Tag.DATE, Tag.NUMBER)]
    return {each: of(each) for each in wanted}.__getitem__


def _spellings(attribute: Attribute, originals: Records) -> list[Spellings]:
    return spellings_in(replace(originals, schema=_with_only(attribute, originals.schema)))


def _inferred(schema: Schema, attribute: Attribute, samples: list[Spellings]) -> list[ColumnFormat]:
    formats = infer_formats(_with_only(attribute, schema), samples)
    return [each[attribute.name] for each in formats.by_source]


def _with_only(attribute: Attribute, schema: Schema) -> Schema:
    return structs.replace(schema, attributes=(attribute,))
