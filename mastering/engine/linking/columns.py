"""Pairs the file's columns with the list's: as a person said, by header, or by tag and values."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import structs

from mastering.engine.core.errors import InputError, quoted
from mastering.engine.core.names import names_like
from mastering.engine.core.records import Records
from mastering.engine.core.schema import CARRIED_TAGS, Attribute, DateOrder, Schema, Tag
from mastering.engine.core.values import as_mask, joined
from mastering.engine.linking.rows import WORDED_TAGS
from mastering.engine.linking.words import in_words
from mastering.engine.pairing.attributes import Placed, Placing, choices
from mastering.engine.preparing.cleaning import clean
from mastering.engine.preparing.lookups import Lookups
from mastering.engine.preparing.mapping import goes_with, with_source
from mastering.engine.preparing.tagging import suggest_tags

_SAMPLED_VALUES, _SAMPLED_OF_THE_LIST = 500, 50_000
_ENOUGH = 0.25
_ALIKE = 0.3
_SAME_HEADER = 0.6
_NAME_PARTS = (Tag.GIVEN_NAME, Tag.SURNAME)
_SHORTEST_CODE = 6


def list_schema(values: pa.Table, country: str = "", date_order: DateOrder | None = None) -> Schema:
    """Suggests the list's attributes, each named after its column."""
    schema = with_source(Schema(), "the list", values, duplicate_free=True)
    source = structs.replace(schema.sources[0], country=country, date_order=date_order)
    return structs.replace(schema, sources=(source,))


def searched_attributes(paired: Placing) -> list[str]:
    """Names the attributes of the list that these columns are compared with."""
    schema, fed = paired.schema, {each.attribute for each in paired.columns.values()}
    tags = {each.tag for each in choices(schema).values() if each.name in fed}
    if tags & {Tag.FULL_NAME, *_NAME_PARTS}:
        fed |= {*schema.tagged(Tag.FULL_NAME, Tag.SUFFIX, *_NAME_PARTS)}
    return [x.name for x in schema.compared if fed & {x.name, *schema.pools.get(x.name, ())}]


def pair_columns(
    rows: pa.Table, listed: pa.Table, schema: Schema, said: Mapping[str, str | None] = {}
) -> Placing:
    """Pairs columns with the list's attributes.

    `said` gives some columns an attribute of the list, or None to leave them out.
    """
    offered = {name: x for name, x in choices(schema).items() if x.tag not in CARRIED_TAGS}
    said = {x: name and next(iter(names_like(name, offered)), name) for x, name in said.items()}
    for name in filter(None, said.values()):
        if name not in offered:
            known = ", ".join(map(quoted, offered))
            raise InputError(f"The list has no column {quoted(name)} to compare. It has {known}.")
    named = Placing.by_name(schema, rows, said=said).columns
    paired = {x: named[x] for each in said for x in names_like(each, rows.column_names)[:1]}
    free = [x for x in offered.values() if Placed(x.name) not in paired.values()]
    guesses = _guesses(rows.drop_columns([*paired]), listed, schema, free, named)
    for _, column, placed in sorted(guesses, key=lambda each: -each[0]):
        taken = [offered[x.attribute] for x in paired.values() if x.attribute]
        if column not in paired and _is_free(offered[str(placed.attribute)], taken):
            paired[column] = placed
    if not any(each.attribute for each in paired.values()):
        unsaid = [each for each in rows.column_names if each not in paired]
        if len(unsaid) == 1 == len(schema.compared):
            paired[unsaid[0]] = Placed(schema.compared[0].name, "there is no other")
    return Placing(schema, rows, paired)


def records_of(paired: Placing) -> Records:
    """Makes a record of each row, in order. The list's country and date order hold for them too."""
    if not any(each.attribute for each in paired.columns.values()):
        known = ", ".join(quoted(each.name) for each in paired.schema.cleaned)
        raise InputError(f"No column is paired with one of the list's, which are {known}.")
    records = paired.records(pa.array(np.arange(len(paired.values))).cast(pa.string()))
    feeds = records.schema.sources[0].feeds
    source = structs.replace(paired.schema.sources[0], name="the file", feeds=feeds)
    return replace(records, schema=structs.replace(records.schema, sources=(source,)))


def _is_free(attribute: Attribute, taken: list[Attribute]) -> bool:
    """Tells whether another column may hold this attribute.

    A name is given whole or in parts. A row may have several emails and phones.
    """
    if attribute in taken:
        return attribute.tag in (Tag.EMAIL, Tag.PHONE)
    tags = {each.tag for each in taken}
    if attribute.name == Tag.FULL_NAME:
        return not tags >= {*_NAME_PARTS}
    return not (attribute.name in _NAME_PARTS and Tag.FULL_NAME in tags)


def _guesses(
    rows: pa.Table,
    listed: pa.Table,
    schema: Schema,
    attributes: list[Attribute],
    named: Mapping[str, Placed],
) -> list[tuple[float, str, Placed]]:
    """Weighs each column against each attribute, and keeps those that may go together."""
    tags, listed = suggest_tags(rows), _spread(listed, _SAMPLED_OF_THE_LIST)
    samples = {x: _spread(rows[x].drop_null(), _SAMPLED_VALUES).unique() for x in rows.column_names}
    found = []
    for attribute in attributes:
        known = _tokens(_values_of(attribute, listed, schema), attribute.tag).flatten().unique()
        for column, sample in samples.items():
            has_header = named.get(column) == Placed(attribute.name)
            if not len(sample) or (tags[column] in CARRIED_TAGS and not has_header):
                continue
            is_alike = goes_with(Attribute(column, tags[column]), attribute)
            share = _share_known(_tokens(sample, attribute.tag), known)
            weight = share + max(_SAME_HEADER * has_header, _ALIKE * is_alike)
            if weight >= _ENOUGH and (has_header or is_alike or not _may_be_chance(sample)):
                by_values = f"{share:.0%} of what it holds is there"
                why = "by its header" if has_header else by_values
                why = why if has_header or share >= _ENOUGH else "it holds the same kind of value"
                found.append((weight, column, Placed(attribute.name, why)))
    return found


def _values_of(attribute: Attribute, listed: pa.Table, schema: Schema) -> pa.Array:
    """Gives the list's values of an attribute.

    A name in the form that the list lacks has the values of its other form.
    """
    feeds = schema.sources[0].feeds
    other_form = schema.tagged(*_NAME_PARTS, Tag.FULL_NAME)
    names = [attribute.name] if attribute.name in feeds else other_form
    columns = [listed[x].combine_chunks() for name in names for x in feeds[name].columns]
    if attribute.name not in feeds and attribute.tag in _NAME_PARTS:
        return pa.array([], pa.string())
    return joined(columns, " ").drop_null().unique()


def _tokens(values: pa.Array, tag: Tag) -> pa.ListArray:
    """Cuts values into tokens.

    Names and addresses are known by their words, and the rest by their cleaned values.
    """
    if tag in (*WORDED_TAGS, Tag.ADDRESS):
        return pc.split_pattern(in_words(values), " ")
    return pc.split_pattern(clean(values, tag, Lookups()).fill_null(""), "\0")


def _share_known(tokens: pa.ListArray, known: pa.Array) -> float:
    """Gives the share of the distinct tokens' letters that are in tokens of the list too."""
    distinct = tokens.flatten().unique()
    lengths = pc.utf8_length(distinct).to_numpy()
    return float(lengths[as_mask(pc.is_in(distinct, known))].sum() / max(lengths.sum(), 1))


def _may_be_chance(sample: pa.Array) -> bool:
    """Tells whether values are short numbers, amounts or dates, which overlap by chance."""
    pattern = rf"^(\d{{1,{_SHORTEST_CODE - 1}}}|.*\d[.,]\d\d?|\d{{1,4}}([-/.]\d{{1,4}}){{2}})$"
    return bool(pc.match_substring_regex(sample, pattern).true_count > len(sample) / 2)


def _spread(values: pa.Table | pa.ChunkedArray, count: int) -> pa.Table | pa.ChunkedArray:
    """Takes up to so many rows, evenly from first to last."""
    return values.take(np.arange(0, len(values), 1 + len(values) // count))
