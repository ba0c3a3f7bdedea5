"""Keeps an inverted index of tokens, and finds the rows that share the most with a query.

Tokens are hashes, so an index is four arrays that can be mapped from disk. A query spends a fixed
budget on its rarest tokens, so its cost does not grow with the list.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_matrix, vstack
from sparse_dot_topn import sp_matmul_topn

from mastering.engine.core.arrays import Floats, Ints, ranges, repeated_rows
from mastering.engine.core.hashes import hashes

_POSTINGS_A_QUERY = 6_000


class Tokens(NamedTuple):
    rows: Ints
    hashes: Ints


def whole_values(rows: Ints, texts: pa.Array) -> Tokens:
    return Tokens(rows, hashes(texts))


def single_words(rows: Ints, texts: pa.Array) -> Tokens:
    words = pc.split_pattern(texts, " ")
    encoded = words.flatten().dictionary_encode()
    text_of = pc.list_parent_indices(words).to_numpy()
    return Tokens(rows[text_of], hashes(encoded.dictionary)[encoded.indices.to_numpy()])


def ngrams(rows: Ints, texts: pa.Array, length: int) -> Tokens:
    """Gives the runs of up to four bytes. Spaces are left out, since writers differ on them."""
    padded = pc.binary_join_element_wise("", pc.replace_substring(texts, " ", ""), "", " ")
    sizes = pc.binary_length(padded).to_numpy()
    whole = pc.binary_join(pa.ListArray.from_arrays([0, len(padded)], padded), "")[0]
    data = np.frombuffer(whole.as_buffer(), np.uint8)
    runs, is_inside = np.zeros(len(data), np.int32), np.ones(len(data), bool)
    for step in range(length):
        runs <<= 8
        runs[: len(data) - step] |= data[step:]
        is_inside[(np.cumsum(sizes) - step)[sizes >= step] if step else []] = False
    return Tokens(np.repeat(rows.astype(np.int32), (sizes - length + 1).clip(0)), runs[is_inside])


class Query(NamedTuple):
    """Holds the tokens of some rows that an index holds, each with its place there."""

    postings: "Postings"
    rows: Ints
    places: Ints
    weights: Floats


class Postings(NamedTuple):
    """Lists the rows that hold each token, with its weight in their unit TF-IDF vectors."""

    tokens: Ints
    """The tokens are in rising order."""
    offsets: Ints
    rows: Ints
    weights: Floats

    @classmethod
    def of(cls, tokens: Tokens, size: int) -> Self:
        vocabulary, matrix = _by_token(tokens, size)
        holders = np.diff(matrix.indptr)
        weights = np.repeat(_idf(holders, size), holders)
        squares = csr_matrix((weights**2, matrix.indices, matrix.indptr), matrix.shape)
        weights /= np.sqrt(np.ones(len(vocabulary), np.float32) @ squares)[matrix.indices]
        return cls(vocabulary, matrix.indptr, matrix.indices, weights)

    def holders(self, tokens: Ints) -> Ints:
        """Counts the rows that hold each token."""
        return self._located(tokens)[1]

    def query(self, tokens: Tokens, count: int, size: int) -> Query:
        """Makes a query.

        A value weighs as much as it tells, up to what picks one row out of `size`.
        """
        vocabulary, matrix = _by_token(tokens, count)
        places, holders = (np.repeat(x, np.diff(matrix.indptr)) for x in self._located(vocabulary))
        rows, weights = matrix.indices, _idf(holders, size)
        lengths = np.sqrt(np.bincount(rows, weights**2, count))[rows]
        weights *= np.minimum(1, np.log(size + 2) / lengths)
        return Query(self, rows[holders > 0], places[holders > 0], weights[holders > 0])

    def at(self, places: Ints, size: int) -> csr_matrix:
        """Reads the postings of these tokens alone."""
        holders = self.offsets[places + 1] - self.offsets[places]
        _, entries = ranges(self.offsets[places], holders)
        parts = self.weights[entries], self.rows[entries], np.append(0, np.cumsum(holders))
        return csr_matrix(parts, (len(places), size))

    def _located(self, tokens: Ints) -> tuple[Ints, Ints]:
        if not len(self.tokens):
            return np.zeros(len(tokens), int), np.zeros(len(tokens), int)
        places = np.searchsorted(self.tokens, tokens).clip(max=len(self.tokens) - 1)
        holders = self.offsets[places + 1] - self.offsets[places]
        return places, holders * (self.tokens[places] == tokens)


def nearest(queries: Sequence[Query], count: int, size: int, most: int) -> Ints:
    """Gives each of `count` rows its `most` nearest of `size` indexed rows, padded with -1."""
    rows = np.concatenate([each.rows for each in queries])
    costs = np.concatenate(
        [x.postings.offsets[x.places + 1] - x.postings.offsets[x.places] for x in queries]
    )
    ends = np.cumsum([len(each.rows) for each in queries])
    ours, theirs = [], []
    for query, kept in zip(queries, np.split(_affordable(rows, costs), ends[:-1]), strict=True):
        used, columns = np.unique(query.places[kept], return_inverse=True)
        ours.append(
            csr_matrix((query.weights[kept], (columns, query.rows[kept])), (len(used), count))
        )
        theirs.append(query.postings.at(used, size))
    found = np.full((count, most), -1)
    if len(rows):
        best = sp_matmul_topn(vstack(ours).T.tocsr(), vstack(theirs, "csr"), most, sort=True)
        row = repeated_rows(np.diff(best.indptr))
        found[row, np.arange(len(row)) - best.indptr[row]] = best.indices[: len(row)]
    return found


def _affordable(rows: Ints, costs: Ints) -> np.ndarray:
    """Marks each row's rarest tokens, as far as its budget goes. It always has one."""
    order = np.argsort(rows.astype(np.int64) << 32 | costs, kind="stable")
    spent = np.cumsum(costs[order])
    firsts = np.searchsorted(rows[order], rows[order])
    kept = np.empty(len(rows), bool)
    kept[order] = spent - spent[firsts] <= _POSTINGS_A_QUERY
    return kept


def _by_token(tokens: Tokens, size: int) -> tuple[Ints, csr_matrix]:
    """Gives the distinct tokens in rising order, and a matrix with a row for each."""
    encoded = pa.array(tokens.hashes).dictionary_encode()
    vocabulary, places = np.unique(encoded.dictionary.to_numpy(), return_inverse=True)
    token_of = places.astype(np.int32)[encoded.indices.to_numpy()]
    entries = np.ones(len(token_of), bool), (token_of, tokens.rows)
    return vocabulary, csr_matrix(entries, (len(vocabulary), size))


def _idf(holders: Ints, size: int) -> Floats:
    weights: Floats = np.log((size + 2) / (holders + 1)).astype(np.float32)
    return weights
