"""Finds the records that are related, and so not the same, by a household column or a list."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.backends.components import Grouping
from mastering.engine.backends.dataset import Dataset
from mastering.engine.backends.partitions import Partitions
from mastering.engine.core.arrays import Ints, ranges
from mastering.engine.core.blocks import Blocks
from mastering.engine.core.decisions import RefPair
from mastering.engine.core.errors import InputError
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.records import Records
from mastering.engine.core.values import as_mask, codes_of, owners
from mastering.engine.preparing.bad_values import is_placeholder
from mastering.engine.preparing.lookups import Lookups
from mastering.engine.preparing.text import fold, without_decimal_zero

_MOST_PAIRS = 20_000_000


@dataclass(frozen=True)
class Related:
    households: Blocks
    listed: Pairs

    @classmethod
    def among(cls, originals: Records, household: str, listed: Sequence[RefPair]) -> Self:
        """Finds the relatives among some records.

        A relationship with a record that is not here is left out.
        """
        rows = originals.rows_of([ref for pair in listed for ref in pair]).reshape(-1, 2)
        pairs = Pairs.of(*rows[(rows >= 0).all(axis=1)].T)
        if not household:
            return cls(Blocks.single(np.zeros(len(originals), bool)), pairs)
        values = originals.values[household]
        texts = without_decimal_zero(values.flatten())
        is_none = is_placeholder(texts, Lookups(originals.schema.lookups))
        is_none |= as_mask(pc.match_substring_regex(texts, "^(0+|-1)$"))
        codes = codes_of(fold(texts.filter(pa.array(~is_none))))
        return cls(Blocks.of(owners(values)[~is_none], codes, len(originals)), pairs)

    @property
    def rows(self) -> Ints:
        """Gives the records that are related to another."""
        households = self.households
        return self.listed.rows(households.rows[households.sizes[households.codes] > 1])

    def of_records(self, rows: Ints) -> "Related":
        """Keeps some of the records, and numbers them from 0 again."""
        return Related(self.households.of_records(rows), self.listed.among(rows))

    def within(self, cluster_of: Ints) -> Pairs:
        """Gives the related records that share a cluster."""
        blocks = self.households & Blocks(np.arange(len(cluster_of) + 1), cluster_of)
        if blocks.comparisons > _MOST_PAIRS:
            raise InputError(
                "Thousands of records in one cluster have one value in the household column. "
                "Choose a column that holds the ids of households."
            )
        order = np.argsort(blocks.codes, kind="stable")
        members, places = blocks.rows[order], np.arange(len(order))
        later = np.cumsum(blocks.sizes)[blocks.codes[order]] - places - 1
        one, other = ranges(places + 1, later)
        listed = Pairs(self.listed.keys[self.listed.share(cluster_of)])
        return Pairs.of(members[one], members[other]) | listed


class Relationships(NamedTuple):
    """Holds what makes records related, wherever they are."""

    originals: Dataset[Records]
    household: str
    listed: Sequence[RefPair]

    @property
    def may_exist(self) -> bool:
        return bool(self.household or self.listed)

    def within_each(self, grouping: Grouping) -> Partitions[Related]:
        originals, household, listed = self
        narrow = originals.map(lambda own: own.keeping([household] if household else []))
        return grouping.gather(narrow).map(lambda own: Related.among(own, household, listed))
