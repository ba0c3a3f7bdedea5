"""Picks records by survivorship rules, in all clusters at once."""

from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.arrays import Floats, Ints, Mask
from mastering.engine.core.records import Records
from mastering.engine.core.values import as_mask, codes_of, combined_codes, first, offsets_of
from mastering.engine.survivorship.ordering import Ordering
from mastering.engine.survivorship.rules import Pick, Survivorship, Test

NONE = -1

_COMPARE = {
    Test.EQUAL: np.equal,
    Test.NOT_EQUAL: np.not_equal,
    Test.GREATER: np.greater,
    Test.AT_LEAST: np.greater_equal,
    Test.LESS: np.less,
    Test.AT_MOST: np.less_equal,
}


class Picker:
    def __init__(self, usable: Records, prepared: Records, cluster_of: Ints) -> None:
        self.usable, self._prepared, self.cluster_of = usable, prepared, cluster_of
        self.clusters = int(cluster_of.max(initial=-1)) + 1
        self.everyone = np.ones(len(usable), bool)
        self.is_filled = {
            name: np.diff(offsets_of(each)) > 0 for name, each in usable.values.items()
        }
        self._completeness = np.sum([*self.is_filled.values()], axis=0)

    def ordering(self, attribute: str) -> Ordering:
        return Ordering(self.usable, self._prepared, attribute)

    @cached_property
    def _best_first(self) -> Ints:
        return np.argsort(-self._completeness.astype(np.int16), kind="stable")

    def best(self, among: Mask) -> Ints:
        """For each cluster the most complete of these records, then the lowest source and id."""
        worst_first = self._best_first[among[self._best_first]][::-1]
        rows = np.full(self.clusters, NONE)
        rows[self.cluster_of[worst_first]] = worst_first
        return rows

    def base(self, rules: Survivorship) -> tuple[Ints, Ints]:
        """Each cluster's base record, and the place of the last rule that put out others.

        That is `NONE` where the rules left all the records, or none, to the tie-break.
        """
        decided, shortlisted = np.full((2, 2, self.clusters), NONE)
        kept, picks = self.everyone, rules.base_rules
        for place, pick in enumerate(picks):
            if place == 0 or not pick.chained:
                kept, by_rule = self.everyone, np.full(self.clusters, NONE)
            before, kept = self._counts(kept), self.apply(pick, kept)
            left = self._counts(kept)
            by_rule = np.where((left < before) | (left == 1) & (by_rule == NONE), place, by_rule)
            outcome = np.array([self.best(kept), by_rule])
            ends_chain = place + 1 == len(picks) or not picks[place + 1].chained
            if ends_chain or rules.stop_at_one:
                decided = np.where((decided[0] == NONE) & (left == 1), outcome, decided)
            if ends_chain:
                shortlisted = np.where((shortlisted[0] == NONE) & (left > 0), outcome, shortlisted)
        rows, by_rule = np.where(decided[0] == NONE, shortlisted, decided)
        return np.where(rows == NONE, self.best(self.everyone), rows), by_rule

    def _counts(self, among: Mask) -> Ints:
        return np.bincount(self.cluster_of[among], minlength=self.clusters)

    def apply(self, pick: Pick, among: Mask) -> Mask:
        if pick.test in (Test.NULL, Test.NOT_NULL):
            is_filled = self.is_filled[pick.attribute]
            return among & (is_filled if pick.test is Test.NOT_NULL else ~is_filled)
        if pick.test in _COMPARE:
            places, own = self.ordering(pick.attribute).against(pick.value)
            passing: Mask = among & ~np.isnan(places) & _COMPARE[pick.test](places, own)
            return passing
        merits = self._merits(pick, among)
        if pick.test in (Test.MIN, Test.SHORTEST, Test.LOWEST_OCCURRENCE):
            merits = -merits
        highest = np.full(self.clusters, np.nan)
        np.fmax.at(highest, self.cluster_of[among], merits[among])
        winners: Mask = among & (merits == highest[self.cluster_of])
        return winners

    def _merits(self, pick: Pick, among: Mask) -> Floats:
        """NaN for a record that is out of the running."""
        if pick.test is Test.MOST_COMPLETE:
            return np.asarray(self._completeness, float)
        if pick.test is Test.SOURCE_PRIORITY:
            names = [source.name for source in self.usable.schema.sources]
            ranks = [
                -pick.sources.index(name) if name in pick.sources else np.nan for name in names
            ]
            return np.array(ranks, float)[self.usable.source_of]
        if pick.test in (Test.MAX, Test.MIN):
            return self.ordering(pick.attribute).places(self.cluster_of)
        texts = first(self.usable.values[pick.attribute])
        if pick.test in (Test.LONGEST, Test.SHORTEST):
            counts = pc.utf8_length(texts).fill_null(0).to_numpy()
        else:
            same = combined_codes([self.cluster_of, codes_of(self.comparable(pick.attribute))])
            counts = np.bincount(same, among)[same]
        return np.where(as_mask(texts.is_valid()), counts, np.nan)

    def comparable(self, attribute: str) -> pa.Array:
        """Each record's first value, cleaned, so that two spellings of it count as one."""
        return first(self._prepared.values.get(attribute, self.usable.values[attribute]))
