"""Reads the short page of columns: which identify a record, and what kind of value each holds."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
import pyarrow as pa

from mastering.engine.core.errors import InputError
from mastering.engine.core.schema import CARRIED_TAGS, KEY_TAGS, Attribute, Schema, SourceSpec, Tag
from mastering.engine.preparing.profile import ColumnProfile
from mastering.engine.preparing.tagging import suggest_tag
from mastering.sources.forms.mapping import field_name, with_mapping
from mastering.sources.models import Source

_BY_LABEL = sorted((x for x in Tag if x is not Tag.IGNORE), key=lambda tag: tag.label)
KINDS = {
    "Compared": [x for x in _BY_LABEL if x not in (*CARRIED_TAGS, *KEY_TAGS)],
    "Kept, but never compared": [x for x in _BY_LABEL if x in CARRIED_TAGS],
    "Decides by itself": [x for x in _BY_LABEL if x in KEY_TAGS],
}
_Sources = Sequence[tuple[Source, SourceSpec]]


def with_choices(schema: Schema, posted: Mapping[str, str]) -> Schema:
    """Gives the schema as the page has it. A column that is not ticked is tagged Ignore."""
    ignored = {
        field: str(Tag.IGNORE)
        for each in schema.attributes
        if (field := field_name("tag", each.name)) in posted
        and posted[field] not in CARRIED_TAGS
        and field_name("ticked", each.name) not in posted
    }
    changed = with_mapping(schema, {**posted, **ignored})
    if all(each.tag in CARRIED_TAGS for each in changed.attributes):
        raise InputError("Tick at least one column, such as a name or an email address.")
    return changed


def column_rows(
    schema: Schema, sources: _Sources, posted: Mapping[str, str]
) -> list[dict[str, Any]]:
    """Gives a row for each attribute, with what was posted in place of what is saved."""
    rows = []
    for place, attribute in enumerate(schema.attributes):
        columns = _columns(attribute, sources)
        tag, ticked = field_name("tag", attribute.name), field_name("ticked", attribute.name)
        if not columns:
            continue
        feeds = field_name("feeds", columns[0]["source"].name, columns[0]["name"])
        is_lone = len(columns) == 1
        taken = next(spec.feeds for source, spec in sources if source == columns[0]["source"])
        rows.append(
            {
                "name": attribute.name,
                "columns": columns,
                "tag_field": tag,
                "tag": posted.get(tag) or _kind(attribute, columns[0]["profile"]),
                "ticked_field": ticked,
                "is_ticked": ticked in posted if posted else attribute.tag not in CARRIED_TAGS,
                "feeds_field": feeds,
                "feeds": posted.get(feeds, attribute.name),
                # Only earlier ones, so that two columns cannot each be moved to the other.
                "partners": [
                    x.name for x in schema.attributes[:place] if is_lone and x.name not in taken
                ],
            }
        )
    return rows


def lone_sources(schema: Schema) -> list[str]:
    """Names the sources that share no compared column with any other."""
    compared = {each.name for each in schema.attributes if each.tag not in CARRIED_TAGS}
    pools = {each.name: each.tag for each in schema.attributes if each.pooled}
    has = {x.name: {pools.get(y, y) for y in x.feeds if y in compared} for x in schema.sources}
    return [
        name
        for name, own in has.items()
        if len(has) > 1 and not any(own & theirs for x, theirs in has.items() if x != name)
    ]


def _columns(attribute: Attribute, sources: _Sources) -> list[dict[str, Any]]:
    return [
        {
            "source": source,
            "name": column,
            "profile": msgspec.convert(
                source.profiles[source.columns.index(column)], ColumnProfile
            ),
        }
        for source, spec in sources
        if attribute.name in spec.feeds
        for column in spec.feeds[attribute.name].columns
    ]


def _kind(attribute: Attribute, profile: ColumnProfile) -> Tag:
    """An ignored column shows the kind that it would be compared as, once it is ticked."""
    samples = pa.chunked_array([profile.samples], pa.string())
    guesses = (suggest_tag(header, samples) for header in (attribute.name, ""))
    if attribute.tag is not Tag.IGNORE:
        return attribute.tag
    return next((each for each in guesses if each not in CARRIED_TAGS), Tag.TEXT)
