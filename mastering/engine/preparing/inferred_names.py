"""Lets a source with full names meet one with given names and surnames: each gets the other's."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.records import Records
from mastering.engine.core.schema import Lookup, Tag
from mastering.engine.core.values import first, gather, joined, owners
from mastering.engine.preparing.lookups import Lookups
from mastering.engine.preparing.names import name_parts
from mastering.engine.preparing.text import IDEOGRAPH, translated

_PARTS = (Tag.GIVEN_NAME, Tag.SURNAME, Tag.SUFFIX)
# Chinese and Korean surnames have one character, but for a few. Japanese ones mostly have two.
_JAPANESE = (
    r"\p{Han}[田藤橋辺村井野原島崎口沢岡谷]|鈴木|青木|田中|清水|小林|[山松橋坂岡]本|[石中小]川"
)
_SURNAME_FIRST = (
    rf"^(?P<surname>{_JAPANESE}|{IDEOGRAPH}{{1,2}}?)"
    r"(?P<given>[\p{Han}\p{Hangul}]{1,2}|\p{Hiragana}+\p{Han}?)$"
)


def with_inferred_names(prepared: Records) -> Records:
    schema = prepared.schema
    named = {tag: names[0] for tag in (Tag.FULL_NAME, *_PARTS) if (names := schema.tagged(tag))}
    if not {Tag.FULL_NAME, Tag.GIVEN_NAME, Tag.SURNAME} <= named.keys():
        return prepared
    lookups = Lookups(schema.lookups)
    known = {tag: first(prepared.values[name]) for tag, name in named.items()}
    inferred = name_parts(known[Tag.FULL_NAME], lookups)
    inferred[Tag.SUFFIX] = translated(inferred[Tag.SUFFIX], lookups[Lookup.NAME_SUFFIXES])
    parts = pc.extract_regex(known[Tag.FULL_NAME], _SURNAME_FIRST).flatten()
    for tag, part in zip((Tag.SURNAME, Tag.GIVEN_NAME), parts, strict=True):
        inferred[tag] = pc.coalesce(part, inferred[tag])
    whole = joined([known[tag] for tag in _PARTS if tag in known], " ")
    whole = pc.coalesce(_surname_first(known[Tag.GIVEN_NAME], known[Tag.SURNAME]), whole)
    has_both = pc.and_(known[Tag.GIVEN_NAME].is_valid(), known[Tag.SURNAME].is_valid())
    inferred[Tag.FULL_NAME] = pc.if_else(has_both, whole, None)

    values = dict(prepared.values)
    for tag, name in named.items():
        lacking = np.array([name not in source.feeds for source in schema.sources])
        rows = np.flatnonzero(lacking[prepared.source_of])
        more = [inferred[tag].take(rows)]
        if tag is Tag.SURNAME:
            more.append(_double_surnames(known[Tag.FULL_NAME].take(rows), more[0]))
        owner_of = np.concatenate([owners(values[name]), np.tile(rows, len(more))])
        texts = pa.concat_arrays([values[name].flatten(), *more])
        values[name] = gather(owner_of, texts, len(prepared))
    return replace(prepared, values=values)


def _double_surnames(full_names: pa.Array, surnames: pa.Array) -> pa.Array:
    """Gives the last two words, since both may be surnames as in Ana Ruiz Gil, or else null."""
    is_long = pc.greater(pc.count_substring(full_names, " "), 1).fill_null(False)
    pattern = r" (?P<both>\S{3,} (?P<last>\S+))$"
    both, last = pc.extract_regex(full_names.filter(is_long), pattern).flatten()
    doubles = pc.if_else(pc.equal(last, surnames.filter(is_long)), both, None)
    return pc.replace_with_mask(pa.nulls(len(full_names), pa.string()), is_long, doubles)


def _surname_first(given: pa.Array, surnames: pa.Array) -> pa.Array:
    """Joins the names that are written so, and with no space. The others are null."""
    is_so = pc.match_substring_regex(surnames, f"^{IDEOGRAPH}")
    return pc.if_else(is_so, pc.binary_join_element_wise(surnames, given, ""), None)
