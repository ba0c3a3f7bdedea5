"""Finds the pairs of records in parts. All the pairs of one left record end in the same part.

Records with the same key meet by its hash. The pairs of a block are then made in runs of bounded
size, so a huge block is shared out among the workers. Other terms need all the records at hand.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from mastering.engine.blocking.blocker import Blocker, Finds
from mastering.engine.blocking.checking import check_model
from mastering.engine.blocking.generate import over_budget
from mastering.engine.blocking.hashed_keys import Entries, HashedKeys, WholeKey
from mastering.engine.blocking.model import BlockingModel
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.core.arrays import Ints, Mask, distinct, ranges, slices_by_cost
from mastering.engine.core.errors import InputError
from mastering.engine.core.pairs import Listed, Scored, directed_keys, pair_keys, split_keys
from mastering.engine.core.records import Records
from mastering.engine.core.values import codes_of
from mastering.engine.spread.parts import Letters, Parts, by_lot, by_ranges
from mastering.engine.spread.preparing import Cleaned
from mastering.engine.spread.spread_records import Some

_KEYS_FOR_A_RECORD = 10
"""Making so many pairs takes the memory that comparing one does."""
_RUNS_A_PART = 4


class Runs(NamedTuple):
    """Blocks end to end. The record at each place pairs with `counts` others, from `starts` on."""

    rows: Ints
    starts: Ints
    counts: Ints

    def cut(self, most_pairs: int) -> Iterator["Runs"]:
        """Each has the partners that it needs, and no more pairs than about `most_pairs`."""
        for span in slices_by_cost(self.counts, most_pairs):
            starts, counts = self.starts[span], self.counts[span]
            end = max(span.stop, int((starts + counts).max()))
            yield Runs(self.rows[span.start : end], starts - span.start, counts)

    def pairs(self) -> Ints:
        own, others = ranges(self.starts, self.counts)
        return directed_keys(self.rows[own], self.rows[others])


def find_pairs(cleaned: Cleaned, model: BlockingModel) -> Parts[Finds]:
    check_model(model, cleaned.records.schema)
    keys = [tuple(clause.keys) for clause in model.clauses]
    others = [x for x, key in zip(model.clauses, keys, strict=True) if key != x.terms]
    if others:
        found = _among_all(cleaned, model, f"Blocking by {others[0]} looks beyond equal keys")
    else:
        found = _by_keys(cleaned, model, keys)
    total, *by_clause = counts_of(found, model)
    if total > model.pair_budget:
        raise _over_budget(model, by_clause)
    return found


def counts_of(found: Parts[Finds], model: BlockingModel) -> list[int]:
    """Of all the pairs, and then of each clause's."""
    counts = found.map(lambda x: [len(x.keys), *x.counts(len(model.clauses))]).collect()
    totals: list[int] = np.sum(counts, axis=0).tolist()
    return totals


def listed(scored: Parts[Scored], found: Parts[Finds]) -> Parts[Listed]:
    """The scored pairs in order, with the clauses that found them."""
    count = found.count

    def letters(own: Scored) -> Letters[Scored]:
        return ((place, own.take(at)) for place, at in by_lot(own.pairs.left, count))

    def with_clauses(own: Scored, finds: Finds) -> Listed:
        return Listed(own.pairs.keys, finds.clauses_of(own.pairs.keys).astype(np.int32), own.scores)

    together = scored.map(letters).delivered(count).map(Scored.joined)
    whole = together.join(by_left_record(found, count), with_clauses)
    return by_ranges(whole, lambda own: own.keys).map(Listed.joined)


def _by_keys(cleaned: Cleaned, model: BlockingModel, keys: list[WholeKey]) -> Parts[Finds]:
    records = cleaned.records
    count, ends = records.homes.count, np.cumsum(cleaned.census.source_sizes)
    is_barred = np.array([each.no_pairs_within for each in records.schema.sources])

    def entries(some: Some) -> Letters[list[Entries]]:
        hashed = HashedKeys.of_texts(RecordIndex(some.records), {x for key in keys for x in key})
        letters = [[Entries.joined([])] * len(keys) for _ in range(count)]
        for number, (rows, hashes) in enumerate(map(hashed.of, keys)):
            for place, at in by_lot(hashes, count):
                letters[place][number] = Entries(some.rows[rows[at]], hashes[at])
        return enumerate(letters)

    def blocks(letters: list[list[Entries]]) -> list[Runs]:
        return [_runs(Entries.joined(each), ends, is_barred) for each in zip(*letters, strict=True)]

    runs = records.parts.map(entries).delivered(count).map(blocks).kept()
    sizes = np.sum(runs.map(lambda own: [x.counts.sum() for x in own]).collect(), axis=0)
    if sizes.max() > model.pair_budget:
        raise _over_budget(model, sizes.tolist())
    makers = records.parts_for(int(sizes.sum()) // _KEYS_FOR_A_RECORD)
    most_pairs = int(sizes.sum()) // (_RUNS_A_PART * makers) + 1

    def shared_out(place: int, own: list[Runs]) -> Letters[tuple[int, Runs]]:
        cuts = ((number, cut) for number, each in enumerate(own) for cut in each.cut(most_pairs))
        return ((turn % makers, each) for turn, each in enumerate(cuts, place))

    def made(cuts: list[tuple[int, Runs]]) -> Finds:
        return Finds.merged([Finds.by_clause(number, cut.pairs()) for number, cut in cuts])

    # Clauses find the same pairs. They are counted once before the parts for comparing are sized.
    found = runs.numbered(shared_out).delivered(makers).map(made)
    found = by_left_record(found, makers)
    return by_left_record(found, records.parts_for(found.total(lambda each: len(each.keys))))


def _runs(entries: Entries, source_ends: Ints, is_barred: Mask) -> Runs:
    """A record pairs with the later ones of its block, or only with those of later sources."""
    codes = codes_of(pa.array(entries.keys))
    is_shared = np.bincount(codes)[codes] > 1
    keys = distinct(directed_keys(codes[is_shared], entries.rows[is_shared]))
    blocks, rows = split_keys(keys)
    sources = np.searchsorted(source_ends, rows, "right")
    starts = np.searchsorted(
        keys, directed_keys(blocks, np.where(is_barred[sources], source_ends[sources], rows + 1))
    )
    return Runs(rows, starts, np.searchsorted(blocks, blocks, "right") - starts)


def _among_all(cleaned: Cleaned, model: BlockingModel, cause: str) -> Parts[Finds]:
    """Each task searches from a share of the records."""
    records = cleaned.records
    tasks = records.workers.for_the_whole(records.whole_memory, cause)

    def search(place: int, everyone: Records) -> Finds:
        blocker, parts, count = Blocker(RecordIndex(everyone), model), [], 0
        seekers = np.arange(place, len(everyone), tasks)
        for finds, _ in blocker.finds_from(seekers, range(len(model.clauses))):
            parts.append(Finds(pair_keys(*split_keys(finds.keys)), finds.clauses))
            count += len(finds.keys)
            if count > 2 * model.pair_budget:  # each of its two records may find a pair
                raise _over_budget(model, Finds.merged(parts).counts(len(model.clauses)))
        return Finds.merged(parts)

    return by_left_record(records.copies(tasks).numbered(search), tasks)


def by_left_record(found: Parts[Finds], count: int) -> Parts[Finds]:
    def letters(finds: Finds) -> Letters[Finds]:
        places = by_lot(split_keys(finds.keys)[0], count)
        return ((place, Finds(finds.keys[at], finds.clauses[at])) for place, at in places)

    return found.map(letters).delivered(count).map(Finds.merged).kept()


def _over_budget(model: BlockingModel, by_clause: list[int]) -> InputError:
    start = over_budget(model, int(np.argmax(by_clause)))
    return InputError(f"{start} Narrow the clause, or raise the budget.")
