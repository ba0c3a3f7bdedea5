"""Tests terms on one set of records. Clauses that share a term share its work."""

from threading import Lock
from typing import Protocol

import numpy as np

from mastering.engine.blocking.keys import KeyTest
from mastering.engine.blocking.model import Similar, TestTerm, Within
from mastering.engine.blocking.thresholds import SimilarTest, WithinTest
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.core.arrays import Ints, Mask
from mastering.engine.core.blocks import Blocks
from mastering.engine.core.values import offsets_of


class _Test(Protocol):
    @property
    def blocks(self) -> Blocks:
        """Gives blocks such that any two records that pass share one."""

    def passes(self, left: Ints, right: Ints) -> Mask: ...


class _NoValues:
    def __init__(self, records: int) -> None:
        self.blocks = Blocks.single(np.zeros(records, bool))

    def passes(self, left: Ints, right: Ints) -> Mask:
        return np.zeros(len(left), bool)


class Terms:
    def __init__(self, index: RecordIndex) -> None:
        self.index = index
        self._tests: dict[TestTerm, _Test] = {}
        self._locks: dict[TestTerm, Lock] = {}

    def blocks(self, term: TestTerm) -> Blocks:
        """Gives a term's blocks. Under Is Null, records that are in no block pass too."""
        return self._test(term).blocks

    def passes(self, term: TestTerm, left: Ints, right: Ints) -> Mask:
        passing = self._test(term).passes(left, right)
        if term.is_null:
            offsets = offsets_of(self.index.records.values[term.attribute])
            passing |= (offsets[left] == offsets[left + 1]) | (offsets[right] == offsets[right + 1])
        return passing

    def _test(self, term: TestTerm) -> _Test:
        with self._locks.setdefault(term, Lock()):
            if term not in self._tests:
                self._tests[term] = self._new_test(term)
        return self._tests[term]

    def _new_test(self, term: TestTerm) -> _Test:
        column = self.index.columns.get(term.attribute)
        if column is None or not column.filled:
            return _NoValues(len(self.index.records))
        if isinstance(term, Similar):
            return SimilarTest(column, term)
        return WithinTest(column, term) if isinstance(term, Within) else KeyTest(self.index, term)
