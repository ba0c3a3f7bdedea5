"""Makes the default choice among a cluster's values, in all clusters at once.

It is the value that most records agree on once cleaned, then that of the preferred source, then the
newest.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from mastering.engine.core.arrays import Floats, Ints, Mask, renumber
from mastering.engine.core.caching import cached_property
from mastering.engine.core.pairs import directed_keys
from mastering.engine.core.schema import Tag
from mastering.engine.core.threads import in_threads
from mastering.engine.core.values import as_mask, codes_of
from mastering.engine.survivorship.meanings import (
    dates_of_change,
    earliest_dates,
    is_time_stamp,
    latest_dates,
)
from mastering.engine.survivorship.offers import Quality
from mastering.engine.survivorship.picking import NONE, Picker, first_of_each
from mastering.engine.survivorship.rules import Survivorship

Step = tuple[str, Ints | Floats | Mask]
"""A step has a reason, and each record's merit by it."""


class Choice(NamedTuple):
    """Holds the choice that was made in each cluster."""

    donors: Ints
    """This is the record chosen, or `NONE`."""
    steps: Ints
    """These are places in `reasons`."""
    reasons: Sequence[str]


class Agreement(NamedTuple):
    """Tells how far each record's value is shared.

    A record that offers nothing, or is alone, has no value, and none agrees with it.
    """

    value_of: Ints
    """The records of a cluster share this number if their cleaned values are equal."""
    agreeing: Ints
    """Tells how many records have that value."""


class Chooser:
    def __init__(self, picker: Picker, rules: Survivorship) -> None:
        self.picker, self._rules, self._schema = picker, rules, picker.originals.schema
        self._has_company = picker.counts(picker.everyone)[picker.cluster_of] > 1
        self._dates = cache(self._dates_in)
        names = [*picker.offers]
        self.agreements = dict(zip(names, in_threads(self._agreement, names), strict=True))

    def value(self, attribute: str) -> Choice:
        offers, (value_of, agreeing) = self.picker.offers[attribute], self.agreements[attribute]
        steps: list[Step] = [("the only sound value", offers.is_sound)]
        if attribute in latest_dates(self._schema):
            steps.append(("the latest date", self._dates(attribute)))
        elif attribute in earliest_dates(self._schema):
            steps.append(("the earliest date", -self._dates(attribute)))
        steps += [("most records agree", agreeing), *self.preferences]
        steps.append(("fewer people share it", offers.quality))
        return self.narrowed(offers.quality > Quality.FILLER, value_of, steps)

    def narrowed(self, among: Mask, value_of: Ints, steps: Sequence[Step]) -> Choice:
        """Puts out the records of less merit, step by step, until those left have one value."""
        steps = [*steps, ("most complete record", self.picker.completeness)]
        among, decided_by = among.copy(), np.zeros(self.picker.clusters, np.int8)
        rows = self._disputed(np.flatnonzero(among & self._has_company), value_of)
        for place, (_, merits) in enumerate(steps, 1):
            clusters, own = self.picker.cluster_of[rows], merits[rows].astype(np.float64)
            decided_by[clusters] = place
            highest = np.full(self.picker.clusters, np.nan)
            np.fmax.at(highest, clusters, own)
            highest = highest[clusters]
            if (loses := (own != highest) & ~np.isnan(highest)).any():
                among[rows[loses]] = False
                rows = self._disputed(rows[~loses], value_of)
        return Choice(self.best(among), decided_by, ["no record differs", *(x for x, _ in steps)])

    def best(self, among: Mask) -> Ints:
        """Gives for each cluster the most preferred of these records."""
        return first_of_each(self._best_first, among, self.picker.cluster_of, self.picker.clusters)

    @cached_property
    def preferences(self) -> list[Step]:
        steps = {
            "preferred source": self.picker.trust(self._rules.preferred_sources),
            "newest record": newness(self.picker, self._rules, self._dates),
        }
        return [(reason, merits) for reason, merits in steps.items() if not np.isnan(merits).all()]

    @cached_property
    def _best_first(self) -> Ints:
        order = self.picker.most_complete_first
        for _, merits in reversed(self.preferences):
            order = order[np.argsort(-merits[order].astype(float), kind="stable")]
        return order

    def _dates_in(self, attribute: str) -> Floats:
        return moments_in(self.picker, self._rules, attribute, self._has_company)

    def _disputed(self, rows: Ints, value_of: Ints) -> Ints:
        """Keeps those of these records among which a cluster has more than one value."""
        clusters, values = self.picker.cluster_of[rows], value_of[rows]
        some_value = np.empty(self.picker.clusters, values.dtype)
        some_value[clusters] = values
        is_disputed = np.zeros(self.picker.clusters, bool)
        is_disputed[clusters[values != some_value[clusters]]] = True
        disputed: Ints = rows[is_disputed[clusters]]
        return disputed

    def _agreement(self, attribute: str) -> Agreement:
        offers, cluster_of = self.picker.offers[attribute], self.picker.cluster_of
        rows = np.flatnonzero(self._has_company & (offers.quality > Quality.FILLER))
        clusters, cleaned = cluster_of[rows], offers.cleaned(rows)
        # Most values equal any one of their cluster's, so only the others need to be hashed.
        some_place = np.empty(self.picker.clusters, np.int32)
        some_place[clusters] = np.arange(len(rows))
        same = some_place[clusters]
        others = np.flatnonzero(~as_mask(pc.equal(cleaned, cleaned.take(same))))
        keys = directed_keys(clusters[others], codes_of(cleaned.take(others)))
        same[others] = len(rows) + renumber(keys)
        value_of = np.full(len(cluster_of), NONE, np.int32)
        agreeing = np.zeros(len(cluster_of), np.int32)
        value_of[rows], agreeing[rows] = same, np.bincount(same)[same]
        return Agreement(value_of, agreeing)


def moments_in(picker: Picker, rules: Survivorship, name: str, among: Mask | bool = True) -> Floats:
    """Gives a number that is higher for each later date of an attribute, or NaN."""
    moments = picker.ordering(name, among).numbers(Tag.DATE)
    is_unread = np.isnan(moments) & among & picker.offers[name].is_sound
    if is_unread.any() and (name == rules.newest_by or is_time_stamp(name)):
        moments = np.where(is_unread, picker.ordering(name, is_unread).numbers(Tag.NUMBER), moments)
    return moments


def newness(picker: Picker, rules: Survivorship, dates_in: Callable[[str], Floats]) -> Floats:
    """Gives each record's latest date of change, or NaN."""
    names = [rules.newest_by] if rules.newest_by else dates_of_change(picker.originals.schema)
    unknown = np.full(len(picker.cluster_of), np.nan)
    moments: Floats = np.fmax.reduce([unknown, *map(dates_in, names)])
    return moments
