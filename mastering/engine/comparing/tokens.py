"""Cuts text into tokens, as a sparse matrix with a row per text and a 1 for each token in it."""

from enum import StrEnum

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_matrix

from mastering.engine.core.arrays import Ints

_CODE_POINT_BITS = 21


class Tokenizer(StrEnum):
    WORDS = "words"
    TRIGRAMS = "trigrams"


def words(texts: pa.Array) -> tuple[csr_matrix, pa.Array]:
    """The matrix, and the word in each of its columns."""
    lists = pc.split_pattern_regex(texts, r"[ @]")
    encoded = lists.flatten().dictionary_encode()
    rows = pc.list_parent_indices(lists).to_numpy()
    return _incidence(rows, encoded.indices.to_numpy(), len(texts)), encoded.dictionary


def trigrams(texts: pa.Array) -> csr_matrix:
    """Runs of three characters. A space pads each end, so that short texts have some too."""
    padded = pc.binary_join_element_wise("", texts, "", " ")
    joined = "".join(padded.to_pylist()).encode("utf-32-le")
    points = np.frombuffer(joined, np.uint32).astype(np.int64)
    rows = np.repeat(np.arange(len(texts)), pc.utf8_length(padded).to_numpy())
    grams = (points[:-2] << 2 * _CODE_POINT_BITS) | (points[1:-1] << _CODE_POINT_BITS) | points[2:]
    inside = rows[:-2] == rows[2:]
    columns = pa.array(grams[inside]).dictionary_encode().indices.to_numpy()
    return _incidence(rows[:-2][inside], columns, len(texts))


def _incidence(rows: Ints, columns: Ints, height: int) -> csr_matrix:
    shape = (height, int(columns.max(initial=-1)) + 1)
    matrix = csr_matrix((np.ones(len(rows), np.float32), (rows, columns)), shape=shape)
    matrix.data[:] = 1
    return matrix
