"""Estimates what a blocking model would generate, and what it would cost and lose."""

import time
from typing import Literal

import numpy as np
from msgspec import Struct

from mastering.engine.blocking.block_sizes import LargeBlock, SizeBand, largest_blocks, size_bands
from mastering.engine.blocking.blocker import Blocker
from mastering.engine.blocking.counting import LIMITS, count_pairs
from mastering.engine.blocking.empty_clauses import why_no_pairs
from mastering.engine.blocking.model import BlockingModel
from mastering.engine.blocking.sampling import Limits
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.progress import Progress, part_of, unwatched
from mastering.engine.core.records import RecordRef
from mastering.engine.core.statistics import Statistics
from mastering.engine.plan import Plan

LISTED_A_CLAUSE = 4
LISTED_BLOCKS = 8
LISTED_MATCHES = 100
# Measured on two cores: searching, and then scoring and storing.
_SECONDS_A_COMPARISON = 1.0e-7
_SECONDS_A_VALUE = 3.0e-6
_SECONDS_A_PAIR_OF_VALUES = 2.0e-6
_BYTES_A_PAIR = 25
_BYTES_A_PAIR_OF_VALUES = 5
# What is left of the costs of values where no tokens are compared.
_LEAN_TIME, _LEAN_BYTES = 0.15, 0.3

Interval = tuple[int, int]
"""Holds the true count 95 times in 100."""


class ClauseEstimate(Struct, frozen=True):
    clause: str
    pairs: int
    pairs_interval: Interval
    only_here: int
    """No other clause finds this many of its pairs."""
    only_here_interval: Interval
    comparisons: int
    blocks_per_record: float
    why_none: str = ""
    """Says why it finds no pairs, if it finds none."""


class LostMatch(Struct, frozen=True):
    left: RecordRef
    right: RecordRef
    failed_terms: list[list[str]]
    """Lists the terms that fail in each clause.

    It is empty if a source's exclusion loses the pair.
    """


class Estimate(Struct, frozen=True):
    """Comparisons and blocks are always counted exactly."""

    pairs: int
    pairs_interval: Interval
    comparisons: int
    blocks_per_record: float
    clauses: list[ClauseEstimate]
    grouped_pairs: int
    """This many pairs lie within groups of identical records, and `pairs` includes them."""
    pairs_to_score: int
    records: int
    sampled_records: int
    matches: int
    lost_matches: int
    lost: list[LostMatch]
    """These are the first few of the lost matches."""
    block_sizes: list[SizeBand]
    largest_blocks: list[LargeBlock]
    expected_seconds: float
    expected_bytes: int
    format: Literal[1] = 1


def estimate_pairs(
    index: RecordIndex,
    model: BlockingModel,
    matches: Pairs,
    seed: int,
    progress: Progress = unwatched,
    limits: Limits = LIMITS,
) -> Estimate:
    started = time.monotonic()
    blocker = Blocker(index, model, part_of(progress, 0, 0.5))
    building = time.monotonic() - started
    totals = count_pairs(blocker, seed, part_of(progress, 0.5, 0.9), limits)
    progress("Checking the verified matches", 0.9)
    lost = lost_matches(blocker, matches)

    sizes, count = blocker.group_sizes, len(model.clauses)
    grouped = int(sizes @ (sizes - 1)) // 2
    totals.values[:2] += grouped, (sizes == 0).sum()
    figures = np.rint(totals.values).astype(int).tolist()
    lows = np.floor(totals.values - totals.margins + 1e-3).clip(min=0).astype(int).tolist()
    highs = np.ceil(totals.values + totals.margins - 1e-3).astype(int).tolist()
    intervals = list(zip(lows, highs, strict=True))
    is_sampled = totals.sampled < len(sizes)
    clauses = [
        ClauseEstimate(
            clause=str(search.clause),
            pairs=figures[2 + number],
            pairs_interval=intervals[2 + number],
            only_here=figures[2 + count + number],
            only_here_interval=intervals[2 + count + number],
            comparisons=search.comparisons,
            blocks_per_record=round(search.blocks_per_record, 2),
            why_none=""
            if figures[2 + number]
            else why_no_pairs(
                search.clause, index.records, search.comparisons, is_sampled=is_sampled
            ),
        )
        for number, search in enumerate(blocker.searches)
    ]
    blocks = [
        each for number in range(count) for each in largest_blocks(blocker, number, LISTED_A_CLAUSE)
    ]
    values = sum(column.filled for column in index.columns.values())
    seconds, size = scoring_costs(index.statistics, values, len(sizes), figures[1])
    seconds += building + _SECONDS_A_COMPARISON * int(blocker.effort(range(count)).sum())
    return Estimate(
        pairs=figures[0],
        pairs_interval=intervals[0],
        comparisons=sum(each.comparisons for each in clauses),
        blocks_per_record=round(sum(each.blocks_per_record for each in clauses), 2),
        clauses=clauses,
        grouped_pairs=grouped,
        pairs_to_score=figures[1],
        records=len(sizes),
        sampled_records=totals.sampled,
        matches=len(matches),
        lost_matches=len(lost),
        lost=lost[:LISTED_MATCHES],
        block_sizes=size_bands(blocker),
        largest_blocks=sorted(blocks, key=lambda block: -block.records)[:LISTED_BLOCKS],
        expected_seconds=round(seconds, 1),
        expected_bytes=size,
    )


def scoring_costs(
    statistics: Statistics, values: int, records: int, pairs: int
) -> tuple[float, int]:
    """Gives the seconds and the bytes that scoring and storing some pairs will take."""
    pace, size = (1.0, 1.0) if Plan.of(statistics).compares_tokens else (_LEAN_TIME, _LEAN_BYTES)
    pairs_of_values = pairs * values / records
    seconds = pace * (_SECONDS_A_VALUE * values + _SECONDS_A_PAIR_OF_VALUES * pairs_of_values)
    return seconds, round(_BYTES_A_PAIR * pairs + size * _BYTES_A_PAIR_OF_VALUES * pairs_of_values)


def lost_matches(blocker: Blocker, matches: Pairs) -> list[LostMatch]:
    records = blocker.records
    allowed = records.may_pair(matches.left, matches.right)
    failed = blocker.failed_terms(matches.left, matches.right)
    return [
        LostMatch(records.ref(left), records.ref(right), terms if may_pair else [])
        for left, right, may_pair, terms in zip(
            matches.left, matches.right, allowed, failed, strict=True
        )
        if all(terms) or not may_pair
    ]
