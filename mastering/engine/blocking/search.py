"""Finds the partners that one clause gives to some records. Estimates and pair runs both use it.

Key terms cut first: they put each record in one block. A text term then compares only records
that share a block and a token, and any further text terms filter what it finds.
"""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_matrix
from sparse_dot_topn import sp_matmul_topn

from mastering.engine.blocking.model import Clause, Cosine, Equal, Nearest, Prefix
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.comparing.vectors import cosines
from mastering.engine.core.arrays import Ints, Mask, slices_by_cost
from mastering.engine.core.pairs import directed_keys
from mastering.engine.core.values import first

_BATCH_COMPARISONS = 10_000_000
_NEAREST_WORK_PER_RECORD = 4_000
_NEAREST_WORK_AT_LEAST = 200_000_000
# Sums of 32-bit floats fall just short of 1 for equal texts.
_ROUNDING = 1e-5


class ClauseSearch:
    def __init__(self, index: RecordIndex, clause: Clause) -> None:
        self._records = index.records
        self._nearest = next((term for term in clause.terms if isinstance(term, Nearest)), None)
        thresholds = [term for term in clause.terms if isinstance(term, Cosine)]
        lead = self._nearest or (thresholds.pop(0) if thresholds else None)
        self._floor = lead.threshold - _ROUNDING if isinstance(lead, Cosine) else 0
        self._filters = [
            (index.vectors(term.attribute, term.tokenizer), term.threshold - _ROUNDING)
            for term in thresholds
        ]
        if lead:
            tokens = index.vectors(lead.attribute, lead.tokenizer)
        else:
            tokens = csr_matrix(np.ones((len(self._records), 1), np.float32))
        keys = [term for term in clause.terms if isinstance(term, Equal | Prefix)]
        self._tokens = _within_blocks(tokens, _blocks(index, keys)) if keys else tokens
        if self._nearest:
            self._tokens = _without_commonest(self._tokens)
        self._targets = [self._tokens[rows].T.tocsr() for rows in self._records.source_rows]

    @property
    def is_symmetric(self) -> bool:
        """Whether a record is always a partner of its own partners."""
        return self._nearest is None

    @property
    def blocks_per_record(self) -> float:
        return float(self._tokens.nnz / len(self._records))

    def comparisons(self, rows: Ints) -> Ints:
        """For each record, the others that it meets: one per shared token, and none twice over."""
        tokens = self._tokens[rows].sign().astype(np.int64)
        total = np.zeros(len(rows), np.int64)
        for source, target in enumerate(self._targets):
            own = self._records.source_of[rows] == source
            met = tokens @ np.diff(target.indptr) - own * np.diff(tokens.indptr)
            total += np.minimum(met, target.shape[1] - own) * self._searches(rows, source)
        return total

    def partners(self, rows: Ints) -> Iterator[tuple[Ints, Ints, float]]:
        """Batches of records, a partner beside each, and the share of the search that is done."""
        for batch in slices_by_cost(self.comparisons(rows) + 1, _BATCH_COMPARISONS):
            for source in range(len(self._targets)):
                asking = rows[batch][self._searches(rows[batch], source)]
                left, right = self._partners_in(source, asking)
                for vectors, threshold in self._filters:
                    passing = cosines(vectors, left, right) >= threshold
                    left, right = left[passing], right[passing]
                yield left, right, batch.stop / len(rows)

    def _searches(self, rows: Ints, source: int) -> Mask:
        barred: Mask = self._records.no_pairs_within[rows] & (
            self._records.source_of[rows] == source
        )
        return ~barred

    def _partners_in(self, source: int, rows: Ints) -> tuple[Ints, Ints]:
        queries, target = self._tokens[rows], self._targets[source]
        if self._nearest and queries.nnz and target.nnz:
            # One more than k, because a record finds itself.
            found = sp_matmul_topn(queries, target, self._nearest.k + 1, sort=True, n_threads=-1)
        else:
            found = queries @ target
        query = np.repeat(np.arange(len(rows)), np.diff(found.indptr))
        right = found.indices + self._records.source_rows[source].start
        kept = (rows[query] != right) & (found.data >= self._floor)
        query, right = query[kept], right[kept]
        if self._nearest:
            kept = np.arange(len(query)) - np.searchsorted(query, query) < self._nearest.k
            query, right = query[kept], right[kept]
        return rows[query], right


def _blocks(index: RecordIndex, keys: list[Equal | Prefix]) -> Ints:
    """A number shared by the records that agree on every key, or -1 where a value is missing."""
    blocks: Ints = np.zeros(len(index.records), np.int64)
    for term in keys:
        values = first(index.records.values[term.attribute])
        if isinstance(term, Prefix):
            values = pc.utf8_slice_codeunits(values, 0, term.length)
        codes = values.dictionary_encode().indices.fill_null(-1).to_numpy()
        blocks = np.where((blocks < 0) | (codes < 0), -1, _dense(directed_keys(blocks, codes)))
    return blocks


def _within_blocks(tokens: csr_matrix, blocks: Ints) -> csr_matrix:
    """Give each block its own copy of every token, so that products never cross blocks."""
    entries = tokens.tocoo()
    kept = blocks[entries.row] >= 0
    rows = entries.row[kept]
    columns = _dense(directed_keys(blocks[rows], entries.col[kept]))
    shape = (len(blocks), int(columns.max(initial=0)) + 1)
    return csr_matrix((entries.data[kept], (rows, columns)), shape=shape)


def _without_commonest(tokens: csr_matrix) -> csr_matrix:
    """Leave out the commonest tokens until the work is linear in the number of records."""
    frequency = np.bincount(tokens.indices, minlength=tokens.shape[1])
    order = np.argsort(frequency, kind="stable")
    budget = max(_NEAREST_WORK_PER_RECORD * tokens.shape[0], _NEAREST_WORK_AT_LEAST)
    return tokens[:, np.sort(order[np.cumsum(frequency[order] ** 2) <= budget])]


def _dense(keys: Ints) -> Ints:
    numbers: Ints = pa.array(keys).dictionary_encode().indices.to_numpy()
    return numbers
