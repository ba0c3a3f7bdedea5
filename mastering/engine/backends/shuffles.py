"""Moves rows between partitions: by the hash of a key, or into the order of a key."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Protocol, Self, TypeVar

import numpy as np
import pyarrow as pa

from mastering.engine.backends.partitions import Addressed, Partitions
from mastering.engine.core.arrays import Ints, by_place, renumber
from mastering.engine.core.hashes import mixed
from mastering.engine.core.keys import Entries
from mastering.engine.core.pairs import Pairs, split_keys

NO_ROWS: Ints = np.empty(0, np.int64)

_KEYS_FOR_A_SAMPLE = 1_000
_BYTES_A_RANGE = 2**26
_CONCAT = {np.ndarray: np.concatenate, pa.Array: pa.concat_arrays, pa.Table: pa.concat_tables}


class _Rows(Protocol):
    def take(self, positions: Ints, /) -> Any: ...


class _PairRows(Protocol):
    """Has a row for each of some pairs, in the order of the pairs' keys."""

    @property
    def keys(self) -> Ints: ...

    def take(self, positions: Ints, /) -> Self: ...


Rows = TypeVar("Rows", bound=_Rows)
"""Rows are an array, an Arrow table, or one of the engine's own tables, which have `concat`."""
PairRows = TypeVar("PairRows", bound=_PairRows)


def concatenated(pieces: Sequence[Rows]) -> Rows:
    """Takes at least one piece. Tables of pairs come out in order, and others end to end."""
    kind: Any = type(pieces[0])
    concat = next((x for base, x in _CONCAT.items() if issubclass(kind, base)), None) or kind.concat
    whole: Rows = concat(pieces)
    return whole


def hash_partitions(keys: Ints, count: int) -> Ints:
    return (mixed(keys) & (2**31 - 1)) * count >> 31  # a remainder takes several times as long


def sent(sender: int, rows: Rows, destinations: Ints, count: int) -> Addressed[Rows]:
    """Addresses rows to their partitions.

    The first sender sends to every partition, so that even an empty one knows its columns.
    """
    positions = dict.fromkeys(range(0 if sender else count), NO_ROWS) | dict(by_place(destinations))
    return ((to, rows.take(at)) for to, at in positions.items())


def exchange(addressed: Partitions[tuple[Rows, Ints]], count: int) -> Partitions[Rows]:
    """Sends each row to the partition whose index is beside it."""
    pieces = addressed.map_indexed(lambda sender, both: sent(sender, *both, count)).shuffle(count)
    return pieces.map(concatenated)


def by_hash(
    parts: Partitions[Rows], keys_of: Callable[[Rows], Ints], count: int
) -> Partitions[Rows]:
    """Spreads rows evenly over `count` partitions, with equal keys in the same one."""
    if count == 1:
        return coalesced(parts)
    return exchange(parts.map(lambda own: (own, hash_partitions(keys_of(own), count))), count)


def by_left_record(pairs: Partitions[PairRows], count: int) -> Partitions[PairRows]:
    return by_hash(pairs, lambda own: split_keys(own.keys)[0], count)


def coalesced(parts: Partitions[Rows], copies: int = 1) -> Partitions[Rows]:
    """Puts all the rows in one partition, or in each of several."""
    if parts.count == copies == 1:
        return parts
    everywhere = parts.map(lambda own: [(index, own) for index in range(copies)]).shuffle(copies)
    return everywhere.map(lambda pieces: concatenated(pieces) if len(pieces) > 1 else pieces[0])


def by_range(parts: Partitions[Rows], keys_of: Callable[[Rows], Ints]) -> Partitions[Rows]:
    """Spreads rows evenly, so that each partition's keys come before the next one's."""
    if (count := parts.count) == 1:
        return parts
    parts = parts.persist()
    samples = parts.map(lambda own: np.sort(keys_of(own))[::_KEYS_FOR_A_SAMPLE]).collect()
    edges = _edges(samples, count)
    return exchange(parts.map(lambda x: (x, np.searchsorted(edges, keys_of(x), "right"))), count)


def pairs_in_order(pairs: Partitions[PairRows]) -> Iterator[PairRows]:
    return by_range(pairs, lambda own: own.keys).stream()


def tables_in_order(keyed: Partitions[tuple[Ints, pa.Table]]) -> Partitions[pa.Table]:
    """Sorts by the number beside each row. Each table must be sorted already.

    A table may be much larger than the records that it is about, and then gets more partitions.
    """
    if keyed.count == 1:
        return keyed.map(lambda both: both[1])
    keyed = keyed.persist()
    measured = keyed.map(lambda x: (x[0][::_KEYS_FOR_A_SAMPLE].copy(), x[1].nbytes)).collect()
    samples, sizes = zip(*measured, strict=True)
    edges = _edges(samples, max(keyed.count, sum(sizes) // _BYTES_A_RANGE))

    def ranges(both: tuple[Ints, pa.Table]) -> Addressed[tuple[Ints, pa.Table]]:
        keys, table = both
        positions = dict(by_place(np.searchsorted(edges, keys, "right")))
        for to in range(len(edges) + 1):
            at = positions.get(to, NO_ROWS)
            # Arrow joins all of a column's chunks to take rows, so it gets only those around them.
            start, stop = (at[0], at[-1] + 1) if len(at) else (0, 0)
            yield to, (keys[at], table[start:stop].take(at - start))

    def merged(pieces: list[tuple[Ints, pa.Table]]) -> pa.Table:
        keys, tables = zip(*pieces, strict=True)
        return pa.concat_tables(tables).take(np.argsort(np.concatenate(keys), kind="stable"))

    return keyed.map(ranges).shuffle(len(edges) + 1).map(merged)


def _edges(samples: Sequence[Ints], count: int) -> list[int]:
    """Gives the keys that start all but the first of `count` even ranges, or of fewer."""
    runs = np.array_split(np.sort(np.concatenate(samples)), count)
    return [run[0] for run in runs[1:] if len(run)]


def links_between_equal(entries: Partitions[Entries]) -> Partitions[Pairs]:
    """Links each record to the next that has the same key. A link may be in several partitions."""
    return by_hash(entries, lambda own: own.keys, entries.count).map(Entries.chains)


def over_equal_keys(entries: Partitions[tuple[Ints, Ints]], combine: np.ufunc) -> Partitions[Ints]:
    """Takes keys and values, and gives SQL's `sum(value) OVER (PARTITION BY key)`, or its `min`."""
    count = entries.count

    def aggregated(keys: Ints, values: Ints) -> Ints:
        codes = renumber(keys)
        start = np.iinfo(values.dtype).max if combine.identity is None else combine.identity
        totals: Ints = np.full(len(keys), start, values.dtype)
        combine.at(totals, codes, values)
        return totals[codes]

    def requests(sender: int, own: tuple[Ints, Ints]) -> Addressed[tuple[int, Ints, Ints, Ints]]:
        for to, at in by_place(hash_partitions(own[0], count)):
            yield to, (sender, at.astype(np.int32), own[0][at], own[1][at])

    def replies(asked: list[tuple[int, Ints, Ints, Ints]]) -> Addressed[tuple[Ints, Ints]]:
        if asked:
            senders, positions, keys, values = zip(*asked, strict=True)
            totals = aggregated(np.concatenate(keys), np.concatenate(values))
            pieces = np.split(totals, np.cumsum([*map(len, keys)])[:-1])
            yield from zip(senders, zip(positions, pieces, strict=True), strict=True)

    def in_order(replied: list[tuple[Ints, Ints]]) -> Ints:
        totals = np.empty(sum(len(at) for at, _ in replied), np.int64)
        for at, values in replied:
            totals[at] = values
        return totals

    if count == 1:
        return entries.map(lambda own: aggregated(*own))
    return entries.map_indexed(requests).shuffle(count).map(replies).shuffle(count).map(in_order)
