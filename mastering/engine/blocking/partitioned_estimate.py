"""Estimates a blocking model for records in several partitions, where no sample can be searched.

It sizes the blocks of each clause's keys, and then finds the pairs and counts them. If one clause's
blocks alone pass the budget, it makes no pairs, and their sizes give the bounds.
"""

import time
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from msgspec import structs

from mastering.engine.backends.dataset import Dataset
from mastering.engine.backends.shuffles import by_hash
from mastering.engine.blocking.block_sizes import (
    BLOCKS_LOOKED_AT,
    LargeBlock,
    SizeBand,
    bands_of,
    described,
)
from mastering.engine.blocking.blocker import Blocker, Finds
from mastering.engine.blocking.checking import check_model
from mastering.engine.blocking.empty_clauses import telling_records, why_no_pairs
from mastering.engine.blocking.estimate import (
    LISTED_A_CLAUSE,
    LISTED_BLOCKS,
    LISTED_MATCHES,
    ClauseEstimate,
    Estimate,
    LostMatch,
    lost_matches,
    scoring_costs,
)
from mastering.engine.blocking.grouping import leaders_for
from mastering.engine.blocking.hashed_keys import HashedKeys
from mastering.engine.blocking.key_join import _runs
from mastering.engine.blocking.model import MAX_PAIR_BUDGET, BlockingModel, Clause
from mastering.engine.blocking.stage import Blocked, find_pairs
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.comparing.stage import Indexed
from mastering.engine.core.arrays import Ints, distinct, renumber
from mastering.engine.core.keys import Entries
from mastering.engine.core.pairs import Pairs, pair_keys
from mastering.engine.core.progress import Progress, part_of
from mastering.engine.core.records import Records

_MEMBERS_LOOKED_AT = 2_000


class _Blocks(NamedTuple):
    """Sums up the blocks of one clause's keys."""

    entries: int = 0
    comparisons: int = 0
    bands: Sequence[SizeBand] = ()
    largest: Sequence[tuple[int, Ints]] = ()
    """Each has its size, and the rows of some of its records."""


def estimate_in_partitions(
    records: Indexed, model: BlockingModel, matches: Pairs, progress: Progress
) -> Estimate:
    check_model(model, records.schema)
    leader_of, blocks = leaders_for(model, records.records), []
    for number, clause in enumerate(model.clauses):
        progress("Building blocks", 0.4 * number / len(model.clauses))
        blocks.append(_blocks_of(records, leader_of, clause) if clause.keys else _Blocks())
    started = time.monotonic()
    most = [x.comparisons * _is_by_keys(y) for x, y in zip(blocks, model.clauses, strict=True)]
    is_counted = max(most) <= model.pair_budget
    if is_counted:
        unlimited = structs.replace(model, pair_budget=min(MAX_PAIR_BUDGET, _room(model, most)))
        blocked = find_pairs(records, unlimited, part_of(progress, 0.4, 0.9))
        pairs, *by_clause = blocked.counts(len(most))
        with_groups, *alone = Blocked(blocked.finds.map(_by_one), blocked.leader_of).counts(
            len(most)
        )
        fewest, fewest_alone, grouped = pairs, alone, with_groups - sum(alone)
        to_score = blocked.finds.total(lambda own: len(own.keys))
    else:
        pairs, fewest, by_clause, alone, grouped = sum(most), max(most), most, most, 0
        to_score, fewest_alone = pairs, [max(0, 2 * each - pairs) for each in most]
    seconds = time.monotonic() - started
    clauses = [
        ClauseEstimate(
            clause=str(clause),
            pairs=by_clause[n],
            pairs_interval=(by_clause[n], by_clause[n]),
            only_here=alone[n],
            only_here_interval=(fewest_alone[n], alone[n]),
            comparisons=most[n] or by_clause[n],
            blocks_per_record=round(blocks[n].entries / len(records), 2),
            why_none=_why_none(records.records, clause, blocks[n].comparisons)
            if is_counted and not by_clause[n]
            else "",
        )
        for n, clause in enumerate(model.clauses)
    ]
    progress("Checking the verified matches", 0.9)
    lost = _lost(records.records, model, matches, blocked if is_counted else None)
    largest = _largest(records.records, model, blocks)
    values = records.partitions.total(lambda own: sum(x.filled for x in own.columns.values()))
    more_seconds, size = scoring_costs(records.statistics, values, len(records), to_score)
    return Estimate(
        pairs=pairs,
        pairs_interval=(fewest, pairs),
        comparisons=sum(each.comparisons for each in clauses),
        blocks_per_record=round(sum(each.blocks_per_record for each in clauses), 2),
        clauses=clauses,
        grouped_pairs=grouped,
        pairs_to_score=to_score,
        records=len(records),
        sampled_records=len(records),
        matches=len(matches),
        lost_matches=len(lost),
        lost=lost[:LISTED_MATCHES],
        block_sizes=_added([band for each in blocks for band in each.bands]),
        largest_blocks=sorted(largest, key=lambda block: -block.records)[:LISTED_BLOCKS],
        expected_seconds=round(seconds + more_seconds, 1),
        expected_bytes=size,
    )


def _is_by_keys(clause: Clause) -> bool:
    return tuple(clause.keys) == clause.terms


def _room(model: BlockingModel, by_keys: Sequence[int]) -> int:
    """Gives a budget that the clauses of keys cannot pass together, so that they are counted."""
    return model.pair_budget + sum(by_keys)


def _by_one(finds: Finds) -> Finds:
    """Keeps the pairs that no second clause found."""
    return finds.take(np.flatnonzero(finds.clauses & (finds.clauses - 1) == 0))


def _blocks_of(records: Indexed, leader_of: Dataset[Ints], clause: Clause) -> _Blocks:
    layout, key = records.layout, tuple(clause.keys)
    ends = np.cumsum(layout.source_sizes)
    is_barred = np.array([each.no_pairs_within for each in layout.schema.sources])

    def keyed(rows: Ints, both: tuple[RecordIndex, Ints]) -> Entries:
        hashed = HashedKeys.of_terms(both[0], {*key}, portable=True)
        return hashed.of(key, np.flatnonzero(both[1] == rows)).through(rows)

    def summed(own: Entries) -> _Blocks:
        comparisons = _runs(own, ends, is_barred, chains=clause.chains).counts.sum()
        sizes = np.bincount(codes := renumber(own.keys))
        crowded = np.flatnonzero(sizes > 2)
        crowded = crowded[np.argsort(-sizes[crowded], kind="stable")[:BLOCKS_LOOKED_AT]]
        members = (distinct(own.rows[codes == block]) for block in crowded)
        largest = [(len(x), x[:: len(x) // _MEMBERS_LOOKED_AT + 1].copy()) for x in members]
        return _Blocks(len(codes), int(comparisons), bands_of(sizes), largest)

    both = records.beside(records.partitions.zip(leader_of.partitions))
    entries = by_hash(both.map_with_rows(keyed).partitions, lambda own: own.keys, layout.count)
    found = entries.map(summed).collect()
    largest = sorted((x for each in found for x in each.largest), key=lambda x: (-x[0], x[1][0]))
    return _Blocks(
        sum(each.entries for each in found),
        sum(each.comparisons for each in found),
        [band for each in found for band in each.bands],
        largest[:BLOCKS_LOOKED_AT],
    )


def _added(bands: Sequence[SizeBand]) -> list[SizeBand]:
    def added(smallest: int, largest: int) -> SizeBand:
        own = [each for each in bands if each.smallest == smallest]
        blocks, work = sum(x.blocks for x in own), sum(x.comparisons for x in own)
        return SizeBand(smallest, largest, blocks, work)

    return [added(*each) for each in sorted({(x.smallest, x.largest) for x in bands})]


def _largest(
    records: Dataset[Records], model: BlockingModel, blocks: Sequence[_Blocks]
) -> Iterator[LargeBlock]:
    if not (every := [rows for each in blocks for _, rows in each.largest]):
        return
    few = records.gather(wanted := distinct(np.concatenate(every)))
    for number, (clause, own) in enumerate(zip(model.clauses, blocks, strict=True)):
        members = ((size, np.searchsorted(wanted, rows)) for size, rows in own.largest)
        yield from described(few, members, clause.keys, number, LISTED_A_CLAUSE, are_keys=True)


def _why_none(records: Dataset[Records], clause: Clause, comparisons: int) -> str:
    few = Records.concat(records.partitions.map(partial(telling_records, clause)).collect())
    return why_no_pairs(clause, few, comparisons, is_sampled=False)


def _lost(
    records: Dataset[Records], model: BlockingModel, matches: Pairs, blocked: Blocked | None
) -> list[LostMatch]:
    """Tests the matches' terms among their own records. Only all show who is a neighbour."""
    if not len(rows := matches.rows()):
        return []
    blocker = Blocker(RecordIndex(records.gather(rows)), model)
    if blocked is None:
        return lost_matches(blocker, matches.among(rows))
    leader_of = blocked.leader_of.gather(rows) if blocked.leader_of else rows
    left, right = (leader_of[np.searchsorted(rows, x)] for x in (matches.left, matches.right))
    keys = pair_keys(left, right)
    found = np.bitwise_or.reduce(blocked.finds.map(lambda own: own.clauses_of(keys)).collect())
    missed = matches.take(np.flatnonzero((found == 0) & (left != right))).among(rows)
    few, failed = blocker.records, blocker.failed_terms(missed.left, missed.right)
    return [
        LostMatch(
            few.ref(one),
            few.ref(other),
            [x or [str(y.nearest or y)] for x, y in zip(terms, model.clauses, strict=True)] * may,
        )
        for one, other, terms, may in zip(
            missed.left,
            missed.right,
            failed,
            few.may_pair(missed.left, missed.right).tolist(),
            strict=True,
        )
    ]
