"""Defines the unsupervised model: Fellegi-Sunter, with further kinds of pair than the usual two.

Each kind has prior odds against strangers, and a hit-miss distribution for each comparison. A
pair's score is the posterior probability that its kind is a match. `docs/matching.md` has more.
"""

import dataclasses
from collections.abc import Iterator, Sequence
from enum import StrEnum
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from mastering.engine.comparing.levels import Level
from mastering.engine.comparing.similarities import Feature, Similarities
from mastering.engine.core.arrays import Floats, Ints
from mastering.engine.core.measures import Measure
from mastering.engine.core.records import Records
from mastering.engine.core.roles import Role
from mastering.engine.core.schema import Branches
from mastering.engine.core.statistics import Statistics
from mastering.engine.core.threads import in_threads
from mastering.engine.learning import priors, sources
from mastering.engine.learning.causes import ALTERNATIVES, CONTEXT, START, Cause, Term
from mastering.engine.plan import Plan

MISSING = len(Level)

# A cell is a level and a rounded inverse document frequency, so that weights can be looked up.
_STEPS_A_NAT = 4
_IDF_STEPS = 96
LEVEL_OF_CELL, _IDF_OF_CELL = np.divmod(np.arange((MISSING + 1) * _IDF_STEPS), _IDF_STEPS)
_IMPOSSIBLE = -100
_SUREST = 80
_PAIRS_AT_ONCE = 150_000


class Kinship(StrEnum):
    """Names the kinds of pair beside strangers. All but the first are called siblings."""

    MATCH = "match"
    RELATIVES = "relatives"
    """They agree as a match does on what a group shares, and differ on what names its member."""
    LOOKALIKES = "lookalikes"
    """They have whatever else in common the file shows: a neighbourhood, an agency, a topic."""
    NAMESAKES = "namesakes"
    """They agree as a match does, but for a value that an entity has once."""
    HOMONYMS = "homonyms"
    """They are strangers of one country who have the same name."""
    SISTERS = "sisters"
    """They are two companies of one group, with one name and another legal form or number."""
    CHAIN = "chain"
    """They have one name at two addresses, and nothing shows that they are one company."""
    BRANCHES = "branches"
    """They are one company at two addresses, and the user wants those apart."""


class Comparison(Struct, frozen=True):
    feature: Feature
    role: Role
    u: tuple[float, ...]
    """This is the chance of each level among strangers."""
    coincidence: float | None
    """This is `TagSpec.coincidence`, or None for no term-frequency adjustment."""
    filled: int
    discount: float
    """The correlation discount is below 1 where others say the same, as city and zip do."""

    def cells(self, similarities: Similarities) -> Ints:
        cells = levels_of(similarities, self.feature) * np.int16(_IDF_STEPS)
        if self.coincidence is not None:
            idf = similarities.values[Feature(self.feature.attribute, Measure.IDF)]
            cells += (np.fmax(idf, 0) * _STEPS_A_NAT + 0.5).astype(np.int16)
        return cells

    def bayes_factors(self, chances: Floats | tuple[float, ...]) -> Floats:
        """Tells how much likelier each cell is under these hit-miss chances than by accident."""
        miss, *hits = chances
        factors = miss + np.array([0, *hits, 0])[LEVEL_OF_CELL] / self._chances_of_cells()
        return np.where(LEVEL_OF_CELL == MISSING, 1, factors)

    @lru_cache(256)  # noqa: B019  # each kind of pair asks, and a comparison is small
    def _chances_of_cells(self) -> Floats:
        """Strangers agree on a value about as often as other records hold it."""
        u: Floats = np.append(self.u, 1)[LEVEL_OF_CELL]
        if self.coincidence is None:
            return u
        share = np.exp(-_IDF_OF_CELL / _STEPS_A_NAT)
        # The few other holders of a rare value are more likely duplicates than strangers.
        share *= np.minimum(1, self.coincidence * self.filled * (share * self.filled))
        nearly = np.where(LEVEL_OF_CELL >= Level.CONTAINED, np.maximum(u, share), u)
        return np.where(LEVEL_OF_CELL == Level.EQUAL, share, nearly)


class PairKind(Struct, frozen=True):
    kind: Kinship
    priors: tuple[float, ...]
    """Each two sources have the kind's log-odds against strangers."""
    chances: tuple[tuple[float, ...], ...]
    """Each comparison has its chances, as in a `Belief`."""
    leads: tuple[float, ...]
    """This is the chance of each degree of lead."""
    differs_in: Role | None = None
    """Namesakes differ in the comparisons of this role."""


class Observed(NamedTuple):
    """Holds all that the model sees of some pairs."""

    source_pairs: Ints
    cells: list[Ints]
    """Each comparison has the cell of every pair."""
    leads: Ints | None

    def take(self, positions: Ints | slice) -> "Observed":
        leads = None if self.leads is None else self.leads[positions]
        return Observed(self.source_pairs[positions], [x[positions] for x in self.cells], leads)


class UnsupervisedModel(Struct, frozen=True):
    features: tuple[Feature, ...]
    centres: tuple[float, ...]
    """This is the mean of each feature among the pairs that it was fitted on."""
    statistics: Statistics
    """These describe all the records that it was fitted for."""
    plan: Plan
    comparisons: tuple[Comparison, ...]
    kinds: tuple[PairKind, ...]
    """Matches come first."""
    ceilings: tuple[float, ...]
    """This is the highest score within each source."""
    moved: float = priors.MOVED
    """This share of the matches have places that have nothing to do with each other."""
    branches: Branches | None = None
    format: Literal[2] = 2

    @property
    def is_of_people(self) -> bool:
        return any(each.role is Role.GIVEN_NAME for each in self.comparisons)

    @property
    def is_of_companies(self) -> bool:
        return any(each.role is Role.COMPANY for each in self.comparisons)

    def for_arrivals(self) -> "UnsupervisedModel":
        """Raises the prior for look-ups.

        A record that is looked up is often there, however seldom the data repeats itself.
        """
        least = float(np.log(priors.KNOWN_ARRIVALS / self.statistics.records))
        match = replace(self.kinds[0], priors=tuple(max(x, least) for x in self.kinds[0].priors))
        return replace(self, kinds=(match, *self.kinds[1:]), ceilings=(1.0,) * len(self.ceilings))

    def of_sources(self, places: Sequence[int]) -> "UnsupervisedModel":
        """Gives the model for some of its sources, or for all of them in another order."""
        count, sizes = len(self.ceilings), self.statistics.source_sizes
        pairs = [min(x, y) * count + max(x, y) for x in places for y in places]
        kinds = (replace(x, priors=tuple(x.priors[n] for n in pairs)) for x in self.kinds)
        return replace(
            self,
            kinds=tuple(kinds),
            ceilings=tuple(self.ceilings[n] for n in places),
            statistics=dataclasses.replace(
                self.statistics, source_sizes=tuple(sizes[n] for n in places)
            ),
        )

    def observe(
        self, records: Records, similarities: Similarities, leads: Floats | None
    ) -> Observed:
        """Reads what the model needs of some pairs.

        Crowding counts only among things. People's tags say enough of what they share.
        """
        cells, degrees = [each.cells(similarities) for each in self.comparisons], None
        if leads is not None and any(each.role is Role.NAME for each in self.comparisons):
            degrees = np.digitize(leads, priors.LEAD_CUTS)
        return Observed(sources.source_pairs(records, similarities.pairs), cells, degrees)

    def log_odds(self, observed: Observed) -> Floats:
        """Gives a match's log-odds against any other kind, before the one-to-one constraint."""

        def of_some(start: int) -> Floats:
            some = observed.take(slice(start, start + _PAIRS_AT_ONCE))
            match, *siblings = self.against_strangers(some)
            return self.capped(some, match - against_any(siblings))

        starts = range(0, len(observed.source_pairs), _PAIRS_AT_ONCE)
        return np.concatenate([*in_threads(of_some, starts)]) if len(starts) > 1 else of_some(0)

    def capped(self, observed: Observed, log_odds: Floats) -> Floats:
        return sources.capped(observed.source_pairs, self.ceilings, log_odds)

    def against_strangers(self, observed: Observed) -> list[Floats]:
        """Gives the log-odds of each kind."""
        totals = [np.array(x.priors, np.float32).take(observed.source_pairs) for x in self.kinds]
        of_the_home = np.zeros(len(observed.source_pairs), np.float32)
        can_move = self.is_of_people or self.is_of_companies
        # Relatives share a home as a match does, and move as it does. Else only a match could move.
        movers = (
            (Kinship.MATCH, Kinship.RELATIVES, Kinship.NAMESAKES)
            if self.is_of_people
            else [Kinship.MATCH]
        )
        for place, cells in enumerate(observed.cells):
            cells = cells.astype(np.intp, copy=False)
            is_home = can_move and self.comparisons[place].role in (Role.PLACE, Role.SITE)
            if is_home:
                of_the_home += self._weights(self.kinds[0], place).take(cells)
            for total, kind in zip(totals, self.kinds, strict=True):
                if not (is_home and kind.kind in movers):
                    total += self._weights(kind, place).take(cells)
        # One move changes the street, the town, the postal code and the phone at once.
        at_home = np.log((1 - self.moved) * np.exp(of_the_home.clip(max=_SUREST)) + self.moved)
        for total, kind in zip(totals, self.kinds, strict=True):
            if kind.kind in movers:
                total += at_home
        if observed.leads is not None:
            # Crowding tells matches from siblings. Their values already tell them from strangers.
            for total, kind in zip(totals, self.kinds, strict=True):
                total += np.log(np.divide(kind.leads, self.kinds[0].leads))[observed.leads]
        return totals

    def match_weights(self, observed: Observed) -> Iterator[Term]:
        for place, comparison in enumerate(self.comparisons):
            weights = self._weights(self.kinds[0], place).take(observed.cells[place])
            yield Cause.of(comparison.feature.attribute), weights

    def terms(self, observed: Observed) -> Iterator[Term]:
        """Yields the terms that add up to `log_odds`."""
        match, *siblings = self.against_strangers(observed)
        uncapped = match - against_any(siblings)
        terms = [
            (START, np.array(self.kinds[0].priors)[observed.source_pairs]),
            *self.match_weights(observed),
        ]
        yield from terms
        yield ALTERNATIVES, uncapped - sum(term for _, term in terms)
        yield CONTEXT, self.capped(observed, uncapped) - uncapped

    def _weights(self, kind: PairKind, place: int) -> Floats:
        comparison = self.comparisons[place]
        weights = comparison.discount * np.log(comparison.bayes_factors(kind.chances[place]))
        if comparison.role is kind.differs_in:
            # With nothing to differ in, namesakes could not be told from matches.
            weights[LEVEL_OF_CELL == MISSING] = _IMPOSSIBLE
        if (kind.kind, comparison.role) == (Kinship.SISTERS, Role.LEGAL_FORM):
            weights[LEVEL_OF_CELL == MISSING] = np.log(priors.SISTERS_WITHOUT_A_FORM)
        return weights.astype(np.float32)


def levels_of(similarities: Similarities, feature: Feature) -> Ints:
    return np.fmin(similarities.values[feature], MISSING).astype(np.int16)


def against_any(siblings: list[Floats]) -> Floats:
    """Gives what turns log-odds against strangers into those against siblings as well."""
    highest = np.maximum(np.max(siblings, axis=0), 0)
    total: Floats = highest + np.log(sum((np.exp(x - highest) for x in siblings), np.exp(-highest)))
    return total
