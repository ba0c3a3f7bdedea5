"""Puts any set in the shapes that everyday files have.

Benchmark sets are large, rich in duplicates and free of clutter. Most users' files are not.

    whole          the set as it is
    few            one record of each entity, and a second of 5% of them
    none           one record of each entity
    300            about 300 records, with a second of 15% of the entities
    25             about 25 records, with a second of 25% of the entities
    cluttered      the whole set, with seven columns that say nothing of who a record is
    few-cluttered  few, with those columns
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from known import Known
from numpy.random import Generator

from mastering.engine.core.arrays import Mask, places_within


class Shape(NamedTuple):
    repeated: float | None = None
    """This share of entities have a second record. With None, every record stays."""
    records: int | None = None
    is_cluttered: bool = False


WHOLE, NONE = "whole", "none"
SHAPES = {
    WHOLE: Shape(),
    "few": Shape(0.05),
    NONE: Shape(0),
    "300": Shape(0.15, 300),
    "25": Shape(0.25, 25),
    "cluttered": Shape(is_cluttered=True),
    "few-cluttered": Shape(0.05, is_cluttered=True),
}

_DAY = 86_400
_OPENED = np.datetime64("2019-01-01T00:00:00")
_OWNERS = ("Ines Duarte", "Colm Hartigan", "Yara Mansour", "Ben Sato")
_STATUSES = {"Active": 0.5, "Inactive": 0.25, "Lead": 0.25}
_NOTES = ("left a message", "asked for a quote", "verified", "see email", "migrated")


def shaped(known: Known, name: str, seed: int) -> Known:
    """Reshapes a set. With one seed, few and few-cluttered have the same records."""
    shape, random = SHAPES[name], np.random.default_rng(seed)
    if shape.repeated is not None:
        is_kept = _thinned(known, shape.repeated, shape.records, random)
        # The owner of an everyday file does not know which sources are free of duplicates.
        known = replace(known.only(is_kept), duplicate_free=())
    if shape.is_cluttered:
        sources = {source: _cluttered(table, random) for source, table in known.sources.items()}
        known = replace(known, sources=sources)
    return known


def _thinned(known: Known, repeated: float, records: int | None, random: Generator) -> Mask:
    entity_of = known.entity_of
    sizes = np.bincount(entity_of)
    sizes[entity_of[_is_ambiguous(known)]] = 0
    entities = random.permutation(np.flatnonzero(sizes))
    wanted = min(len(entities), round(records / (1 + repeated))) if records else len(entities)

    quota = np.zeros(len(sizes), int)
    doubled = entities[sizes[entities] > 1][: round(wanted * repeated)]
    quota[doubled] = 2
    quota[entities[quota[entities] == 0][: wanted - len(doubled)]] = 1

    order = random.permutation(len(entity_of))
    is_kept = np.empty(len(order), bool)
    is_kept[order] = places_within(entity_of[order]) < quota[entity_of[order]]
    return is_kept


def _is_ambiguous(known: Known) -> Mask:
    """Marks the rows that two entities both have word for word, which no matcher could part."""
    lines = [
        pc.binary_join_element_wise(
            *table.drop_columns("id").columns, "\x1f", null_handling="replace"
        ).cast(pa.large_string())
        for table in known.sources.values()
    ]
    joined = pa.concat_arrays([chunk for each in lines for chunk in each.chunks])
    line_of = joined.dictionary_encode().indices.to_numpy()
    holder = np.empty(len(line_of), int)
    holder[line_of] = known.entity_of
    return np.isin(line_of, line_of[holder[line_of] != known.entity_of])


def _cluttered(table: pa.Table, random: Generator) -> pa.Table:
    count = len(table)
    created = _OPENED + random.integers(2_300 * _DAY, size=count)
    modified = created + random.integers(400, size=count) * _DAY
    columns = {
        "Created Date": pa.array(created),
        "Last Modified": pa.array(modified),
        "Record Owner": pa.array(random.choice(_OWNERS, count)),
        "Status": pa.array(random.choice([*_STATUSES], count, p=[*_STATUSES.values()])),
        "Account No": pa.array(random.integers(10**7, 10**8, count)),
        "Total Spent": pa.array(np.char.mod("%.2f", random.exponential(300, count))),
        "Notes": pa.array(random.choice(_NOTES, count), mask=random.random(count) < 0.45),
    }
    for name, values in columns.items():
        table = table.append_column(name, values.cast(pa.string()))
    return table
