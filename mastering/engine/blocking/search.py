"""Finds the partners that one clause gives to some records.

Keys cut first. Where their blocks are still large, the threshold term with the smallest blocks cuts
them further. Records that share a block are then tested on the terms that blocks do not settle.
"""

import numpy as np
from scipy.sparse import csr_matrix

from mastering.engine.blocking.model import CHAIN_LINKS, CROWD, Clause, KeyTerm, Nearest, TestTerm
from mastering.engine.blocking.nearest import SearchTokens, budget_for, exact_work, nearest_among
from mastering.engine.blocking.terms import Terms
from mastering.engine.core.arrays import Ints, Mask, distinct, narrowed
from mastering.engine.core.blocks import Blocks
from mastering.engine.core.caching import cached_property
from mastering.engine.core.pairs import split_keys
from mastering.engine.kernels.line_up import LineUp

_FEW_COMPARISONS_A_RECORD = 5
_MOST_BLOCKS_A_RECORD = 64


class ClauseSearch:
    def __init__(self, terms: Terms, clause: Clause, searched: Mask) -> None:
        self.clause, self._terms, self._records = clause, terms, terms.index.records
        self._filters = [term for term in clause.terms if not isinstance(term, Nearest)]
        self.blocked_on: list[TestTerm] = []
        self.blocks = Blocks.single(searched)
        self._line_up: LineUp | None = None
        self._cut_by_keys()
        if nearest := clause.nearest:
            vectors = terms.index.vectors(nearest.attribute, nearest.tokenizer)
            vectors = _within_blocks(vectors, self.blocks)
            holders = narrowed(np.bincount(vectors.indices, minlength=vectors.shape[1]))
            budget = budget_for(len(searched), exact_work(holders[vectors.indices]))
            budgets = np.full(len(searched), budget, np.int32)
            self._tokens, offered = SearchTokens.of(vectors, holders, budgets)
            self.blocks_per_record = offered.nnz / len(searched)
        else:
            self._cut_by_a_threshold()
            self.blocks_per_record = len(self.blocks.codes) / len(searched)
            if clause.chains or not self._records.no_pairs_within.any():
                crowd = CROWD if clause.chains else len(searched)
                self._line_up = LineUp(self.blocks.offsets, self.blocks.codes, crowd, CHAIN_LINKS)
                return
            self._tokens = offered = self.blocks.matrix()
        self._targets = [offered[rows].T.tocsr() for rows in self._records.source_rows]

    def _cut_by_keys(self) -> None:
        for term in list(self._filters):
            if isinstance(term, KeyTerm) and self._may_cut_by(term):
                self.blocks &= self._terms.blocks(term)
                self.blocked_on.append(term)
                self._filters.remove(term)

    def _cut_by_a_threshold(self) -> None:
        if self.blocks.comparisons <= _FEW_COMPARISONS_A_RECORD * len(self._records):
            return
        usable = filter(self._may_cut_by, self._filters)
        cuts = ((self.blocks & self._terms.blocks(term), term) for term in usable)
        blocks, term = min(cuts, key=lambda cut: cut[0].comparisons, default=(self.blocks, None))
        if term and blocks.comparisons < self.blocks.comparisons:
            self.blocks = blocks
            self.blocked_on.append(term)

    def _may_cut_by(self, term: TestTerm) -> bool:
        """Tells whether a term may divide the blocks further.

        Records with many values of several attributes would have too many combinations.
        """
        if term.is_null or not self.blocked_on:
            return not term.is_null
        entries = self.blocks.per_record.astype(int) @ self._terms.blocks(term).per_record
        return bool(entries <= _MOST_BLOCKS_A_RECORD * len(self._records))

    @cached_property
    def work(self) -> Ints:
        """Counts the others that each record meets, once for each block that they share."""
        if self._line_up:
            return narrowed(self._line_up.partner_counts(np.arange(len(self._records))))
        tokens, records = self._tokens, self._records
        present = csr_matrix(
            (np.ones(tokens.nnz, np.int64), tokens.indices, tokens.indptr), tokens.shape
        )
        total = np.zeros(len(records), np.int64)
        for source, target in enumerate(self._targets):
            own = records.source_of == source
            met = present @ np.diff(target.indptr) - own * np.diff(tokens.indptr)
            total += np.minimum(met, target.shape[1] - own) * ~(own & records.no_pairs_within)
        return total

    @property
    def comparisons(self) -> int:
        """Counts the comparisons.

        Both records of a pair look for their nearest, and only one tests the other terms.
        """
        return int(self.work.sum()) // (1 if self.clause.nearest else 2)

    def partners(self, rows: Ints, *, later_only: bool = False) -> tuple[Ints, Ints]:
        """Gives some of the records, with a partner beside each. Memory grows with their `work`."""
        if self._line_up:
            left, right = split_keys(distinct(self._line_up.partners(rows, later_only)))
            if self.clause.chains:
                allowed = self._records.may_pair(left, right)
                left, right = left[allowed], right[allowed]
        else:
            rows = rows[self.work[rows] > 0]
            found = [self._partners_in(source, rows) for source in range(len(self._targets))]
            left, right = (np.concatenate(side) for side in zip(*found, strict=True))
            if later_only:
                left, right = left[left < right], right[left < right]
        for term in self._filters:
            passing = self._terms.passes(term, left, right)
            left, right = left[passing], right[passing]
        return left, right

    def _partners_in(self, source: int, rows: Ints) -> tuple[Ints, Ints]:
        records, nearest = self._records, self.clause.nearest
        rows = rows[(records.source_of[rows] != source) | ~records.no_pairs_within[rows]]
        queries, target = self._tokens[rows], self._targets[source]
        start = records.source_rows[source].start
        if nearest:
            query, right = nearest_among(queries, target, rows - start, nearest.k)
            return rows[query], right + start
        found = queries @ target
        left, right = np.repeat(rows, np.diff(found.indptr)), found.indices.astype(np.int64) + start
        return left[left != right], right[left != right]


def _within_blocks(vectors: csr_matrix, blocks: Blocks) -> csr_matrix:
    """Gives each block its own copy of every token, so that products never cross blocks."""
    if len(blocks.sizes) == 1 and len(blocks.codes) == vectors.shape[0]:
        return vectors
    is_shared = blocks.sizes[blocks.codes] > 1
    shared = Blocks.of(blocks.rows[is_shared], blocks.codes[is_shared], vectors.shape[0])
    rows, places, entries = shared.crossed_with(Blocks(vectors.indptr, vectors.indices))
    keys = shared.codes[places].astype(np.int64) * vectors.shape[1] + vectors.indices[entries]
    copies = Blocks.of(rows, keys, vectors.shape[0])
    shape = (vectors.shape[0], len(copies.sizes))
    return csr_matrix((vectors.data[entries], copies.codes, copies.offsets), shape=shape)
