"""Searches for nearest neighbours approximately, at a bounded cost for each record.

A record looks only among the holders of its rarest tokens. What it finds depends on nothing but its
own tokens and their holders, so the search gives the same in memory and in partitions.
"""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_matrix
from sparse_dot_topn import sp_matmul_topn

from mastering.engine.core.arrays import Ints, Mask, repeated_rows

_HOLDERS_FOR_THREADS = 10_000_000  # for fewer, waiting on a busy core costs more than it saves
_HOLDERS_IN_ALL = 200_000_000
_LEAST_HOLDERS_A_RECORD = 1_000


class SearchTokens(NamedTuple):
    """Holds two matrices, with a row for each record and a column for each token."""

    sought: csr_matrix
    """A record searches by these tokens."""
    offered: csr_matrix
    """A record can be found by these."""

    @classmethod
    def of(cls, vectors: csr_matrix, holders: Ints, budgets: Ints) -> "SearchTokens":
        """Takes some vectors, the number of each token's holders, and each vector's budget."""
        costs, most = holders[vectors.indices], np.repeat(budgets, np.diff(vectors.indptr))
        is_offered = (costs > 1) & (costs <= most)
        offered = _keeping(vectors, is_offered)
        return cls(
            _keeping(offered, _rarest(offered, costs[is_offered], most[is_offered])), offered
        )


def exact_work(holders: Ints) -> int:
    """Counts what a search by all tokens would meet, given the holders of each entry's token."""
    return int(holders[holders > 1].sum())


def budget_for(records: int, work: int) -> int:
    """Tells how many holders each record may meet. The search is exact if that is little work."""
    if work <= _HOLDERS_IN_ALL:
        return _HOLDERS_IN_ALL
    return max(_LEAST_HOLDERS_A_RECORD, _HOLDERS_IN_ALL // records)


def nearest_among(sought: csr_matrix, holders: csr_matrix, own: Ints, k: int) -> tuple[Ints, Ints]:
    """Gives rows of `sought`, each beside one of its `k` nearest columns of `holders`.

    `holders` has a row for each token. `own` is each searching record's own column, if it has one.
    """
    if not (sought.nnz and holders.nnz):
        return np.empty(0, np.int64), np.empty(0, np.int64)
    is_long = np.diff(holders.indptr)[sought.indices].sum() > _HOLDERS_FOR_THREADS
    threads = pa.cpu_count() if is_long else 1
    # One more than k, because a record finds itself.
    found = sp_matmul_topn(sought, holders, k + 1, sort=True, n_threads=threads)
    rows = repeated_rows(np.diff(found.indptr))
    columns = found.indices[: len(rows)].astype(np.int64)
    is_other = own[rows] != columns
    rows, columns = rows[is_other], columns[is_other]
    kept = np.arange(len(rows)) - np.searchsorted(rows, rows) < k
    return rows[kept], columns[kept]


def _rarest(tokens: csr_matrix, costs: Ints, budgets: Ints) -> Mask:
    """Marks each row's cheapest entries, as far as its budget goes. The earlier one wins a tie."""
    sizes = np.diff(tokens.indptr)
    rows, starts = repeated_rows(sizes), np.repeat(tokens.indptr[:-1], sizes)
    width, height = int(sizes.max(initial=1)), int(costs.max(initial=0)) + 1
    # Sorting costs with their places attached is far quicker than `argsort`.
    ordered = np.sort((rows * height + costs) * width + np.arange(len(rows)) - starts)
    places = starts + ordered % width
    spent = np.concatenate([[0], np.cumsum(costs[places])])
    kept = np.empty(len(rows), bool)
    kept[places] = spent[1:] - spent[starts] <= budgets
    return kept


def _keeping(matrix: csr_matrix, kept: Mask) -> csr_matrix:
    """Keeps some entries, in their order, which decides between equally near records."""
    offsets = np.concatenate([[0], np.cumsum(kept)])[matrix.indptr]
    return csr_matrix((matrix.data[kept], matrix.indices[kept], offsets), matrix.shape)
