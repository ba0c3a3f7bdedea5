"""Maps a new source's columns onto the attributes that exist, and adds attributes for the rest.

No two columns of a source are put into one attribute, so each reaches the golden record. Those that
hold the same kind of contact detail, such as a home and a mobile number, are pooled for comparing.
"""

import re
from collections.abc import Collection, Mapping, Sequence

import pyarrow as pa
from msgspec.structs import replace

from mastering.engine.core.schema import (
    ADDRESS_TAGS,
    CARRIED_TAGS,
    Attribute,
    Feed,
    Schema,
    SourceSpec,
    Tag,
)
from mastering.engine.preparing.headers import header_words
from mastering.engine.preparing.tagging import suggest_tags

# Two columns with one of these tags may still hold quite different things.
_VAGUE_TAGS = {Tag.TEXT, Tag.IDENTIFIER, Tag.NUMBER, Tag.DATE, *CARRIED_TAGS}
_VAGUE_TAGS |= {Tag.REGISTRATION_NUMBER, Tag.PRODUCT_CODE}
_SYNONYMS = {
    r"((product|item|song|track|paper|book) )?(name|title)": "name",
    r"((product|item) )?desc(ription)?": "description",
    r"((unit|list|sale) )?(price|cost)( usd| eur| gbp)?": "price",
    r"authors?( names?)?": "authors",
    r"artists?( name)?": "artist",
    r"((pub|publication|release) )?year": "year",
}
# What makes a value another's than the record's own, or no way to reach it.
_APART = re.compile(
    r"\b(owner|assistant|asst|manager|spouse|emergency|guardian|parent|referrer|fax|birth)\b"
)
_KINDS = {
    "mobile": r"mobile|cell(phone)?",
    "home": r"home|personal|private",
    "work": r"work|business|office",
    "billing": r"billing|invoice",
    "shipping": r"shipping|delivery",
    "other": r"other|second(ary)?|alt(ernate|ernative)?|additional|previous|former|old",
    "latitude": r"lat(itude)?",
    "longitude": r"lng|lon(g|gitude)?",
}
_CONTACT_TAGS = (Tag.EMAIL, Tag.PHONE, Tag.COORDINATES)


def with_source(schema: Schema, name: str, values: pa.Table, *, duplicate_free: bool) -> Schema:
    attributes, feeds = mapped(schema.attributes, name, _offered(values))
    source = SourceSpec(name, feeds, no_pairs_within=duplicate_free, one_per_cluster=duplicate_free)
    sources = sorted((*schema.sources, source), key=lambda each: each.name)
    return replace(schema, attributes=attributes, sources=tuple(sources))


def with_columns(
    schema: Schema, name: str, values: pa.Table, barred: Collection[str] = ()
) -> Schema:
    """Maps a source whose header has changed. Its columns that stay keep their attributes.

    No new column is given to the `barred` attributes.
    """
    (spec,) = (each for each in schema.sources if each.name == name)
    feeds = _feeds_within(spec, values.column_names)
    new = values.drop_columns([each for feed in feeds.values() for each in feed.columns])
    attributes, more = mapped(schema.attributes, name, _offered(new), taken={*feeds, *barred})
    changed = {x.name: _feeds_within(x, values.column_names) for x in schema.parties_of(name)}
    changed[name] = feeds | more
    sources = (replace(x, feeds=changed.get(x.name, x.feeds)) for x in schema.sources)
    kept = tuple(each for each in sources if each.feeds or not each.of)
    return _without_unfed(replace(schema, attributes=attributes, sources=kept))


def without_source(schema: Schema, name: str) -> Schema:
    sources = tuple(source for source in schema.sources if name not in (source.name, source.of))
    return _without_unfed(replace(schema, sources=sources))


def with_sources_renamed(schema: Schema, names: Mapping[str, str]) -> Schema:
    """Renames every source that has a file, and its second parties with it."""

    def renamed(spec: SourceSpec) -> SourceSpec:
        if not spec.of:
            return replace(spec, name=names[spec.name])
        of = names[spec.of]
        return replace(spec, name=SourceSpec.name_of_party(of, spec.role), of=of)

    return replace(schema, sources=tuple(map(renamed, schema.sources)))


def goes_with(offered: Attribute, known: Attribute) -> bool:
    return _has_a_like_name(offered, known) or _has_its_tag(offered, known)


def _without_unfed(schema: Schema) -> Schema:
    fed = {None, *(attribute for source in schema.sources for attribute in source.feeds)}
    return replace(
        schema,
        attributes=tuple(each for each in schema.attributes if each.name in fed),
        value_rules=tuple(rule for rule in schema.value_rules if rule.attribute in fed),
    )


def _feeds_within(spec: SourceSpec, columns: Collection[str]) -> dict[str, Feed]:
    return {
        attribute: replace(feed, columns=kept)
        for attribute, feed in spec.feeds.items()
        if (kept := tuple(each for each in feed.columns if each in columns))
    }


def _offered(values: pa.Table) -> list[Attribute]:
    return [Attribute(column, tag) for column, tag in suggest_tags(values).items()]


def mapped(
    known: Sequence[Attribute],
    source: str,
    columns: Sequence[Attribute],
    taken: Collection[str] = (),
) -> tuple[tuple[Attribute, ...], dict[str, Feed]]:
    """Gives all the attributes, and a feed for each column. The `taken` get no column."""
    waiting = [*columns]
    feeds: dict[str, Feed] = {}
    for fits in (_has_its_name, _has_a_like_name, _has_its_kind, _is_its_only_address):
        for offered in list(waiting):
            free = (x for x in known if x.name not in feeds and x.name not in taken)
            if attribute := next((each for each in free if fits(offered, each)), None):
                feeds[attribute.name] = Feed((offered.name,))
                waiting.remove(offered)
    added: list[Attribute] = []
    for offered in _latitude_first(waiting):
        name = offered.name
        while any(each.name == name for each in (*known, *added)):
            name = f"{name} ({source})"
        added.append(replace(offered, name=name))
        feeds[name] = Feed((offered.name,))
    return _pooled(known, added), feeds


def _latitude_first(attributes: list[Attribute]) -> list[Attribute]:
    """Puts the latitude first, as a pool of coordinates is read in the attributes' order."""
    points = (each for each in attributes if each.tag is Tag.COORDINATES)
    in_order = iter(sorted(points, key=lambda each: "longitude" in _kind(each)))
    return [next(in_order) if each.tag is Tag.COORDINATES else each for each in attributes]


def _pooled(known: Sequence[Attribute], added: Sequence[Attribute]) -> tuple[Attribute, ...]:
    """New contact details join their tag's pool, or start one. Other choices stay as they are."""
    names = set[str]()
    for tag in (*_CONTACT_TAGS, *ADDRESS_TAGS):
        old, new = ([x for x in each if x.tag is tag and not _whose(x)] for each in (known, added))
        pool = ([x for x in known if x.tag is tag and x.pooled] or old[:1]) + new
        # Two columns of towns may be a suburb and its city, unless a header says otherwise.
        if new and len(pool) > 1 and (tag in _CONTACT_TAGS or any(map(_kind, pool))):
            names.update(each.name for each in pool)
    return tuple(replace(x, pooled=True) if x.name in names else x for x in (*known, *added))


def _has_its_name(offered: Attribute, known: Attribute) -> bool:
    return offered.name == known.name


def _has_a_like_name(offered: Attribute, known: Attribute) -> bool:
    """Tells whether two names are the same but for letter case and punctuation."""
    one, other = (header_words(each.name).replace(" ", "") for each in (offered, known))
    return one == other


def _has_its_tag(offered: Attribute, known: Attribute) -> bool:
    if offered.tag is not known.tag:
        return False
    if offered.tag in _VAGUE_TAGS:
        return _meaning(offered.name) == _meaning(known.name)
    return _whose(offered) == _whose(known)


def _has_its_kind(offered: Attribute, known: Attribute) -> bool:
    return _has_its_tag(offered, known) and _kind(offered) == _kind(known)


def _is_its_only_address(offered: Attribute, known: Attribute) -> bool:
    """Tells whether two parts of addresses belong together.

    A plain `City` meets a `Billing City`, but that never meets a `Shipping City`.
    """
    kinds = _kind(offered), _kind(known)
    is_main = not all(kinds) and "other" not in (*kinds[0], *kinds[1])
    return offered.tag in ADDRESS_TAGS and is_main and _has_its_tag(offered, known)


def _meaning(header: str) -> str:
    words = header_words(header)
    return next((word for each, word in _SYNONYMS.items() if re.fullmatch(each, words)), words)


def _whose(attribute: Attribute) -> list[str]:
    """Gives the words that say whose value it is. There are none for the record's own."""
    return [] if attribute.tag is Tag.BIRTHDATE else _APART.findall(header_words(attribute.name))


def _kind(attribute: Attribute) -> list[str]:
    """Tells which of a record's phones, emails or addresses it is. The main one gives none."""
    if attribute.tag not in (*_CONTACT_TAGS, *ADDRESS_TAGS):
        return []
    words = header_words(attribute.name)
    kinds = [kind for kind, pattern in _KINDS.items() if re.search(rf"\b({pattern})\b", words)]
    return kinds + re.findall(r"\b[2-9]\b", words) * (attribute.tag in _CONTACT_TAGS)
