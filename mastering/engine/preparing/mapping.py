"""Maps a new source's columns onto the attributes that exist, and adds attributes for the rest."""

import pyarrow as pa

from mastering.engine.core.schema import Attribute, Schema, SourceSpec, Tag
from mastering.engine.preparing.tagging import header_words, suggest_tag

# Two columns with one of these tags may still hold quite different things.
_VAGUE_TAGS = {Tag.TEXT, Tag.IDENTIFIER, Tag.NUMBER, Tag.DATE, Tag.COORDINATES, Tag.IGNORE}


def with_source(schema: Schema, name: str, values: pa.Table, *, duplicate_free: bool) -> Schema:
    attributes = list(schema.attributes)
    columns = _by_name(attributes, values.column_names)
    for column in values.column_names:
        if column in columns.values():
            continue
        tag = suggest_tag(column, values[column])
        free = [each for each in attributes if each.tag == tag and each.name not in columns]
        if tag in _VAGUE_TAGS or not free:
            free = [Attribute(column, tag)]
            attributes += free
        columns[free[0].name] = column
    sources = (*schema.sources, SourceSpec(name, columns, duplicate_free))
    return Schema(tuple(attributes), tuple(sorted(sources, key=lambda source: source.name)))


def _by_name(attributes: list[Attribute], headers: list[str]) -> dict[str, str]:
    """Equal names first, then names that differ only in letter case or punctuation."""
    columns = {each.name: each.name for each in attributes if each.name in headers}
    spare = {_squeezed(header): header for header in reversed(headers) if header not in columns}
    for attribute in attributes:
        if attribute.name not in columns and _squeezed(attribute.name) in spare:
            columns[attribute.name] = spare.pop(_squeezed(attribute.name))
    return columns


def _squeezed(header: str) -> str:
    return header_words(header).replace(" ", "")
