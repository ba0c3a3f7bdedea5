"""What choosing keys needs to ask of all the records, wherever they are."""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple, Protocol

from mastering.engine.blocking.hashed_keys import Entries, HashedKeys, WholeKey
from mastering.engine.blocking.model import KeyTerm
from mastering.engine.blocking.terms import Terms
from mastering.engine.core.arrays import Ints
from mastering.engine.core.blocks import Blocks
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.threads import in_threads


class Crowding(NamedTuple):
    entries: int
    comparisons: int


class Survey(Protocol):
    def crowding(self, keys: Sequence[WholeKey]) -> list[Crowding]: ...

    def neighbours(
        self, keys: Sequence[WholeKey], rows: Ints, most: int
    ) -> list[tuple[Entries, Entries] | None]:
        """For each key, these records' entries, and all that equal one; None for over `most`."""

    def about(self, pairs: Pairs) -> tuple[Terms, Pairs]:
        """Terms on records that include those of the pairs, and the pairs by their rows there."""


class SurveyInMemory:
    def __init__(self, terms: Terms, surveyed: Sequence[KeyTerm]) -> None:
        self._terms = terms
        self._keys = HashedKeys(
            dict(zip(surveyed, in_threads(terms.blocks, surveyed), strict=True))
        )

    def crowding(self, keys: Sequence[WholeKey]) -> list[Crowding]:
        def of(key: WholeKey) -> Crowding:
            blocks = reduce(Blocks.__and__, map(self._terms.blocks, key))
            return Crowding(len(blocks.codes), blocks.comparisons)

        return list(in_threads(of, keys))

    def neighbours(
        self, keys: Sequence[WholeKey], rows: Ints, most: int
    ) -> list[tuple[Entries, Entries] | None]:
        def of(key: WholeKey) -> tuple[Entries, Entries] | None:
            own = self._keys.of(key, rows)
            holders = self._keys.holders(key, own.keys)
            return (own, holders) if len(holders.rows) <= most else None

        return list(in_threads(of, keys))

    def about(self, pairs: Pairs) -> tuple[Terms, Pairs]:
        return self._terms, pairs
