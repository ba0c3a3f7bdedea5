"""Implements the terms that two records pass by coming close enough.

Their blocks never lose such a pair.
"""

from itertools import product

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_matrix

from mastering.engine.blocking.model import Function, Similar, Unit, Within
from mastering.engine.comparing.index import Column
from mastering.engine.comparing.tokens import tokenize
from mastering.engine.core.arrays import Floats, Ints, Mask, slices_by_cost
from mastering.engine.core.blocks import Blocks
from mastering.engine.core.caching import cached_property
from mastering.engine.core.pairs import pair_keys, split_keys
from mastering.engine.core.values import crossings
from mastering.engine.preparing.dates import day_numbers
from mastering.engine.preparing.numbers import kilometres_apart, points_in_space

_ROUNDING = 1e-9
_BATCH_TOKENS = 4_000_000


class _ValueTest:
    def __init__(self, column: Column) -> None:
        self._column = column

    @cached_property
    def blocks(self) -> Blocks:
        column = self._column
        of_records = column.spread(np.ones(len(column.values))) @ self._blocks_of_values()
        return Blocks(of_records.indptr, of_records.indices)

    def passes(self, left: Ints, right: Ints) -> Mask:
        codes = self._column.codes
        pair, lefts, rights = crossings(self._column.offsets, left, right)
        value_pairs = pa.array(pair_keys(codes[lefts], codes[rights])).dictionary_encode()
        are_close = self._are_close(*split_keys(value_pairs.dictionary.to_numpy()))
        passing = np.zeros(len(left), bool)
        passing[pair[are_close[value_pairs.indices.to_numpy()]]] = True
        return passing

    def _blocks_of_values(self) -> csr_matrix:
        raise NotImplementedError

    def _are_close(self, one: Ints, other: Ints) -> Mask:
        raise NotImplementedError


class SimilarTest(_ValueTest):
    """Tests whether two values share enough tokens.

    Each token has a mass: its weight for Jaccard, and the square of that for cosine.
    """

    def __init__(self, column: Column, term: Similar) -> None:
        super().__init__(column)
        self._term = term
        tokens = tokenize(column.values, term.tokenizer, term.pattern).matrix
        holders = tokens.T @ column.counts.astype(float)
        rarest_first = np.argsort(holders, kind="stable")
        weights = np.log((1 + len(column.codes)) / (1 + holders)) + 1 if term.idf else holders**0
        self._power = 2 if term.function is Function.COSINE else 1
        self._masses = weights[rarest_first] ** self._power
        self._tokens = tokens[:, rarest_first].sorted_indices().astype(bool)
        self._totals = self._tokens @ self._masses

    def _blocks_of_values(self) -> csr_matrix:
        """Blocks each value by its rarest tokens, until the rest could not reach the threshold."""
        tokens = self._tokens
        counts = np.diff(tokens.indptr)
        shares = self._masses[tokens.indices] / np.repeat(self._totals, counts)
        reach = np.concatenate([[0], np.cumsum(shares)])
        from_here_on = np.repeat(reach[tokens.indptr[1:]], counts) - reach[:-1]
        prefixes = tokens.astype(np.float32)
        # A sum over millions of values rounds coarsely, and a longer prefix loses nothing.
        prefixes.data[from_here_on < self._term.threshold**self._power - 1e-6] = 0
        prefixes.eliminate_zeros()
        return prefixes

    def _are_close(self, one: Ints, other: Ints) -> Mask:
        counts, common = np.diff(self._tokens.indptr), np.empty(len(one))
        for batch in slices_by_cost(counts[one] + counts[other] + 1, _BATCH_TOKENS):
            common[batch] = (
                self._tokens[one[batch]].multiply(self._tokens[other[batch]]) @ self._masses
            )
        first, second = self._totals[one], self._totals[other]
        is_cosine = self._term.function is Function.COSINE
        whole = np.sqrt(first * second) if is_cosine else first + second - common
        close: Mask = (common > 0) & (common >= (self._term.threshold - _ROUNDING) * whole)
        return close


class WithinTest(_ValueTest):
    """Tests whether two values are within a tolerance.

    Values lie on a grid of cells as wide as the tolerance, so close ones are in next cells.
    """

    def __init__(self, column: Column, term: Within) -> None:
        super().__init__(column)
        self._term = term
        if term.unit is Unit.KILOMETRES:
            self._points: Floats = points_in_space(column.values)
        elif term.unit is Unit.DAYS:
            self._points = day_numbers(column.values)[:, None]
        else:
            self._points = column.values.cast(pa.float64()).to_numpy()[:, None]

    def _blocks_of_values(self) -> csr_matrix:
        places, width = self._points, self._term.tolerance
        if self._term.unit is Unit.PERCENT:
            places, width = np.log(np.abs(places) + 1e-300), -np.log1p(-width / 100)
        valid = np.flatnonzero(np.isfinite(places).all(axis=1))
        slack = 10 * _ROUNDING * (1 + np.abs(places[valid]).max(initial=0) / 1e4)
        cells = np.floor(places[valid] / (width * (1 + 1e-6) + slack))
        corners = np.array([*product((0, 1), repeat=cells.shape[1])])
        touched = (cells[:, None] + corners).reshape(-1, cells.shape[1])
        blocks = np.zeros(len(touched), np.int64)
        for axis in touched.T:
            along = np.unique(axis, return_inverse=True)[1]
            blocks = np.unique(blocks * len(touched) + along, return_inverse=True)[1]
        entries = (np.ones(len(blocks), np.float32), (np.repeat(valid, len(corners)), blocks))
        return csr_matrix(entries, shape=(len(places), len(blocks)))

    def _are_close(self, one: Ints, other: Ints) -> Mask:
        first, second, allowed = self._points[one], self._points[other], self._term.tolerance
        larger = np.maximum(np.abs(first), np.abs(second))[:, 0]
        if self._term.unit is Unit.KILOMETRES:
            return kilometres_apart(first, second) <= allowed + _ROUNDING
        limit = allowed / 100 * larger if self._term.unit is Unit.PERCENT else allowed
        # 1.1 - 1.0 is a little more than 0.1 in binary.
        close: Mask = np.abs(first - second)[:, 0] <= limit + 4 * np.spacing(larger)
        return close
