"""Cuts text into tokens, as a sparse matrix with a row per text and a 1 for each token in it."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import Stemmer
from scipy.sparse import csr_matrix

from mastering.engine.core.arrays import Ints
from mastering.engine.core.schema import Tokenizer
from mastering.engine.core.values import dictionary_encode

_RUN_FACTOR = 0x1E3779B97F4A7C15
"""This large odd number hashes a run of characters."""

# One match takes linear time, but finding all those of a pattern like a*b|a takes its square.
_CHARACTERS_FOR_A_PATTERN = 2_000


class Tokens(NamedTuple):
    matrix: csr_matrix
    vocabulary: pa.Array
    """Each column of the matrix has its token here."""


def tokenize(texts: pa.Array, tokenizer: Tokenizer, pattern: str = "") -> Tokens:
    """Cuts texts into tokens. The regex tokenizer cuts wherever `pattern` matches."""
    match tokenizer:
        case Tokenizer.WORDS:
            return words(texts)
        case Tokenizer.STEMS:
            return _stems(texts)
        case Tokenizer.BIGRAMS:
            return _character_runs(texts, 2)
        case Tokenizer.TRIGRAMS:
            return _character_runs(texts, 3)
        case Tokenizer.SIXGRAMS:
            return _character_runs(texts, 6)
        case Tokenizer.BIWORDS:
            return _biwords(texts)
        case Tokenizer.REGEX:
            # Arrow's regex split never ends on a pattern that matches no characters.
            starts = pc.utf8_slice_codeunits(texts, 0, _CHARACTERS_FOR_A_PATTERN)
            marked = pc.replace_substring_regex(starts, f"(?i){pattern}", "\n")
            return _encoded(*_pieces(pc.split_pattern(marked, "\n")), len(texts))


def words(texts: pa.Array) -> Tokens:
    return _encoded(*_words(texts), len(texts))


def trigrams(texts: pa.Array) -> Tokens:
    return _character_runs(texts, 3)


def _words(texts: pa.Array) -> tuple[Ints, pa.Array]:
    return _pieces(pc.split_pattern(pc.replace_substring(texts, "@", " "), " "))


def _pieces(lists: pa.ListArray) -> tuple[Ints, pa.Array]:
    is_filled = pc.not_equal(lists.flatten(), "")
    rows = pc.list_parent_indices(lists).filter(is_filled).to_numpy()
    return rows, lists.flatten().filter(is_filled)


def _stems(texts: pa.Array) -> Tokens:
    rows, pieces = _words(texts)
    encoded = pc.utf8_lower(pieces).dictionary_encode()
    stems = Stemmer.Stemmer("english").stemWords(encoded.dictionary.to_pylist())
    in_order = pc.utf8_upper(pa.array(stems, pa.string())).take(encoded.indices)
    return _encoded(rows, in_order, len(texts))


def _biwords(texts: pa.Array) -> Tokens:
    """Joins each word with the next. A text of one word has that word."""
    rows, pieces = _words(texts)
    has_next = np.flatnonzero(rows[:-1] == rows[1:])
    alone = np.flatnonzero(np.bincount(rows)[rows] == 1)
    both = pc.binary_join_element_wise(pieces.take(has_next), pieces.take(has_next + 1), " ")
    tokens = pa.concat_arrays([both, pieces.take(alone)])
    return _encoded(rows[np.concatenate([has_next, alone])], tokens, len(texts))


def _character_runs(texts: pa.Array, length: int) -> Tokens:
    """Cuts texts into n-grams. A space pads each end, so that short texts have some too."""
    padded = pc.utf8_rpad(pc.binary_join_element_wise("", texts, "", " "), length)
    whole = pc.binary_join(pa.ListArray.from_arrays([0, len(padded)], padded), "")[0].as_py()
    points = np.frombuffer(whole.encode("utf-32-le"), np.uint32)
    sizes = pc.utf8_length(padded).to_numpy()
    ends = np.cumsum(sizes)
    runs = np.zeros(len(points), np.int64)
    is_inside = np.ones(len(points), bool)
    for step in range(length):
        runs *= _RUN_FACTOR
        runs[: len(points) - step] += points[step:]
        is_inside[ends - step if step else []] = False
    encoded = pa.array(runs[is_inside]).dictionary_encode()
    rows = np.repeat(np.arange(len(texts), dtype=np.int32), sizes - length + 1)
    starts = np.empty(len(encoded.dictionary), np.int64)
    starts[encoded.indices.to_numpy()] = np.flatnonzero(is_inside)
    spelled = points[starts[:, None] + np.arange(length)]
    vocabulary = pa.array(spelled.view(f"U{length}").ravel(), pa.string())
    return Tokens(_incidence(rows, encoded, len(texts)), vocabulary)


def _encoded(rows: Ints, tokens: pa.Array, height: int) -> Tokens:
    encoded = dictionary_encode(tokens)
    return Tokens(_incidence(rows, encoded, height), encoded.dictionary)


def _incidence(rows: Ints, tokens: pa.DictionaryArray, height: int) -> csr_matrix:
    entries = (np.ones(len(rows), np.float32), (rows, tokens.indices.to_numpy()))
    matrix = csr_matrix(entries, shape=(height, len(tokens.dictionary)))
    matrix.data[:] = 1
    return matrix
