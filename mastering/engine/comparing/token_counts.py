"""Weighs tokens by how rare they are among all the records, even where only some are at hand.

Tokens are put in the order of their hashes, so that a vector's sums round the same way whichever
other records it is made with.
"""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from mastering.engine.comparing.tokens import Tokens
from mastering.engine.comparing.vectors import unit_length, with_idf
from mastering.engine.core.arrays import Ints
from mastering.engine.core.hashes import hashes
from mastering.engine.core.schema import Tokenizer

_RAREST = 100_000
"""No token counts as rarer than one in this many, so the list of commoner ones stays short."""

Cut = Tokenizer | Literal["codes", "short numbers"]


class TokenKind(NamedTuple):
    attribute: str | None
    """It is None for the whole record."""
    cut: Cut


class TokenCounts(NamedTuple):
    """Tells how many of `total` texts hold each of some tokens, whose hashes are in order."""

    hashes: Ints
    counts: Ints
    total: int

    @classmethod
    def of(cls, tokens: Tokens, repeats: Ints) -> "TokenCounts":
        """Counts tokens that are in order. `repeats` says how many texts each row stands for."""
        matrix = tokens.matrix
        per_entry = np.repeat(repeats, np.diff(matrix.indptr))
        counts = np.bincount(matrix.indices, per_entry, matrix.shape[1]).astype(np.int64)
        return cls(hashes(tokens.vocabulary), counts, int(repeats.sum()))

    @classmethod
    def summed(cls, parts: Sequence["TokenCounts"]) -> "TokenCounts":
        hashed, counts, totals = zip(*parts, strict=True)
        tokens, token_of = np.unique(np.concatenate(hashed), return_inverse=True)
        sums = np.bincount(token_of, np.concatenate(counts), len(tokens)).astype(np.int64)
        return cls(tokens, sums, sum(totals))

    def take(self, positions: Ints) -> "TokenCounts":
        return TokenCounts(self.hashes[positions], self.counts[positions], self.total)

    def without_rarest(self) -> "TokenCounts":
        return self.take(np.flatnonzero(self.counts > self._least))

    def frequencies(self, wanted: Ints) -> Ints:
        at = np.searchsorted(self.hashes, wanted)
        is_listed = np.append(self.hashes, 0)[at] == wanted
        found: Ints = (np.append(self.counts, 0)[at] * is_listed).clip(min=self._least)
        return found

    @property
    def _least(self) -> int:
        return max(1, self.total // _RAREST)


CountsByKind = Mapping[TokenKind, TokenCounts]


class Vectors(NamedTuple):
    matrix: csr_matrix
    """Each text has a TF-IDF vector of unit length."""
    own: TokenCounts
    """These are the matrix's columns, as counted among these texts alone."""

    @classmethod
    def of(cls, tokens: Tokens, repeats: Ints, whole: TokenCounts | None) -> "Vectors":
        """Weighs tokens that are in order, by their counts in the whole or else here."""
        own = TokenCounts.of(tokens, repeats)
        whole = whole or own
        weighted = with_idf(tokens.matrix, whole.frequencies(own.hashes), whole.total)
        return cls(unit_length(weighted), own)


def in_order(tokens: Tokens) -> Tokens:
    """Puts the columns in the order of their tokens' hashes."""
    matrix, order = tokens.matrix, np.argsort(hashes(tokens.vocabulary))
    places = np.empty(len(order), matrix.indices.dtype)
    places[order] = np.arange(len(order))
    ordered = csr_matrix((matrix.data.copy(), places[matrix.indices], matrix.indptr), matrix.shape)
    ordered.sort_indices()
    return Tokens(ordered, tokens.vocabulary.take(order))
