"""Answers the questions that choosing keys asks of all the records."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mastering.engine.backends.dataset import Dataset
from mastering.engine.backends.partitions import Addressed
from mastering.engine.backends.shuffles import NO_ROWS, hash_partitions
from mastering.engine.blocking.hashed_keys import HashedKeys, WholeKey
from mastering.engine.blocking.model import CHAIN_LINKS, CROWD, KeyTerm
from mastering.engine.blocking.terms import Terms
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.comparing.stage import Indexed
from mastering.engine.core.arrays import Ints, by_place
from mastering.engine.core.keys import Entries
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.threads import in_threads

_TIMES_THE_USUAL = 50


class Crowding(NamedTuple):
    entries: int
    comparisons: int
    in_chains: int
    """The comparisons that are left if crowds are chained, where they are odd and take the most."""

    @property
    def has_crowds(self) -> bool:
        return self.in_chains < self.comparisons


class Survey:
    def __init__(self, indexed: Indexed, terms: Sequence[KeyTerm]) -> None:
        self._records, portable = indexed.records, indexed.is_split
        self._keys: Dataset[HashedKeys] = indexed.map(
            lambda index: HashedKeys.of_terms(index, terms, portable=portable)
        ).persist()

    def crowding(self, keys: Sequence[WholeKey]) -> list[Crowding]:
        count = self._keys.layout.count

        def in_one(own: HashedKeys) -> list[Crowding]:
            return [*in_threads(lambda key: _crowding(_by_size(own.block_sizes(key))), keys)]

        def by_key(own: HashedKeys) -> Addressed[list[Ints]]:
            pieces = [[NO_ROWS] * len(keys) for _ in range(count)]
            for number, (_, hashed) in enumerate(map(own.of, keys)):
                for to, at in by_place(hash_partitions(hashed, count)):
                    pieces[to][number] = hashed[at]
            return enumerate(pieces)

        def in_several(pieces: list[list[Ints]]) -> list[Ints]:
            hashed = map(np.concatenate, zip(*pieces, strict=True))
            return [_by_size(np.unique(each, return_counts=True)[1]) for each in hashed]

        if count == 1:
            return self._keys.partitions.map(in_one).only()
        found = self._keys.partitions.map(by_key).shuffle(count).map(in_several).collect()
        return [_crowding(np.hstack(each)) for each in zip(*found, strict=True)]

    def entries(self, keys: Sequence[WholeKey], rows: Ints) -> list[Entries]:
        """Gives these records' entries under each key."""

        def of_some(everyone: Ints, own: HashedKeys) -> list[Entries]:
            here = rows[(everyone[0] <= rows) & (rows <= everyone[-1])] - everyone[0]
            return [own.of(key, here).through(everyone) for key in keys]

        return _by_key(self._keys.map_with_rows(of_some).partitions.collect())

    def neighbours(
        self, keys: Sequence[WholeKey], rows: Ints, most: int
    ) -> list[tuple[Entries, Entries] | None]:
        """Gives these records' entries for each key, and all that equal one of them.

        A key with over `most` gives None.

        The holders are counted first, so that those of a wide key never leave their partitions.
        """

        def holders(everyone: Ints, own: HashedKeys) -> list[Entries]:
            found = in_threads(lambda n: own.holders(keys[n], wanted[n].keys), range(len(keys)))
            return [
                Entries(x.rows[: most + 1], x.keys[: most + 1]).through(everyone) for x in found
            ]

        wanted = self.entries(keys, rows)
        found = self._keys.map_with_rows(holders).partitions.persist()
        totals = np.sum(found.map(lambda own: [len(x.rows) for x in own]).collect(), axis=0)
        narrow: list[int] = np.flatnonzero(totals <= most).tolist()
        held = _by_key(found.map(lambda own: [own[number] for number in narrow]).collect())
        answers = {n: (wanted[n], each) for n, each in zip(narrow, held, strict=True)}
        return [*map(answers.get, range(len(keys)))]

    def about(self, pairs: Pairs) -> tuple[Terms, Pairs]:
        """Gives terms on the records of some pairs, and the pairs by their rows there."""
        rows = pairs.rows()
        return Terms(RecordIndex(self._records.gather(rows))), pairs.among(rows)


def _by_size(sizes: Ints) -> Ints:
    """Gives two rows: each size that occurs, and the number of entries in blocks of that size."""
    blocks = np.bincount(sizes)
    occurring = np.flatnonzero(blocks)
    return np.array([occurring, occurring * blocks[occurring]])


def _crowding(by_size: Ints) -> Crowding:
    sizes, entries = by_size[:, np.argsort(by_size[0])]
    usual = sizes[2 * np.cumsum(entries) >= entries.sum()][:1].sum()  # that of the median entry
    twice, is_odd = entries * (sizes - 1), sizes > max(CROWD, _TIMES_THE_USUAL * usual)
    odd, others = int(twice[is_odd].sum()) // 2, int(twice[~is_odd].sum()) // 2
    chained = CHAIN_LINKS * int(entries[is_odd].sum()) if odd > others else odd
    return Crowding(int(entries.sum()), others + odd, others + chained)


def _by_key(by_partition: list[list[Entries]]) -> list[Entries]:
    return [*map(Entries.concat, zip(*by_partition, strict=True))]
