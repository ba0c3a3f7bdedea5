"""Turns keys into 64-bit numbers, by which records meet.

Two different keys clash once in 2**64 times.
"""

from collections.abc import Iterable, Sequence
from functools import cache, reduce
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from mastering.engine.core.arrays import Ints, offsets_for
from mastering.engine.core.blocks import Blocks
from mastering.engine.core.hashes import hashes, mixed
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.records import Records
from mastering.engine.core.values import dictionary_encode, owners
from mastering.engine.kernels.integers import crossed_sums


class Entries(NamedTuple):
    """Lists records, each beside a key that it has."""

    rows: Ints
    keys: Ints

    @classmethod
    def concat(cls, parts: Iterable["Entries"]) -> "Entries":
        nothing = Entries(np.empty(0, np.int64), np.empty(0, np.int64))
        return cls(*map(np.concatenate, zip(nothing, *parts, strict=True)))

    @classmethod
    def of_each(cls, kinds: Iterable[Blocks]) -> "Entries":
        """Takes several kinds of key, and keeps the kinds apart."""
        return cls.concat(cls(x.rows, mixed(x.codes) + n) for n, x in enumerate(kinds))

    def take(self, positions: Ints) -> "Entries":
        return Entries(self.rows[positions], self.keys[positions])

    def through(self, rows: Ints) -> "Entries":
        """Renumbers the records of a subset by their `rows` among all."""
        return Entries(rows[self.rows], self.keys)

    def chains(self) -> Pairs:
        """Links each record to the next with the same key. A key's rows must be in order."""
        rows, keys = self.take(np.argsort(self.keys, kind="stable"))
        is_link = (keys[1:] == keys[:-1]) & (np.diff(rows) != 0)
        return Pairs.of(rows[:-1][is_link], rows[1:][is_link])


def text_keys(texts: pa.Array, *, portable: bool) -> Ints:
    """Gives equal texts equal keys. Portable ones are hashes, which hold in any other call too."""
    encoded = dictionary_encode(texts)
    codes: Ints = encoded.indices.to_numpy().astype(np.int64)
    return hashes(encoded.dictionary)[codes] if portable else codes


def value_keys(columns: list[pa.ListArray], *, portable: bool) -> Blocks:
    """Gives the keys of each record's values in any of the columns."""
    rows = np.concatenate([*map(owners, columns)])
    keys = text_keys(pa.concat_arrays([each.flatten() for each in columns]), portable=portable)
    return Blocks(offsets_for(rows, len(columns[0])), keys[np.argsort(rows, kind="stable")])


def summed(one: Blocks, other: Blocks) -> Blocks:
    """Combines each of a record's keys with each of its others."""
    return Blocks(*crossed_sums(one.offsets, one.codes, other.offsets, other.codes))


def chained(one: Blocks, other: Blocks) -> Blocks:
    """Combines as `summed` does, but two values that change places give another key."""
    return summed(Blocks(one.offsets, mixed(one.codes)), other)


def keys_of_attributes(records: Records, keys: Sequence[Sequence[str]]) -> Entries:
    """Gives portable keys, of which each is made of the values of some attributes."""
    hashed = cache(lambda name: value_keys([records.values[name]], portable=True))
    return Entries.of_each(reduce(chained, map(hashed, key)) for key in keys)
