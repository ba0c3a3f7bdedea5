"""Makes TF-IDF vectors, and their products over many pairs at once."""

import numpy as np
from scipy.sparse import csr_matrix

from mastering.engine.core.arrays import Floats, Ints, slices_by_cost

_BATCH_TOKENS = 2_000_000


def with_idf(tokens: csr_matrix, repeats: Ints | None = None) -> csr_matrix:
    """Gives rare tokens more weight. `repeats` says how many records each row stands for."""
    if repeats is None:
        repeats = np.ones(tokens.shape[0], int)
    per_entry = np.repeat(repeats, np.diff(tokens.indptr))
    frequency = np.bincount(tokens.indices, per_entry, tokens.shape[1])
    idf = np.log((1 + repeats.sum()) / (1 + frequency)) + 1
    weighted = tokens.sorted_indices()
    weighted.data *= idf.astype(np.float32)[weighted.indices]
    return weighted


def unit_length(vectors: csr_matrix) -> csr_matrix:
    scaled = vectors.copy()
    lengths = np.sqrt(row_sums(vectors.power(2)))
    scaled.data /= np.repeat(lengths, np.diff(vectors.indptr))
    return scaled


def row_sums(matrix: csr_matrix) -> Floats:
    sums: Floats = matrix @ np.ones(matrix.shape[1], np.float32)
    return sums


def dots(first: csr_matrix, left: Ints, second: csr_matrix, right: Ints) -> Floats:
    """Gives the product of each row `left` of one matrix and row `right` of the other."""
    products = np.empty(len(left), np.float32)
    sizes = np.diff(first.indptr)[left] + np.diff(second.indptr)[right] + 1
    for batch in slices_by_cost(sizes, _BATCH_TOKENS):
        products[batch] = row_sums(first[left[batch]].multiply(second[right[batch]]))
    return products


def cosines(vectors: csr_matrix, left: Ints, right: Ints) -> Floats:
    """Gives the cosines of rows of unit length, and NaN where either is empty."""
    filled = np.diff(vectors.indptr) > 0
    both = filled[left] & filled[right]
    result = np.full(len(left), np.nan, np.float32)
    result[both] = dots(vectors, left[both], vectors, right[both]).clip(max=1)
    return result


def containments(vectors: csr_matrix, left: Ints, right: Ints) -> Floats:
    """Tells how much of one unit row's weight is on tokens that the other has too.

    It is taken of whichever row is covered more.
    """
    covered = np.empty(len(left), np.float32)
    sizes = np.diff(vectors.indptr)
    for batch in slices_by_cost(sizes[left] + sizes[right] + 1, _BATCH_TOKENS):
        one, other = vectors[left[batch]], vectors[right[batch]]
        both = one.multiply(other).sign()
        shares = (row_sums(each.power(2).multiply(both)) for each in (one, other))
        covered[batch] = np.maximum(*shares)
    return covered.clip(max=1)
