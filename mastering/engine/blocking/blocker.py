"""Applies a blocking model to one set of records. Estimates and pair runs both go through it."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from mastering.engine.backends.dataset import in_memory
from mastering.engine.blocking.checking import check_model
from mastering.engine.blocking.grouping import leaders_for
from mastering.engine.blocking.model import BlockingModel, Nearest
from mastering.engine.blocking.search import ClauseSearch
from mastering.engine.blocking.terms import Terms
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.core.arrays import Ints, distinct, slices_by_cost
from mastering.engine.core.pairs import directed_keys, pair_keys, split_keys
from mastering.engine.core.progress import Progress, part_of, unwatched
from mastering.engine.core.threads import in_threads
from mastering.engine.kernels.pair_keys import places_among

_BATCH_COMPARISONS = 1_500_000
# A nearest search keeps only its best, so it can take larger steps in the same memory.
_NEAREST_DISCOUNT = 20


class Finds(NamedTuple):
    """Holds sorted, distinct keys of pairs, each with a bit for every clause that found it."""

    keys: Ints
    clauses: Ints

    @classmethod
    def concat(cls, parts: Sequence["Finds"]) -> "Finds":
        keys = np.concatenate([np.empty(0, np.int64), *(part.keys for part in parts)])
        clauses = np.concatenate([np.empty(0, np.int32), *(part.clauses for part in parts)])
        order = np.argsort(keys, kind="stable")  # it is quick on sorted runs
        starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
        return cls(keys[order[starts]], np.bitwise_or.reduceat(clauses[order], starts))

    @classmethod
    def by_clause(cls, number: int, keys: Ints) -> "Finds":
        return cls(keys, np.full(len(keys), 1 << number, np.int32))

    def take(self, positions: Ints) -> "Finds":
        return Finds(self.keys[positions], self.clauses[positions])

    def counts(self, clauses: int) -> list[int]:
        """Counts the pairs that each clause found."""
        return [int(np.count_nonzero(self.clauses & 1 << number)) for number in range(clauses)]

    def clauses_of(self, keys: Ints) -> Ints:
        """Gives the clauses that found each pair, or 0 for a pair that is not here."""
        return np.append(self.clauses, np.int32(0)).take(places_among(self.keys, keys))


class Blocker:
    def __init__(
        self,
        index: RecordIndex,
        model: BlockingModel,
        progress: Progress = unwatched,
        leader_of: Ints | None = None,
    ) -> None:
        """Groups identical records by itself, unless it is given their leaders."""
        check_model(model, index.records.schema)
        self.model, self.records, self.terms = model, index.records, Terms(index)
        if leader_of is None:
            leader_of = leaders_for(model, in_memory(self.records)).partitions.only()
        self.leader_of = leader_of
        self.group_sizes = np.bincount(leader_of, minlength=len(leader_of))
        """The size is 0 for a record that its group's leader stands for."""
        self.searches: list[ClauseSearch] = []
        progress("Building blocks", 0)
        search_of = partial(ClauseSearch, self.terms, searched=self.group_sizes > 0)
        for search in in_threads(search_of, model.clauses):
            self.searches.append(search)
            progress("Building blocks", len(self.searches) / len(model.clauses))
        self.one_way = [n for n, clause in enumerate(model.clauses) if clause.nearest]
        self.two_way = [n for n, clause in enumerate(model.clauses) if not clause.nearest]

    def effort(self, clauses: Sequence[int]) -> Ints:
        """Estimates what searching from each record costs, in comparisons."""
        total = np.ones(len(self.records), np.int64)
        works = in_threads(lambda number: self.searches[number].work, clauses)
        for number, work in zip(clauses, works, strict=True):
            total += work // _NEAREST_DISCOUNT if number in self.one_way else work
        return total

    def finds_from(self, rows: Ints, clauses: Sequence[int]) -> Iterator[tuple[Finds, float]]:
        """Yields batches, and the share that is done. The searching record is on a pair's left."""
        for batch in slices_by_cost(self.effort(clauses)[rows], _BATCH_COMPARISONS):
            found = ((n, self.searches[n].partners(rows[batch])) for n in clauses)
            parts = [Finds.by_clause(n, directed_keys(*pairs)) for n, pairs in found]
            yield Finds.concat(parts), batch.stop / len(rows)

    def pairs_from(
        self, rows: Ints, clauses: Sequence[int], progress: Progress = unwatched
    ) -> Finds:
        """Gives the pairs that some clauses find by searching from some records."""
        parts = []
        for finds, done in self.finds_from(rows, clauses):
            progress("Finding pairs", done)
            parts.append(Finds(pair_keys(*split_keys(finds.keys)), finds.clauses))
        return Finds.concat(parts)

    def all_pairs(
        self, progress: Progress = unwatched, task: int = 0, tasks: int = 1
    ) -> Iterator[Finds]:
        """Yields each pair once, in order, a bounded batch at a time.

        Tasks may share the search out.
        """
        everyone = np.arange(len(self.records))
        share, is_own = len(self.one_way) / len(self.searches), everyone % tasks == task
        # Either record may find a neighbour, so all those pairs must be known before any is given.
        neighbours = self.pairs_from(everyone[is_own], self.one_way, part_of(progress, 0, share))

        def finds_in(batch: slice) -> Finds:
            edges = directed_keys(np.array([batch.start, batch.stop]), np.zeros(2, int))
            theirs = slice(*np.searchsorted(neighbours.keys, edges))
            parts = [Finds(neighbours.keys[theirs], neighbours.clauses[theirs])]
            seekers = everyone[batch][is_own[batch]]
            return Finds.concat([*parts, *(self._later_partners(seekers, n) for n in self.two_way)])

        batches = [*slices_by_cost(self.effort(self.two_way) * is_own, _BATCH_COMPARISONS)]
        for batch, finds in zip(batches, in_threads(finds_in, batches), strict=True):
            progress("Finding pairs", share + (1 - share) * batch.start / len(everyone))
            yield finds

    def _later_partners(self, rows: Ints, clause: int) -> Finds:
        found = self.searches[clause].partners(rows, later_only=True)
        return Finds.by_clause(clause, distinct(directed_keys(*found)))

    def failed_terms(self, left: Ints, right: Ints) -> list[list[list[str]]]:
        """Lists, for each pair and clause, the terms that keep the clause from finding the pair."""
        left, right = self.leader_of[left], self.leader_of[right]
        neighbours = self.pairs_from(np.unique([left, right]), self.one_way)
        found_by = neighbours.clauses_of(pair_keys(left, right))
        failed: list[list[list[str]]] = [[[] for _ in self.searches] for _ in left]
        for number, clause in enumerate(self.model.clauses):
            for term in clause.terms:
                if not isinstance(term, Nearest):
                    for at in np.flatnonzero(
                        ~self.terms.passes(term, left, right) & (left != right)
                    ):
                        failed[at][number].append(str(term))
            if clause.nearest:
                for at in np.flatnonzero((found_by & (1 << number) == 0) & (left != right)):
                    failed[at][number] = failed[at][number] or [str(clause.nearest)]
        return failed
