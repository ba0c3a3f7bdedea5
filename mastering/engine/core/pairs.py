"""Defines sets of pairs of records. The lower row is always on the left, and pairs are sorted."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from mastering.engine.core.arrays import Floats, Ints, Mask, are_all, distinct, places_in
from mastering.engine.core.caching import cached_property
from mastering.engine.kernels.pair_keys import components, places_among, share, touch

_ROW_BITS = 32


def directed_keys(first: Ints, second: Ints) -> Ints:
    return (first.astype(np.int64) << _ROW_BITS) | second


def pair_keys(first: Ints, second: Ints) -> Ints:
    """Gives each pair one number, which is the same whichever record is named first."""
    return directed_keys(np.minimum(first, second), np.maximum(first, second))


def split_keys(keys: Ints) -> tuple[Ints, Ints]:
    return keys >> _ROW_BITS, keys & ((1 << _ROW_BITS) - 1)


@dataclass(frozen=True)
class Pairs:
    keys: Ints

    @classmethod
    def of(cls, first: Ints, second: Ints) -> Self:
        return cls(distinct(pair_keys(first, second)))

    @classmethod
    def union(cls, parts: "Iterable[Pairs]") -> Self:
        return cls(
            distinct(np.concatenate([np.empty(0, np.int64), *(each.keys for each in parts)]))
        )

    concat = union

    def __reduce__(self) -> tuple[type[Self], tuple[Ints]]:
        """Pickles the pairs without their rows, which are twice as large."""
        return type(self), (self.keys,)

    @cached_property
    def _rows(self) -> tuple[Ints, Ints]:
        return split_keys(self.keys)

    @property
    def left(self) -> Ints:
        return self._rows[0]

    @property
    def right(self) -> Ints:
        return self._rows[1]

    def __len__(self) -> int:
        return len(self.keys)

    def __or__(self, other: "Pairs") -> "Pairs":
        return Pairs.union([self, other])

    def __sub__(self, other: "Pairs") -> "Pairs":
        return Pairs(self.keys[other.find(self) < 0])

    def find(self, other: "Pairs") -> Ints:
        """Gives the position here of each of the other pairs, or -1."""
        return places_among(self.keys, other.keys)

    def take(self, positions: Ints) -> "Pairs":
        return Pairs(self.keys[positions])

    def rows(self, *more: Ints) -> Ints:
        """Gives the rows that are in these pairs or in `more`, in rising order."""
        return distinct(np.concatenate([self.left, self.right, *more]))

    def among(self, rows: Ints) -> "Pairs":
        """Keeps the pairs among some rising `rows`, and numbers the records by their places."""
        return self.located_among(rows)[0]

    def located_among(self, rows: Ints) -> "tuple[Pairs, Ints | slice]":
        """Gives what `among` does, and the positions here of the pairs that it keeps."""
        if are_all(rows) and self.right.max(initial=0) < len(rows):
            return self, slice(None)
        left, right = np.split(places_in(rows, np.concatenate(self._rows)), 2)
        kept = np.flatnonzero((left < len(rows)) & (right < len(rows)))
        return Pairs(directed_keys(left, right)[kept]), kept

    def through(self, rows: Ints) -> "Pairs":
        """Turns positions among `rows` back into rows, which undoes `among`."""
        return self if are_all(rows) else Pairs(directed_keys(rows[self.left], rows[self.right]))

    def share(self, groups: Ints) -> Mask:
        """Tells whether both records of each pair are in the same group."""
        return share(self.keys, groups)

    def touch(self, is_member: Mask) -> Mask:
        """Tells whether either record of each pair is a member."""
        return touch(self.keys, is_member)

    def components(self, records: int) -> Ints:
        """Numbers the connected components, and gives each record that of its own."""
        return components(self.keys, records)


class Scored(NamedTuple):
    pairs: Pairs
    scores: Floats

    @classmethod
    def none(cls) -> "Scored":
        return cls(Pairs.union([]), np.empty(0, np.float32))

    @classmethod
    def concat(cls, parts: Sequence["Scored"]) -> "Scored":
        """Takes at least one part. A pair that is in several is kept once."""
        keys = np.concatenate([each.keys for each in parts])
        order = np.argsort(keys, kind="stable")
        order = order[np.diff(keys[order], prepend=-1) != 0]
        return cls(Pairs(keys[order]), np.concatenate([each.scores for each in parts])[order])

    @property
    def keys(self) -> Ints:
        return self.pairs.keys

    def among(self, rows: Ints) -> "Scored":
        pairs, kept = self.pairs.located_among(rows)
        return Scored(pairs, self.scores[kept])

    def through(self, rows: Ints) -> "Scored":
        return Scored(self.pairs.through(rows), self.scores)

    def take(self, positions: Ints) -> "Scored":
        return Scored(Pairs(self.pairs.keys[positions]), self.scores[positions])

    def including(self, more: Pairs, scores: Floats) -> "Scored":
        """Inserts a few more pairs, none of which may be here already."""
        places = np.searchsorted(self.pairs.keys, more.keys)
        keys = np.insert(self.pairs.keys, places, more.keys)
        return Scored(Pairs(keys), np.insert(self.scores, places, scores))


class Listed(NamedTuple):
    """Holds pairs as a run lists them."""

    keys: Ints
    clauses: Ints
    """Each pair has a bit for every clause that found it."""
    scores: Floats

    @classmethod
    def concat(cls, parts: Sequence["Listed"]) -> "Listed":
        """Takes at least one part."""
        together = cls(*map(np.concatenate, zip(*parts, strict=True)))
        return together.take(np.argsort(together.keys))

    def take(self, positions: Ints) -> "Listed":
        return Listed(self.keys[positions], self.clauses[positions], self.scores[positions])
