"""Tells which stored record each row is, in a source without ids.

A record's id carries people's decisions, so a row takes one only if it is the same individual.
Someone who shares an address, a phone and a surname with one who left is not.
"""

import re
from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec.structs import replace
from rapidfuzz.distance import OSA
from rapidfuzz.process import cpdist

from mastering.engine.core.arrays import Ints, Mask, places_within
from mastering.engine.core.pairs import directed_keys, split_keys
from mastering.engine.core.records import BETWEEN_VALUES, Records, SourceTable
from mastering.engine.core.schema import ID_TAGS, KEY_TAGS, Schema, SourceSpec, Tag
from mastering.engine.core.values import codes_of, combined_codes
from mastering.engine.preparing.headers import header_words
from mastering.engine.preparing.prepare import prepare
from mastering.engine.preparing.text import blank_to_null
from mastering.engine.reading.differences import row_texts

MOST_SHARERS = 20
_NEARLY_ALL = 0.9


def ids_by_content(
    old: SourceTable, new: pa.Table, last: int, edited: tuple[Schema, str] | None
) -> pa.Array:
    """Gives each row an earlier one's id if it is the same in the columns of both.

    The others get numbers after `last`.

    Given the schema and the source's name, a row that has gone also lends its id to its edit.
    """
    places = np.full(len(new), -1)
    if shared := [name for name in new.column_names if name in old.values.column_names]:
        places = places_among(*(row_texts(each.select(shared)) for each in (old.values, new)))
    gone, fresh = np.setdiff1d(np.arange(len(old)), places), np.flatnonzero(places < 0)
    if edited and len(gone) and len(fresh):
        was, now = same_individuals(*edited, old.values.take(gone), new.take(fresh))
        for one, other in _one_to_one(was, now).items():
            places[fresh[other]] = gone[one]
    ids = old.ids.take(pa.array(places, mask=places < 0))
    numbers = pa.array(last + 1 + np.arange(ids.null_count)).cast(pa.string())
    return pc.replace_with_mask(ids, ids.is_null(), numbers)


def places_among(old: pa.Array, new: pa.Array) -> Ints:
    """Finds each new text among the old, or gives -1. A second copy pairs with the second."""
    codes = np.split(codes_of(pa.concat_arrays([old, new])), [len(old)])
    before, after = (pa.array(directed_keys(each, places_within(each))) for each in codes)
    places: Ints = pc.index_in(after, before).fill_null(-1).to_numpy().copy()
    return places


def same_individuals(
    schema: Schema, source: str, old: pa.Table, new: pa.Table
) -> tuple[Ints, Ints]:
    """Pairs old and new rows on which most cleaned values agree, the most alike first."""
    (spec,) = (each for each in schema.sources if each.name == source)
    texts = _cleaned(schema, spec, old, new)
    codes = {name: codes_of(each) for name, each in texts.items()}
    undated = [each for name, each in codes.items() if schema.tag_of(name) is not Tag.DATE]
    keys = [*_sharing_a_rare_value(codes.values(), len(old)), _equal_in(undated, len(old))]
    was, now = split_keys(np.unique(np.concatenate(keys)))
    agrees = {name: (x[was] == x[now]) & (x[was] >= 0) for name, x in codes.items()}
    differs = {name: (x[was] >= 0) & (x[now] >= 0) & ~agrees[name] for name, x in codes.items()}

    def count(flags: dict[str, Mask], names: Iterable[str]) -> Ints:
        total: Ints = np.sum([np.zeros_like(was), *(flags[x] for x in names if x in flags)], axis=0)
        return total

    names = naming_attributes(schema, spec, old.column_names)
    own = schema.tagged(Tag.BIRTHDATE) + [
        name
        for name in schema.tagged(*ID_TAGS, *KEY_TAGS)
        if name in codes and all(map(_tells_apart, np.split(codes[name], [len(old)])))
    ]
    same, changed = count(agrees, codes), count(differs, codes)
    conflicts = count(differs, [*names, *own, *schema.tagged(Tag.SUFFIX, Tag.GENDER)])
    # One correction is believed if a birthdate or an identifier vouches for it.
    is_believed = (conflicts == 1) & (count(agrees, own) > 0)
    for name in names:
        at = np.flatnonzero(is_believed & differs[name])
        sides = (texts[name].take(rows[at]).to_pylist() for rows in (was, now))
        is_believed[at] = (changed[at] == 1) & (cpdist(*sides, scorer=OSA.distance) == 1)
    kept = np.flatnonzero((same > changed) & ((conflicts == 0) | is_believed))
    kept = kept[np.lexsort((changed[kept], -same[kept]))]
    return was[kept], now[kept] - len(old)


def _cleaned(schema: Schema, spec: SourceSpec, *tables: pa.Table) -> dict[str, pa.Array]:
    """Cleans the tables' rows, into one text for each attribute that the source feeds."""
    columns = [column for feed in spec.feeds.values() for column in feed.columns]
    blank = pa.schema(dict.fromkeys(columns, pa.string())).empty_table()
    rows = pa.concat_tables([blank, *tables], promote_options="default")
    table = SourceTable(pa.array(np.arange(len(rows))).cast(pa.string()), rows)
    cleaned = prepare(Records.union(replace(schema, sources=(spec,)), {spec.name: table})).records
    return {
        name: blank_to_null(pc.binary_join(values, BETWEEN_VALUES))
        for name, values in cleaned.values.items()
        if name in spec.feeds
    }


def naming_attributes(schema: Schema, spec: SourceSpec, columns: list[str]) -> list[str]:
    """Names the attributes that say which member of a household, a firm or a range a row is."""
    fed = [each for each in schema.cleaned if each.name in spec.feeds]
    if personal := [x.name for x in fed if x.tag in (Tag.GIVEN_NAME, Tag.FULL_NAME)]:
        return personal
    texts = {spec.feeds[x.name].columns[0]: x.name for x in fed if x.tag is Tag.TEXT}
    named = [x.name for x in fed if x.tag in (Tag.SURNAME, Tag.TITLE, Tag.COMPANY)] + [
        name
        for column, name in texts.items()
        if column == columns[0] or re.search(r"\bname\b", header_words(column))
    ]
    return named or [*texts.values()][:1]


def _tells_apart(codes: Ints) -> bool:
    filled = codes[codes >= 0]
    return len(np.unique(filled)) >= _NEARLY_ALL * len(filled)


def _sharing_a_rare_value(columns: Iterable[Ints], first_new: int) -> Iterator[Ints]:
    for codes in columns:
        rows = np.flatnonzero((codes >= 0) & (np.bincount(codes + 1)[codes + 1] <= MOST_SHARERS))
        old, new = (
            pa.table({"code": codes[own], side: own})
            for side, own in (("old", rows[rows < first_new]), ("new", rows[rows >= first_new]))
        )
        met = old.join(new, "code", None, "inner")
        yield directed_keys(met["old"].to_numpy(), met["new"].to_numpy())


def _equal_in(columns: list[Ints], first_new: int) -> Ints:
    """Pairs rows that are equal in these columns, though none of their values is rare."""
    if not columns:
        return np.empty(0, np.int64)
    places = places_among(*map(pa.array, np.split(combined_codes(columns), [first_new])))
    return directed_keys(places[places >= 0], np.flatnonzero(places >= 0) + first_new)


def _one_to_one(was: Ints, now: Ints) -> dict[int, int]:
    lent: dict[int, int] = {}
    taken: set[int] = set()
    for one, other in zip(was.tolist(), now.tolist(), strict=True):
        if one not in lent and other not in taken:
            lent[one] = other
            taken.add(other)
    return lent
