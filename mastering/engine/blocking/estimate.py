"""Estimates what a blocking model would generate, by running its search for some of the records.

Each sampled record is searched against all records, so one sampled pair stands for few others.
A pair that both of its records find counts a half each time; that keeps the estimate unbiased.
"""

import numpy as np
from msgspec import Struct

from mastering.engine.blocking.model import BlockingModel
from mastering.engine.blocking.search import ClauseSearch
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.core.arrays import Ints, distinct
from mastering.engine.core.pairs import directed_keys, split_keys
from mastering.engine.core.progress import Progress, part_of, unwatched

SAMPLED_RECORDS = 2_000
_FEWEST_SAMPLED_RECORDS = 50
_SAMPLED_COMPARISONS = 40_000_000


class ClauseEstimate(Struct, frozen=True):
    clause: str
    pairs: int
    comparisons: int
    blocks_per_record: float


class Estimate(Struct, frozen=True):
    pairs: int
    comparisons: int
    blocks_per_record: float
    clauses: tuple[ClauseEstimate, ...]
    records: int
    sampled_records: int


def estimate_pairs(
    index: RecordIndex,
    model: BlockingModel,
    seed: int,
    progress: Progress = unwatched,
    sample_size: int = SAMPLED_RECORDS,
) -> Estimate:
    model.check(index.records.schema)
    count = len(index.records)
    searches = []
    for done, clause in enumerate(model.clauses):
        progress("Building blocks", 0.4 * done / len(model.clauses))
        searches.append(ClauseSearch(index, clause))
    work = [int(search.comparisons(np.arange(count)).sum()) for search in searches]
    affordable = max(_SAMPLED_COMPARISONS * count // max(sum(work), 1), _FEWEST_SAMPLED_RECORDS)
    size = min(count, sample_size, affordable)
    sample = np.sort(np.random.default_rng(seed).choice(count, size, replace=False))

    found = _search(searches, sample, part_of(progress, 0.4, 0.6))
    returned = _found_in_return(searches, found, part_of(progress, 0.6, 1))

    def scaled(forth: Ints, back: Ints) -> int:
        return round(float(len(forth) - np.isin(forth, back).sum() / 2) * count / size)

    clauses = tuple(
        ClauseEstimate(
            clause=str(clause),
            pairs=scaled(forth, back),
            comparisons=total // 2 if search.is_symmetric else total,
            blocks_per_record=round(search.blocks_per_record, 2),
        )
        for clause, search, total, forth, back in zip(
            model.clauses, searches, work, found, returned, strict=True
        )
    )
    return Estimate(
        pairs=scaled(distinct(np.concatenate(found)), np.concatenate(returned)),
        comparisons=sum(each.comparisons for each in clauses),
        blocks_per_record=round(sum(each.blocks_per_record for each in clauses), 2),
        clauses=clauses,
        records=count,
        sampled_records=size,
    )


def _search(searches: list[ClauseSearch], rows: Ints, progress: Progress) -> list[Ints]:
    """For each clause, its finds as directed keys: the searching record, then its partner."""
    found = []
    for number, search in enumerate(searches):
        batches: list[Ints] = [np.empty(0, np.int64)]
        for left, right, done in search.partners(rows):
            progress("Counting pairs", (number + done) / len(searches))
            batches.append(directed_keys(left, right))
        found.append(np.concatenate(batches))
    return found


def _found_in_return(
    searches: list[ClauseSearch], found: list[Ints], progress: Progress
) -> list[Ints]:
    """For each clause, the finds that the partner makes too, keyed like the original find."""
    one_way = [search for search in searches if not search.is_symmetric]
    partners = [
        split_keys(keys)[1]
        for search, keys in zip(searches, found, strict=True)
        if search in one_way
    ]
    back = iter(_search(one_way, distinct(np.concatenate(partners)), progress) if one_way else [])
    return [
        keys if search.is_symmetric else directed_keys(*reversed(split_keys(next(back))))
        for search, keys in zip(searches, found, strict=True)
    ]
