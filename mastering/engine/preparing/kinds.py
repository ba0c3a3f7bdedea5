"""Finds who each record is about, from its name and its type column."""

import re
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.arrays import Ints, Mask
from mastering.engine.core.kinds import Kind, Kinds, MayBe
from mastering.engine.core.records import Records
from mastering.engine.core.schema import Feed, Schema, SourceSpec, Tag
from mastering.engine.core.threads import in_threads
from mastering.engine.core.values import (
    combined_codes,
    dictionary_encode,
    first,
    gather,
    joined,
    offsets_of,
    owners,
)
from mastering.engine.kernels.integers import numbered
from mastering.engine.preparing.cleaning import clean
from mastering.engine.preparing.couples import names_of_couples
from mastering.engine.preparing.headers import header_words
from mastering.engine.preparing.lookups import Lookups
from mastering.engine.preparing.name_shapes import Shapes, shapes_for

_NAME_TAGS = (Tag.GIVEN_NAME, Tag.SURNAME, Tag.FULL_NAME)
_SOMEONE_ELSE = re.compile(
    r"\b(author|artist|composer|editor|director|inventor|principal|owner|manager|agent|assistant"
    r"|officer|rep|spouse|partner|parent|father|mother|guardian|emergency|referrer|employer)s?\b"
)
_NAME_OF_A_THING = re.compile(
    r"((business|account|legal|trade|site|school|facility|store|product|item|org) )?name"
)


def with_kinds(originals: Records, prepared: Records) -> Records:
    """Gives the prepared records their kinds, and each couple its names in both orders."""
    schema, lookups = prepared.schema, Lookups(prepared.schema.lookups)
    names = _own_names(schema)
    kinds = np.full(len(prepared), MayBe.ANYTHING, np.uint16)
    written: dict[Tag, pa.Array] = {}
    if names.keys() & _NAME_TAGS:
        texts = in_threads(partial(_written, originals, prepared), names.values())
        written = dict(zip(names, texts, strict=True))
        kinds = _by_name(written, shapes_for(lookups))
        is_named = np.any([_has(prepared, names[x]) for x in _NAME_TAGS if x in names], axis=0)
        kinds = _beside_companies(kinds, is_named, prepared)
    for name in schema.tagged(Tag.KIND)[:1]:
        kinds = _as_said(kinds, _by_type(first(prepared.values[name])))
    said = np.array([x.kind.bits if x.kind else MayBe.ANYTHING for x in schema.sources], np.uint16)
    kinds = _as_said(kinds, said[prepared.source_of])
    values = dict(prepared.values)
    couples = np.flatnonzero(kinds & MayBe.PEOPLE == MayBe.COUPLE)
    if len(couples) and written:
        for tag, orders in names_of_couples(_whole_at(written, couples), lookups).items():
            if tag in names:
                values[names[tag]] = _with_first(values[names[tag]], couples, orders)
    for name in _own_companies(schema)[:1] if written else ():
        # An organisation in a person's columns must meet itself in a list of companies.
        rows = np.flatnonzero((kinds & MayBe.PEOPLE == 0) & ~_has(prepared, name))
        companies = clean(_whole_at(written, rows), Tag.COMPANY, lookups)
        values[name] = _with_first(values[name], rows, [companies])
    return replace(prepared, values=values, kinds=kinds)


def _own_names(schema: Schema) -> dict[Tag, str]:
    """Finds the attributes that name the record itself, and not its author or its spouse."""
    tags = (Tag.TITLE, *_NAME_TAGS, Tag.SUFFIX)
    own = (x for x in schema.cleaned[::-1] if not _SOMEONE_ELSE.search(header_words(x.name)))
    return {each.tag: each.name for each in own if each.tag in tags}


def _own_companies(schema: Schema) -> list[str]:
    names = schema.tagged(Tag.COMPANY)
    return [
        x for x in names if any(x in each.feeds and _is_own(each, x) for each in schema.sources)
    ]


def _is_own(source: SourceSpec, attribute: str) -> bool:
    """Tells whether an attribute is about the row's own subject.

    One source's employers and another's vendors may feed the same attribute.
    """
    columns = source.feeds.get(attribute, Feed(())).columns
    return bool(source.of) or not any(_SOMEONE_ELSE.search(header_words(x)) for x in columns)


def _written(originals: Records, prepared: Records, name: str) -> pa.Array:
    """Gives each record's first value as it was written, unless that counts as missing."""
    rows = pa.array(np.arange(len(prepared)), mask=~_has(prepared, name))
    return first(originals.values[name], rows).cast(pa.string())


def _has(records: Records, name: str) -> Mask:
    return np.diff(offsets_of(records.values[name])) > 0


def _whole(parts: dict[Tag, pa.Array]) -> pa.Array:
    """Puts the title and the suffix around the full name, or else the given name and surname."""
    split = [parts[tag] for tag in (Tag.GIVEN_NAME, Tag.SURNAME) if tag in parts]
    full = [parts[Tag.FULL_NAME]] if Tag.FULL_NAME in parts else []
    name = pc.coalesce(*full, *([joined(split, " ")] if split else []))
    whole = (parts.get(Tag.TITLE), name, parts.get(Tag.SUFFIX))
    return joined([each for each in whole if each is not None], " ")


def _whole_at(written: dict[Tag, pa.Array], rows: Ints) -> pa.Array:
    return _whole({tag: texts.take(rows) for tag, texts in written.items()})


def _by_name(written: dict[Tag, pa.Array], shapes: Shapes) -> Kinds:
    def shaped(texts: pa.Array) -> pa.DictionaryArray:
        encoded = dictionary_encode(texts)
        return dictionary_encode(shapes.of(encoded.dictionary)).take(encoded.indices)

    parts = dict(zip(written, in_threads(shaped, written.values()), strict=True))
    shape_of = combined_codes([x.indices.fill_null(-1).to_numpy() for x in parts.values()])
    firsts = numbered(shape_of)[1]
    whole = _whole({tag: each.take(firsts).dictionary_decode() for tag, each in parts.items()})
    kinds = np.array([*map(shapes.may_be, whole.fill_null("").to_pylist())], np.uint16)
    return kinds[shape_of]


def _beside_companies(kinds: Kinds, is_named: Mask, prepared: Records) -> Kinds:
    """Adjusts kinds by the company column.

    A record with only a company's name is that company. One with a contact too may be.
    """
    has_company, has_thing = np.zeros((2, len(prepared)), bool)
    for each in prepared.schema.cleaned:
        if each.tag is Tag.COMPANY:
            is_own = np.array([_is_own(x, each.name) for x in prepared.schema.sources])
            has_company |= _has(prepared, each.name) & is_own[prepared.source_of]
        elif each.tag is Tag.TEXT and _NAME_OF_A_THING.fullmatch(header_words(each.name)):
            has_thing |= _has(prepared, each.name)
    may_be_contact = (has_company | has_thing) & ~np.isin(kinds, [MayBe.COUPLE, MayBe.WIFE])
    kinds = np.where(may_be_contact, kinds | MayBe.ITS_COMPANY, kinds)
    return np.where(has_company & ~is_named, Kind.ORGANISATION.bits, kinds).astype(np.uint16)


def _by_type(types: pa.Array) -> Kinds:
    places = pc.index_in(types, pa.array([each.upper() for each in Kind])).fill_null(len(Kind))
    bits = np.array([*(each.bits for each in Kind), MayBe.ANYTHING], np.uint16)
    place_of: Ints = places.to_numpy()
    return bits[place_of]


def _as_said(kinds: Kinds, said: Kinds) -> Kinds:
    """Applies the type column.

    Most systems call a new record an individual, so that type alone gives way to a name.
    """
    disputed = np.where(said == Kind.PERSON.bits, kinds, said)
    return np.where((kinds & said > 0) & (said != Kind.ORGANISATION.bits), kinds & said, disputed)


def _with_first(values: pa.ListArray, rows: Ints, texts: list[pa.Array]) -> pa.ListArray:
    """Puts several texts in the place of the first value of each of some records."""
    offsets, is_kept = offsets_of(values), np.ones(len(values.flatten()), bool)
    is_kept[offsets[rows][offsets[rows] < offsets[rows + 1]]] = False
    owner_of = np.concatenate([np.tile(rows, len(texts)), owners(values)[is_kept]])
    every = pa.concat_arrays([*texts, values.flatten().filter(is_kept)])
    return gather(owner_of, every, len(values))
