"""Makes TF-IDF vectors, and their products over many pairs at once."""

import numpy as np
from scipy.sparse import csr_matrix

from mastering.engine.core.arrays import Floats, Ints
from mastering.engine.kernels.sparse import overlaps


def with_idf(tokens: csr_matrix, frequencies: Ints, total: int) -> csr_matrix:
    """Gives rare tokens more weight, by how many of `total` texts hold each."""
    idf = np.log((1 + total) / (1 + frequencies)) + 1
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


def dots(matrix: csr_matrix, left: Ints, right: Ints) -> Floats:
    """Gives the product of each row `left` and its row `right`."""
    products: Floats = _overlaps(matrix, left, right)[0]
    return products


def cosines(vectors: csr_matrix, left: Ints, right: Ints) -> Floats:
    """Gives the cosines of rows of unit length, and NaN where either is empty."""
    filled = np.diff(vectors.indptr) > 0
    products = dots(vectors, left, right).clip(max=1)
    products[~(filled[left] & filled[right])] = np.nan
    return products


def containments(vectors: csr_matrix, left: Ints, right: Ints) -> Floats:
    """Tells how much of one unit row's weight is on tokens that the other has too.

    It is taken of whichever row is covered more.
    """
    covered: Floats = _overlaps(vectors, left, right)[1:].max(axis=0)
    return covered.clip(max=1)


def _overlaps(matrix: csr_matrix, left: Ints, right: Ints) -> Floats:
    return overlaps(matrix if matrix.has_sorted_indices else matrix.sorted_indices(), left, right)
