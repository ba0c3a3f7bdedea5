"""Finds the pairs that share a key, for records in several partitions.

Records meet by the hashes of their keys. The pairs of a block are then made in runs of bounded
size, so a huge block is shared out among the workers. In memory `Blocker` finds the same pairs
with no hashing and no shuffle, in about half the time.
"""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from mastering.engine.backends.dataset import Dataset
from mastering.engine.backends.partitions import Addressed, Partitions
from mastering.engine.backends.shuffles import hash_partitions
from mastering.engine.blocking.blocker import Finds
from mastering.engine.blocking.generate import OverBudgetError
from mastering.engine.blocking.hashed_keys import HashedKeys
from mastering.engine.blocking.model import CHAIN_LINKS, CROWD, BlockingModel
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.core.arrays import (
    Ints,
    Mask,
    by_place,
    distinct,
    ranges,
    renumber,
    slices_by_cost,
)
from mastering.engine.core.errors import InputError
from mastering.engine.core.keys import Entries
from mastering.engine.core.pairs import directed_keys, split_keys

_KEYS_FOR_A_RECORD = 10
"""Making this many pairs takes the memory that comparing one does."""
_RUNS_A_PARTITION = 4


class Runs(NamedTuple):
    """Holds blocks end to end.

    The record at each place pairs with `counts` others, from `starts` on.
    """

    rows: Ints
    starts: Ints
    counts: Ints

    def cut(self, most_pairs: int) -> Iterator["Runs"]:
        """Cuts the runs into pieces of about `most_pairs`, each with the partners that it needs."""
        for span in slices_by_cost(self.counts, most_pairs):
            starts, counts = self.starts[span], self.counts[span]
            end = max(span.stop, int((starts + counts).max()))
            yield Runs(self.rows[span.start : end], starts - span.start, counts)

    def pairs(self) -> Ints:
        own, others = ranges(self.starts, self.counts)
        return directed_keys(self.rows[own], self.rows[others])


def join_on_keys(
    records: Dataset[RecordIndex], leader_of: Dataset[Ints], model: BlockingModel
) -> Partitions[Finds]:
    """Pairs the leaders of groups, by the clauses of keys. A pair may be in several partitions."""
    layout = records.layout
    keys = {n: tuple(clause.keys) for n, clause in enumerate(model.clauses) if not clause.nearest}
    count, ends = layout.count, np.cumsum(layout.source_sizes)
    is_barred = np.array([each.no_pairs_within for each in layout.schema.sources])

    def by_key(rows: Ints, both: tuple[RecordIndex, Ints]) -> Addressed[list[Entries]]:
        hashed = HashedKeys.of_terms(both[0], {*chain(*keys.values())}, portable=True)
        leaders = None if (both[1] == rows).all() else np.flatnonzero(both[1] == rows)
        pieces = [[Entries.concat([])] * len(model.clauses) for _ in range(count)]
        for number, key in keys.items():
            entries = hashed.of(key, leaders).through(rows)
            for to, at in by_place(hash_partitions(entries.keys, count)):
                pieces[to][number] = entries.take(at)
        return enumerate(pieces)

    def blocks(pieces: list[list[Entries]]) -> list[Runs]:
        return [
            _runs(Entries.concat(each), ends, is_barred, chains=clause.chains)
            for clause, *each in zip(model.clauses, *pieces, strict=True)
        ]

    keyed = records.beside(records.partitions.zip(leader_of.partitions)).map_with_rows(by_key)
    runs = keyed.partitions.shuffle(count).map(blocks).persist()
    sizes = np.sum(runs.map(lambda own: [x.counts.sum() for x in own]).collect(), axis=0)
    if sizes.max() > model.pair_budget:
        raise past_budget(model, sizes.tolist())
    makers = records.partitions_for(int(sizes.sum()) // _KEYS_FOR_A_RECORD)
    most_pairs = int(sizes.sum()) // (_RUNS_A_PARTITION * makers) + 1

    def dealt(sender: int, own: list[Runs]) -> Addressed[tuple[int, Runs]]:
        cuts = ((number, cut) for number, each in enumerate(own) for cut in each.cut(most_pairs))
        return ((turn % makers, each) for turn, each in enumerate(cuts, sender))

    def made(cuts: list[tuple[int, Runs]]) -> Finds:
        return Finds.concat([Finds.by_clause(n, np.sort(x.pairs())) for n, x in cuts])

    return runs.map_indexed(dealt).shuffle(makers).map(made)


def _runs(entries: Entries, source_ends: Ints, is_barred: Mask, *, chains: bool) -> Runs:
    """Lays out who pairs with whom.

    A record pairs with the later ones of its block, or only with those of later sources.
    """
    codes = renumber(entries.keys)
    is_shared = np.bincount(codes)[codes] > 1
    keys = distinct(directed_keys(codes[is_shared], entries.rows[is_shared]))
    blocks, rows = split_keys(keys)
    sources = np.searchsorted(source_ends, rows, "right")
    starts = np.searchsorted(
        keys, directed_keys(blocks, np.where(is_barred[sources], source_ends[sources], rows + 1))
    )
    ends = np.searchsorted(blocks, blocks, "right")
    if chains:
        at = np.flatnonzero(np.bincount(blocks)[blocks] > CROWD)
        ends[at] = np.minimum(ends[at], at + CHAIN_LINKS + 1)
    return Runs(rows, starts, (ends - starts).clip(min=0))


def past_budget(model: BlockingModel, by_clause: list[int]) -> InputError:
    return OverBudgetError(model, int(np.argmax(by_clause)), "Narrow the clause")
