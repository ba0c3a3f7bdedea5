"""Picks records by survivorship rules, in all clusters at once."""

from collections.abc import Sequence

import numpy as np
import pyarrow.compute as pc

from mastering.engine.core.arrays import Floats, Ints, Mask
from mastering.engine.core.caching import cached_property
from mastering.engine.core.records import Records
from mastering.engine.core.values import codes_of, combined_codes
from mastering.engine.preparing.prepare import Prepared
from mastering.engine.survivorship.formats import Formats, formats_in
from mastering.engine.survivorship.offers import Offers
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
    def __init__(
        self,
        originals: Records,
        prepared: Prepared,
        cluster_of: Ints,
        formats: Formats | None = None,
    ) -> None:
        """`formats` are needed where these are only some of the records."""
        self.originals, self.prepared, self.cluster_of = originals, prepared, cluster_of
        self.formats = formats or formats_in(originals)
        self.clusters = int(cluster_of.max(initial=-1)) + 1
        self.everyone = np.ones(len(originals), bool)
        self.offers = {name: Offers(originals, prepared, name) for name in originals.values}

    def ordering(self, attribute: str, among: Mask | bool = True) -> Ordering:
        offers = self.offers[attribute]
        return Ordering(offers, offers.is_sound & among, self.formats)

    @cached_property
    def completeness(self) -> Ints:
        counts: Ints = np.sum([x.is_sound for x in self.offers.values()], axis=0, dtype=np.int16)
        return counts

    @cached_property
    def most_complete_first(self) -> Ints:
        return np.argsort(-self.completeness, kind="stable")

    def best(self, among: Mask) -> Ints:
        """Picks each cluster's most complete of these records, then the lowest source and id."""
        return first_of_each(self.most_complete_first, among, self.cluster_of, self.clusters)

    def base(self, rules: Survivorship) -> tuple[Ints, Ints]:
        """Gives each cluster's base record, and the place of the last rule that put out others.

        That is `NONE` where the rules left all the records, or none, to the tie-break.
        """
        decided, shortlisted = np.full((2, 2, self.clusters), NONE)
        kept, picks = self.everyone, rules.base_rules
        for place, pick in enumerate(picks):
            if place == 0 or not pick.chained:
                kept, by_rule = self.everyone, np.full(self.clusters, NONE)
            before, kept = self.counts(kept), self.apply(pick, kept)
            left = self.counts(kept)
            by_rule = np.where((left < before) | (left == 1) & (by_rule == NONE), place, by_rule)
            outcome = np.array([self.best(kept), by_rule])
            ends_chain = place + 1 == len(picks) or not picks[place + 1].chained
            if ends_chain or rules.stop_at_one:
                decided = np.where((decided[0] == NONE) & (left == 1), outcome, decided)
            if ends_chain:
                shortlisted = np.where((shortlisted[0] == NONE) & (left > 0), outcome, shortlisted)
        rows, by_rule = np.where(decided[0] == NONE, shortlisted, decided)
        return np.where(rows == NONE, self.best(self.everyone), rows), by_rule

    def counts(self, among: Mask) -> Ints:
        return np.bincount(self.cluster_of[among], minlength=self.clusters)

    def apply(self, pick: Pick, among: Mask) -> Mask:
        if pick.test in (Test.NULL, Test.NOT_NULL):
            is_filled = self.offers[pick.attribute].is_sound
            return among & (is_filled if pick.test is Test.NOT_NULL else ~is_filled)
        if pick.test in _COMPARE:
            places, own = self.ordering(pick.attribute).against(pick.value)
            passing: Mask = among & ~np.isnan(places) & _COMPARE[pick.test](places, own)
            return passing
        merits = self._merits(pick, among)
        if pick.test in (Test.MIN, Test.SHORTEST, Test.LOWEST_OCCURRENCE):
            merits = -merits
        return self.highest(merits, among)

    def highest(self, merits: Floats, among: Mask) -> Mask:
        """Marks those of these records that none of their cluster beats. NaN never wins."""
        highest = np.full(self.clusters, np.nan)
        np.fmax.at(highest, self.cluster_of[among], merits[among])
        winners: Mask = among & (merits == highest[self.cluster_of])
        return winners

    def trust(self, sources: Sequence[str]) -> Floats:
        """Rates records highest in the first of these sources, and NaN in none of them."""
        names = [source.name for source in self.originals.schema.sources]
        ranks = [-sources.index(name) if name in sources else np.nan for name in names]
        return np.array(ranks, float)[self.originals.source_of]

    def _merits(self, pick: Pick, among: Mask) -> Floats:
        """Rates each record by a test, and gives NaN to one that is out of the running."""
        if pick.test is Test.MOST_COMPLETE:
            return np.asarray(self.completeness, float)
        if pick.test is Test.SOURCE_PRIORITY:
            return self.trust(pick.sources)
        if pick.test in (Test.MAX, Test.MIN):
            return self.ordering(pick.attribute).places(self.cluster_of)
        offers, rows = self.offers[pick.attribute], np.arange(len(among))
        if pick.test in (Test.LONGEST, Test.SHORTEST):
            counts = pc.utf8_length(offers.texts(rows)).fill_null(0).to_numpy()
        else:
            same = combined_codes([self.cluster_of, codes_of(offers.cleaned(rows))])
            counts = np.bincount(same, among)[same]
        return np.where(offers.is_sound, counts, np.nan)


def first_of_each(order: Ints, among: Mask, group_of: Ints, groups: int) -> Ints:
    """Gives for each group the first in `order` of its items that are `among`, or `NONE`."""
    last_first = order[among[order]][::-1]
    firsts = np.full(groups, NONE)
    firsts[group_of[last_first]] = last_first
    return firsts
