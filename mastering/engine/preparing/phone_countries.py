"""Keeps apart the phone numbers of different countries that have the same national digits.

A cleaned number has no country code, so that it equals itself where its country is not known. It
gets the code back only if it is *contested*: the data has its digits in two known countries.
"""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.arrays import Ints
from mastering.engine.core.hashes import hashes
from mastering.engine.core.records import Records
from mastering.engine.core.schema import Tag
from mastering.engine.core.values import gather, owners
from mastering.engine.preparing.phones import calling_codes, clean_phone
from mastering.engine.preparing.prepare import Prepared
from mastering.engine.preparing.spellings import countries_of


def codes_in(originals: Records) -> set[str]:
    """Gives the country codes of the records' numbers. With fewer than two, none is contested."""
    _, written, countries = _numbers(originals)
    return set(calling_codes(written, countries).unique().drop_null().to_pylist())


def placed_numbers(originals: Records) -> pa.Table:
    """Gives the `row`, cleaned `digits` and country `code` of each number of a known country."""
    rows, written, countries = _numbers(originals)
    digits, codes = clean_phone(written, countries), calling_codes(written, countries)
    return pa.table({"row": rows, "digits": digits, "code": codes}).drop_null()


def digit_hashes(numbers: pa.Table) -> Ints:
    return hashes(numbers["digits"].combine_chunks())


def contested_among(numbers: pa.Table) -> pa.Array:
    counts = numbers.group_by("digits").aggregate([("code", "count_distinct")])
    return counts.filter(pc.field("code_count_distinct") > 1)["digits"].combine_chunks()


def with_country_codes(prepared: Prepared, originals: Records, contested: pa.Array) -> Prepared:
    if not len(contested):
        return prepared
    numbers = placed_numbers(originals).filter(pc.field("digits").isin(contested))
    rows, digits, codes = (column.combine_chunks() for column in numbers.columns)
    whole = pc.binary_join_element_wise("+", codes, " ", digits, "")
    values = dict(prepared.records.values)
    for name in originals.schema.tagged(Tag.PHONE):
        holders, texts = owners(values[name]), values[name].flatten()
        found = pc.index_in(_keys(pa.array(holders), texts), _keys(rows, digits))
        values[name] = gather(holders, pc.coalesce(whole.take(found), texts), len(originals))
    return replace(prepared, records=replace(prepared.records, values=values))


def without_country_codes(cleaned: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(cleaned, r"^\+\d+ ", "")


def _keys(rows: pa.Array, digits: pa.Array) -> pa.Array:
    return pc.binary_join_element_wise(rows.cast(pa.string()), digits, " ")


def _numbers(originals: Records) -> tuple[Ints, pa.Array, pa.Array]:
    """Gives each written number's row, its text, and the country that its row or source names."""
    columns = [originals.values[name] for name in originals.schema.tagged(Tag.PHONE)]
    rows = np.concatenate([np.empty(0, int), *map(owners, columns)])
    written = pa.chunked_array([x.flatten().cast(pa.string()) for x in columns], pa.string())
    of_sources = pa.array([x.country or None for x in originals.schema.sources], pa.string())
    countries = pc.coalesce(countries_of(originals), of_sources.take(originals.source_of))
    return rows, written.combine_chunks(), countries.take(rows)
