"""Checks a schema that a person has edited."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence

import pyarrow as pa
import pyarrow.compute as pc
from msgspec.structs import replace

from mastering.engine.core.errors import InputError, quoted
from mastering.engine.core.names import names_like, visible
from mastering.engine.core.schema import Schema, SourceSpec, Tag, Tokenizer
from mastering.engine.preparing.countries import checked_country
from mastering.engine.preparing.lookups import parse_table, table_text

MAX_VALUE_RULES = 1_000
MAX_RULE_CHARACTERS = 500
MAX_NAME_CHARACTERS = 600
MAX_ROLE_CHARACTERS = 40


def checked_schema(schema: Schema, columns_of: Mapping[str, Sequence[str]]) -> Schema:
    """Checks a schema, and gives it in its one spelling.

    `columns_of` has each source that it must describe.
    """
    names = [each.name for each in schema.attributes]
    for name, count in Counter(names).items():
        if fault := _name_fault(name, count):
            raise InputError(f"{fault} Rename the one that holds {_columns_in(name, schema)}.")
    sources = tuple(sorted(schema.sources, key=lambda source: source.name))
    if [source.name for source in sources if not source.of] != sorted(columns_of):
        raise InputError(f"The sources must be {', '.join(map(quoted, sorted(columns_of)))}.")
    for party in schema.parties:
        _check_party(party, columns_of, [each.name for each in sources])
    sources = tuple(_respelled(each, columns_of[each.of or each.name]) for each in sources)
    for source in sources:
        _check_feeds(source, columns_of[source.of or source.name], names)
    if unfed := set(names).difference(*(source.feeds for source in sources)):
        raise InputError(f"No column feeds the attribute {quoted(min(unfed))}.")
    _check_rules(schema, names)
    for attribute in schema.attributes:
        if fault := pattern_fault(attribute.tokenizer, attribute.pattern):
            raise InputError(f"The attribute {quoted(attribute.name)} {fault}.")
        if attribute.branches and attribute.tag is not Tag.COMPANY:
            raise InputError(f"{quoted(attribute.name)} has no branches: its tag is not Company.")
    tables = {each: parse_table(each, table_text(table)) for each, table in schema.lookups.items()}
    return replace(schema, sources=sources, lookups={k: v for k, v in tables.items() if v})


def _name_fault(name: str, count: int) -> str:
    """Says what is wrong with an attribute's name, if anything.

    A name may hold characters that show nothing, as stored sources' headers do.
    """
    if not visible(name) or len(name) > MAX_NAME_CHARACTERS:
        return f"An attribute needs a name of 1 to {MAX_NAME_CHARACTERS} characters."
    if re.search(r"[\0\ud800-\udfff]|[^\S ]", name):
        return f"The attribute {quoted(name)} needs a name of plain text, on one line."
    return f"Two attributes are called {quoted(name)}." if count > 1 else ""


def _columns_in(attribute: str, schema: Schema) -> str:
    named = (
        f"the column {quoted(column)} of {quoted(source.name)}"
        for source in schema.sources
        if attribute in source.feeds
        for column in source.feeds[attribute].columns
    )
    return next(named, "no column")


def _respelled(source: SourceSpec, columns: Sequence[str]) -> SourceSpec:
    """Rewrites the feeds with the source's own spelling of each column."""
    feeds = {
        attribute: replace(
            feed, columns=tuple([*names_like(each, columns), each][0] for each in feed.columns)
        )
        for attribute, feed in source.feeds.items()
    }
    return replace(source, feeds=feeds, country=checked_country(source.country))


def _check_party(party: SourceSpec, files: Collection[str], names: list[str]) -> None:
    if party.of not in files or not party.feeds:
        raise InputError(f"The party {quoted(party.name)} needs some columns of a source.")
    role, example = party.role, SourceSpec.name_of_party(party.of, "employer")
    if role == party.name or not re.fullmatch(rf"\w[\w -]{{0,{MAX_ROLE_CHARACTERS - 1}}}", role):
        raise InputError(
            f"A party's name is its source's and its role, as in {quoted(example)}. "
            f"The role has 1 to {MAX_ROLE_CHARACTERS} letters, digits and spaces."
        )
    if names.count(party.name) > 1:
        raise InputError(f"There is already a source or a party called {quoted(party.name)}.")


def _check_feeds(source: SourceSpec, columns: Sequence[str], attributes: list[str]) -> None:
    for attribute, feed in source.feeds.items():
        if attribute not in attributes or not feed.columns:
            raise InputError(
                f"In {quoted(source.name)}, {quoted(attribute)} is not an attribute with columns."
            )
    used, required = Counter(source.columns), Counter(() if source.of else columns)
    if absent := used.keys() - set(columns):
        raise InputError(f"The file {quoted(source.name)} has no column {quoted(min(absent))}.")
    if wrong := (used - Counter(columns)) or (required - used):
        raise InputError(
            f"Each column of {quoted(source.name)} must belong to one attribute, and "
            f"{quoted(min(wrong))} belongs to {used[min(wrong)] or 'none'}."
        )


def _check_rules(schema: Schema, attributes: list[str]) -> None:
    if len(schema.value_rules) > MAX_VALUE_RULES:
        raise InputError(f"A project may have {MAX_VALUE_RULES:,} rules for values at most.")
    for rule in schema.value_rules:
        if rule.attribute is not None and rule.attribute not in attributes:
            raise InputError(f"The project has no attribute {quoted(rule.attribute)}.")
        if not rule.value.strip() or len(rule.value) > MAX_RULE_CHARACTERS or "\0" in rule.value:
            raise InputError(f"A rule needs a value of 1 to {MAX_RULE_CHARACTERS} characters.")


def pattern_fault(tokenizer: Tokenizer | None, pattern: str) -> str:
    if (tokenizer is Tokenizer.REGEX) != bool(pattern):
        return "needs a pattern with the regex tokenizer, and none with another"
    try:
        pc.match_substring_regex(pa.array(["A"]), pattern)
    except pa.ArrowInvalid as error:
        return f"has the pattern {quoted(pattern)}, which is not valid: {quoted(str(error), 120)}"
    return ""
