"""Maps a new source's columns onto the attributes that exist, and adds attributes for the rest."""

import re

import pyarrow as pa
from msgspec.structs import replace

from mastering.engine.core.schema import Attribute, Feed, Schema, SourceSpec, Tag
from mastering.engine.preparing.tagging import header_words, suggest_tag

# Two columns with one of these tags may still hold quite different things.
_VAGUE_TAGS = {Tag.TEXT, Tag.IDENTIFIER, Tag.NUMBER, Tag.DATE, Tag.IGNORE}
_SYNONYMS = {
    r"((product|item|song|track|paper|book) )?(name|title)": "name",
    r"((product|item) )?desc(ription)?": "description",
    r"((unit|list|sale) )?(price|cost)( usd| eur| gbp)?": "price",
    r"authors?( names?)?": "authors",
    r"artists?( name)?": "artist",
    r"((pub|publication|release) )?year": "year",
}
_ANOTHERS = r"\b(?:owner|assistant|asst|manager|spouse|emergency|guardian|parent|referrer)\b"
_LATITUDE, _LONGITUDE = r"\blat(itude)?\b", r"\b(lng|lon(gitude)?)\b"


def with_source(schema: Schema, name: str, values: pa.Table, *, duplicate_free: bool) -> Schema:
    attributes = list(schema.attributes)
    tags = {column: suggest_tag(column, values[column]) for column in values.column_names}
    waiting = _feeds(tags)
    feeds: dict[str, Feed] = {}
    for fits in (_has_its_name, _has_a_like_name, _has_its_tag):
        for offered in list(waiting):
            free = (each for each in attributes if each.name not in feeds)
            if known := next((each for each in free if fits(offered, each)), None):
                feeds[known.name] = waiting.pop(offered)
    for offered, feed in waiting.items():
        attributes.append(offered)
        feeds[offered.name] = feed
    source = SourceSpec(name, feeds, no_pairs_within=duplicate_free, one_per_cluster=duplicate_free)
    sources = sorted((*schema.sources, source), key=lambda each: each.name)
    return replace(schema, attributes=tuple(attributes), sources=tuple(sources))


def without_source(schema: Schema, name: str) -> Schema:
    sources = tuple(source for source in schema.sources if source.name != name)
    return _without_unfed(replace(schema, sources=sources))


def _without_unfed(schema: Schema) -> Schema:
    fed = {None, *(attribute for source in schema.sources for attribute in source.feeds)}
    return replace(
        schema,
        attributes=tuple(each for each in schema.attributes if each.name in fed),
        value_rules=tuple(rule for rule in schema.value_rules if rule.attribute in fed),
    )


def _feeds(tags: dict[str, Tag]) -> dict[Attribute, Feed]:
    """Emails go together, and phones, and a latitude with its longitude."""

    def columns(tag: Tag, pattern: str) -> list[str]:
        return [
            each for each in tags if tags[each] is tag and re.search(pattern, header_words(each))
        ]

    together = [
        Feed(tuple(columns(Tag.EMAIL, f"^(?!.*{_ANOTHERS})"))),
        Feed(tuple(columns(Tag.PHONE, f"^(?!.*({_ANOTHERS}|fax))"))),
    ]
    latitudes, longitudes = (columns(Tag.COORDINATES, each) for each in (_LATITUDE, _LONGITUDE))
    if len(latitudes) == len(longitudes) == 1 and latitudes != longitudes:
        together.append(Feed((*latitudes, *longitudes), joined=True))
    feeds = {}
    for column, tag in tags.items():
        feed = next((each for each in together if column in each.columns), Feed((column,)))
        is_point = feed.joined and Tag.COORDINATES not in tags
        feeds[Attribute(str(tag) if is_point else feed.columns[0], tag)] = feed
    return feeds


def goes_with(offered: Attribute, known: Attribute) -> bool:
    return _has_a_like_name(offered, known) or _has_its_tag(offered, known)


def _has_its_name(offered: Attribute, known: Attribute) -> bool:
    return offered.name == known.name


def _has_a_like_name(offered: Attribute, known: Attribute) -> bool:
    """The same but for letter case and punctuation."""
    one, other = (header_words(each.name).replace(" ", "") for each in (offered, known))
    return one == other


def _has_its_tag(offered: Attribute, known: Attribute) -> bool:
    if offered.tag is not known.tag:
        return False
    if offered.tag in _VAGUE_TAGS:
        return _meaning(offered.name) == _meaning(known.name)
    one, other = (re.findall(f"{_ANOTHERS}|fax", header_words(x.name)) for x in (offered, known))
    return one == other


def _meaning(header: str) -> str:
    words = header_words(header)
    return next((word for each, word in _SYNONYMS.items() if re.fullmatch(each, words)), words)


def with_columns(schema: Schema, name: str, values: pa.Table) -> Schema:
    """For a source whose header has changed. Its columns that stay keep their attributes."""
    (spec,) = (each for each in schema.sources if each.name == name)
    feeds = {
        attribute: replace(feed, columns=kept)
        for attribute, feed in spec.feeds.items()
        if (kept := tuple(each for each in feed.columns if each in values.column_names))
    }
    new = values.drop_columns([each for feed in feeds.values() for each in feed.columns])
    mapped = with_source(replace(schema, sources=()), name, new, duplicate_free=False)
    for attribute, feed in mapped.sources[0].feeds.items():
        known = feeds.get(attribute)
        feeds[attribute] = replace(known, columns=known.columns + feed.columns) if known else feed
    sources = (replace(spec, feeds=feeds) if each is spec else each for each in schema.sources)
    return _without_unfed(replace(mapped, sources=tuple(sources)))
