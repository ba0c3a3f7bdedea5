"""Reads the attributes page.

Each field is named after what it sets, and one that is absent sets nothing.

So a page that is out of date changes only what it showed.
"""

import json
from collections import defaultdict
from collections.abc import Mapping
from enum import StrEnum
from typing import TypeVar

import pyarrow as pa
from msgspec.structs import replace

from mastering.engine.core.errors import InputError, quoted
from mastering.engine.core.schema import (
    Attribute,
    Branches,
    DateOrder,
    Feed,
    Schema,
    SourceSpec,
    Tag,
)
from mastering.engine.preparing.company_lists import listed_company
from mastering.engine.preparing.tagging import suggest_tag

OWN_ATTRIBUTE = ""
WITHIN_CHOICES = {
    "may have duplicates": (False, False),
    "has no duplicates": (True, True),
    "makes no pairs": (True, False),
    "has one record per cluster at most": (False, True),
}
"""These say what holds within a source, as `no_pairs_within` and `one_per_cluster`."""
WITHIN_LABELS = {
    "may have duplicates": "This file may have duplicates",
    "has no duplicates": "This file has no duplicates",
    "makes no pairs": "Don't compare this file's rows with each other",
    "has one record per cluster at most": "Never put two of this file's rows in one group",
}

_JOINED_UNLESS_TOLD = {Tag.FULL_NAME, Tag.ADDRESS, Tag.COORDINATES, Tag.BIRTHDATE, Tag.TEXT}
_ORDER_IN_A_NAME = {Tag.GIVEN_NAME: -1, Tag.SURNAME: 1, Tag.SUFFIX: 2}
_Choice = TypeVar("_Choice", bound=StrEnum)


def field_name(*parts: str) -> str:
    return json.dumps(parts)


def branches_field(schema: Schema, posted: Mapping[str, str]) -> dict[str, str] | None:
    """Gives the question about a company's branches, if the records are a list of companies."""
    if not (company := listed_company(schema)):
        return None
    name = field_name("branches", company.name)
    return {"name": name, "value": posted.get(name, company.branches or "")}


def with_source_settings(schema: Schema, posted: Mapping[str, str]) -> Schema:
    sources = []
    for source in schema.sources:
        if within := WITHIN_CHOICES.get(posted.get(field_name("within", source.name), "")):
            source = replace(source, no_pairs_within=within[0], one_per_cluster=within[1])
        if (order := posted.get(field_name("dates", source.name))) is not None:
            source = replace(source, date_order=_chosen(DateOrder, order) if order else None)
        country = posted.get(field_name("country", source.name), source.country)
        sources.append(replace(source, country=country))
    return replace(schema, sources=tuple(sources))


def posted_names(schema: Schema, posted: Mapping[str, str]) -> dict[str, str]:
    names = (each.name for each in schema.attributes)
    return {name: posted.get(field_name("name", name), name).strip() for name in names}


def with_mapping(schema: Schema, posted: Mapping[str, str]) -> Schema:
    names = posted_names(schema, posted)
    attributes = {
        each.name: replace(
            each,
            name=names[each.name],
            tag=_chosen(Tag, posted.get(field_name("tag", each.name), each.tag)),
            pooled=posted.get(field_name("pooled", each.name), "yes" * each.pooled) == "yes",
        )
        for each in schema.attributes
    }
    attributes = {key: _with_branches(each, key, posted) for key, each in attributes.items()}
    sources = tuple(_remapped(source, attributes, posted) for source in schema.sources)
    fed = {name for source in sources for name in source.feeds}
    kept = {key: each for key, each in attributes.items() if key in fed}
    renamed = tuple(
        replace(source, feeds={kept[key].name: feed for key, feed in source.feeds.items()})
        for source in sources
    )
    return replace(schema, attributes=tuple(kept.values()), sources=renamed)


def _with_branches(attribute: Attribute, key: str, posted: Mapping[str, str]) -> Attribute:
    answer = posted.get(field_name("branches", key), attribute.branches)
    is_answered = answer and attribute.tag is Tag.COMPANY
    return replace(attribute, branches=_chosen(Branches, str(answer)) if is_answered else None)


def _remapped(
    source: SourceSpec, attributes: dict[str, Attribute], posted: Mapping[str, str]
) -> SourceSpec:
    """Applies the posted mapping to a source.

    Its feeds go by the attributes' names before renaming. New attributes join `attributes`.
    """
    columns_of: dict[str, list[str]] = defaultdict(list)
    for before, feed in source.feeds.items():
        for column in feed.columns:
            key = posted.get(field_name("feeds", source.name, column), before)
            if key == OWN_ATTRIBUTE:
                key = column
                while key in attributes or key in (each.name for each in attributes.values()):
                    key = f"{key} ({source.name})"
                attributes[key] = Attribute(
                    key, attributes[before].tag, pooled=attributes[before].pooled
                )
            elif key not in attributes:
                raise InputError(f"The attribute {quoted(key)} is gone. Load the page again.")
            columns_of[key].append(column)

    feeds = {}
    for key, columns in columns_of.items():
        old, tag = source.feeds.get(key, Feed(())), attributes[key].tag
        joined = old.joined if len(old.columns) > 1 else tag in _JOINED_UNLESS_TOLD
        if how := posted.get(field_name("joined", source.name, key)):
            joined = how == "joined"
        # The page lists an attribute's columns in their order, and a number moves one.
        columns.sort(key=lambda column: _place(column, old, tag, source.name, posted))
        feeds[key] = Feed(tuple(columns), joined and len(columns) > 1)
    return replace(source, feeds=feeds)


def _place(column: str, old: Feed, tag: Tag, source: str, posted: Mapping[str, str]) -> int:
    typed = posted.get(field_name("place", source, column), "")
    if column in old.columns and len(old.columns) > 1:
        return int(typed) if typed.isdecimal() and len(typed) < 5 else old.columns.index(column) + 1
    if tag is Tag.FULL_NAME:
        return _ORDER_IN_A_NAME.get(suggest_tag(column, pa.chunked_array([], pa.string())), 0)
    return 0 if column in old.columns else len(old.columns) + 1


def _chosen(kind: type[_Choice], text: str) -> _Choice:
    try:
        return kind(text)
    except ValueError:
        raise InputError(f"{quoted(text)} is not among the choices.") from None
