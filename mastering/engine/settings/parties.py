"""Defines second parties: others whom a source's rows name, such as a donor's employer.

A party is a source of its own, with the rows and ids of the source that it is part of. So it is
matched, labelled and given entity ids as any source is. Its columns stay in their own source too,
for its golden records, but no longer say who the row itself is about.
"""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple, Self

import pyarrow as pa
from msgspec.structs import replace

from mastering.engine.core.errors import InputError, quoted
from mastering.engine.core.kinds import Kind
from mastering.engine.core.names import names_like, visible
from mastering.engine.core.schema import Attribute, Feed, Schema, SourceSpec, Tag
from mastering.engine.preparing.headers import header_words
from mastering.engine.preparing.mapping import mapped, without_source
from mastering.engine.preparing.tagging import suggest_tag
from mastering.engine.settings.renaming import Renaming

_PEOPLES_NAMES = (Tag.FULL_NAME, Tag.GIVEN_NAME, Tag.SURNAME)


class Party(NamedTuple):
    source: str
    role: str
    """Says what it is to the row, such as `employer`."""
    columns: Sequence[str]
    kind: Kind | None = None
    """With no kind, it is a person if a column holds people's names and none companies'."""

    @classmethod
    def parse(cls, text: str, schema: Schema) -> Self:
        """Reads `SOURCE:ROLE[:KIND][=COLUMN,...]`. With no columns, it takes the role's."""
        head, _, listed = text.partition("=")
        *parts, role = head.split(":")
        kind = Kind(role) if role in tuple(Kind) and len(parts) > 1 else None
        role = parts.pop() if kind else role
        if not (parts and header_words(role).strip()):
            raise InputError(f"Write {quoted(text)} as in donors:employer=employer,employer_city.")
        source, words = ":".join(parts), f" {header_words(role)} "
        columns = [x for each in schema.sources if each.name == source for x in each.columns]
        named = [each for each in columns if words in f" {header_words(each)} "]
        return cls(source, role, listed.split(",") if listed else named, kind)

    @property
    def name(self) -> str:
        return SourceSpec.name_of_party(self.source, visible(self.role))


def with_party(schema: Schema, party: Party) -> Schema:
    """Adds a party, in the place of any that has its role."""
    name = party.name
    for known in (each for each in schema.parties if each.name == name):
        if {*known.columns} == {*party.columns} and party.kind in (None, known.kind):
            return schema
        schema = without_party(schema, name)
    parent = _parent(schema, party)
    held = {x: attribute for attribute, feed in parent.feeds.items() for x in feed.columns}
    columns = [*dict.fromkeys(_column(each, [*held], party) for each in party.columns)]
    tags = {each: schema.tag_of(held[each]) for each in columns}
    kind, offered = _offered(tags, party)
    names_people = any(schema.tag_of(each) in _PEOPLES_NAMES for each in parent.feeds)
    for attribute, column in offered.items():
        # Where someone works still tells a father from his son.
        is_evidence = names_people and attribute.tag is Tag.COMPANY
        schema = _set_apart(schema, party.source, column, Tag.TEXT if is_evidence else Tag.IGNORE)
    kept = [*schema.tagged(Tag.IGNORE), *_attributes_of(schema, party.source, columns)]
    attributes, feeds = mapped(schema.attributes, name, [*offered], kept)
    column_of = {attribute.name: column for attribute, column in offered.items()}
    feeds = {key: Feed((column_of[feed.columns[0]],)) for key, feed in feeds.items()}
    spec = SourceSpec(
        name, feeds, date_order=parent.date_order, country=parent.country, of=parent.name, kind=kind
    )
    sources = sorted((*schema.sources, spec), key=lambda each: each.name)
    return replace(schema, attributes=attributes, sources=tuple(sources))


def without_party(schema: Schema, name: str) -> Schema:
    """Removes a party. Its columns are compared in their own source again."""
    (spec,) = (each for each in schema.sources if each.name == name)
    tags = {x: schema.tag_of(key) for key, feed in spec.feeds.items() for x in feed.columns}
    schema = without_source(schema, name)
    for other in schema.parties_of(spec.of):
        tags = {column: tag for column, tag in tags.items() if column not in other.columns}
    back = {x: tags[column] for x, column in _attributes_of(schema, spec.of, tags).items()}
    attributes = (
        replace(x, tag=back.get(x.name, x.tag)) if x.tag in (Tag.IGNORE, Tag.TEXT) else x
        for x in schema.attributes
    )
    return replace(schema, attributes=tuple(attributes))


def _parent(schema: Schema, party: Party) -> SourceSpec:
    sources = {each.name: each for each in schema.sources if not each.of}
    if party.source not in sources:
        known = ", ".join(map(quoted, sources))
        raise InputError(f"There is no source {quoted(party.source)}. The sources are {known}.")
    if not party.columns:
        raise InputError(f"Choose at least one column for {quoted(party.role)}.")
    return sources[party.source]


def _column(name: str, columns: list[str], party: Party) -> str:
    if found := names_like(name, columns):
        return found[0]
    raise InputError(f"The source {quoted(party.source)} has no column {quoted(name)}.")


def _offered(tags: dict[str, Tag], party: Party) -> tuple[Kind, dict[Attribute, str]]:
    """Reads each column as if it were the party's own, so that `employer_city` is a city."""
    whose = re.compile(rf"^({re.escape(header_words(party.role))}|company|organi[sz]ation) (s )?")
    words = {column: whose.sub("", header_words(column)) for column in tags}
    # A column that is not compared has no tag to go by, such as an owner's email.
    nothing = pa.chunked_array([], pa.string())
    tags = {x: suggest_tag(words[x], nothing) if y is Tag.IGNORE else y for x, y in tags.items()}
    is_person = {*_PEOPLES_NAMES} & {*tags.values()} and Tag.COMPANY not in tags.values()
    kind = party.kind or (Kind.PERSON if is_person else Kind.ORGANISATION)
    naming = (Tag.COMPANY,) if kind is Kind.ORGANISATION else _PEOPLES_NAMES
    if not set(naming) & {*tags.values()}:
        likeliest = min(tags, key=lambda x: tags[x] not in (*_PEOPLES_NAMES, Tag.COMPANY, Tag.TEXT))
        tags[likeliest] = naming[0]
    offered: dict[Attribute, str] = {}
    for column, tag in tags.items():
        name = str(tag) if tag in naming else words[column]
        is_taken = any(each.name == name for each in offered)
        offered[Attribute(column if is_taken else name, tag)] = column
    return kind, offered


def _attributes_of(schema: Schema, source: str, columns: Collection[str]) -> dict[str, str]:
    """Finds the attributes that these columns of a source feed, each with its column."""
    (spec,) = (each for each in schema.sources if each.name == source)
    return {name: x for name, feed in spec.feeds.items() for x in feed.columns if x in columns}


def _set_apart(schema: Schema, source: str, column: str, tag: Tag) -> Schema:
    """Gives a source's column an attribute of its own."""
    (spec,) = (each for each in schema.sources if each.name == source)
    old = next(name for name, feed in spec.feeds.items() if column in feed.columns)
    fed_by = [x for each in schema.sources for x in each.feeds.get(old, Feed(())).columns]
    if len(fed_by) == 1:
        attributes = (Attribute(old, tag) if x.name == old else x for x in schema.attributes)
        return replace(schema, attributes=tuple(attributes))
    taken = {each.name for each in schema.attributes}
    if old == column and (others := [each for each in fed_by if each not in taken]):
        # The vendors' names should not go on being called `employer`.
        return _set_apart(Renaming(schema, {old: others[0]}).after, source, column, tag)
    name = column
    while name in taken:
        name = f"{name} ({source})"
    staying = tuple(each for each in spec.feeds[old].columns if each != column)
    feeds = {**spec.feeds, old: Feed(staying, spec.feeds[old].joined), name: Feed((column,))}
    spec = replace(spec, feeds={key: feed for key, feed in feeds.items() if feed.columns})
    return replace(
        schema,
        attributes=(*schema.attributes, Attribute(name, tag)),
        sources=tuple(spec if each.name == source else each for each in schema.sources),
    )
