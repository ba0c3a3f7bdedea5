"""Fits the unsupervised model: u from random pairs, and the rest by EM, to the posterior mode.

Pairs that blocking left out count as strangers, so agreeing on a key earns no more than it would
in any random pair.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, reduce
from math import isinf

import numpy as np
from msgspec import structs
from scipy.sparse import csc_matrix

from mastering.engine.blocking.model import CROWD
from mastering.engine.comparing.levels import Level
from mastering.engine.comparing.similarities import Feature, Similarities
from mastering.engine.core.arrays import Floats, Ints
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.progress import Progress, unwatched
from mastering.engine.core.roles import Role
from mastering.engine.core.schema import Branches, Tag
from mastering.engine.core.threads import both
from mastering.engine.learning import priors, sources
from mastering.engine.learning.company_kinds import COMPANY_KINDS
from mastering.engine.learning.crowding import leads_of
from mastering.engine.learning.fellegi_sunter import (
    LEVEL_OF_CELL,
    MISSING,
    Comparison,
    Kinship,
    Observed,
    PairKind,
    UnsupervisedModel,
    against_any,
)
from mastering.engine.learning.one_to_one import Competition
from mastering.engine.learning.priors import PRIORS, Belief
from mastering.engine.learning.roles import roles_of
from mastering.engine.learning.sampling import Sample
from mastering.engine.learning.strangers import fit_comparisons, level_matrix
from mastering.engine.plan import Plan

_MOST_STEPS = 30
_UNLIKELY_SHARE = 0.25
_COPIES_BY_LUCK = 5
_TELLING_HOMONYMS = 4
_WIDELY_SHARED = 0.02
_OF_HOMONYMS = (Role.GIVEN_NAME, Role.SURNAME, Role.GENDER, Role.ORGANISATION)
_PERSONAL = (Role.PERSONAL, Role.EMAIL)
_SETTLED = 0.002

Clusterer = Callable[[Floats], Ints]
"""Takes the pairs' scores, and gives each record's cluster."""


def fit_unsupervised(
    sample: Sample,
    random: Similarities,
    plan: Plan,
    clusterer: Clusterer,
    progress: Progress = unwatched,
) -> UnsupervisedModel:
    """Fits the model without labels. `random` compares random pairs of all the records."""
    features = sample.similarities.values
    roles = {each: role for each, role in roles_of(sample.index).items() if each in features}
    levels = level_matrix(random, roles)
    model = _prior_model(sample, roles, levels, plan)
    if not len(sample.similarities.pairs):
        return model
    records, similarities = sample.index.records, sample.similarities
    observed = model.observe(records, similarities, leads_of(records, similarities, sample.best))
    # NumPy would widen the cells anew for every look-up.
    observed = observed._replace(cells=[each.astype(np.intp) for each in observed.cells])
    fit = _Fit(sample, roles, random.pairs, levels, observed, clusterer)
    before: Floats = np.zeros(len(sample.similarities.pairs))
    for step in range(_MOST_STEPS):
        progress("Learning", step / _MOST_STEPS)
        model, matches = fit.step(model)
        if np.abs(matches - before).sum() <= _SETTLED * matches.sum():
            break
        before = matches
    return model


def _prior_model(
    sample: Sample, roles: dict[Feature, Role], levels: Ints, plan: Plan
) -> UnsupervisedModel:
    index, values = sample.index, sample.similarities.values
    comparisons = fit_comparisons(index, roles, levels, np.ones(levels.shape[1]))
    start = sources.prior_log_odds(
        index.records.schema, index.statistics, priors.START_A_RECORD * index.statistics.records
    )
    match = tuple(_plain(PRIORS[role].match.chances) for role in roles.values())
    sibling = tuple(_plain(PRIORS[role].sibling.chances) for role in roles.values())
    kinds = [
        PairKind(Kinship.MATCH, start, match, priors.MATCH_LEADS),
        PairKind(Kinship.RELATIVES, start, sibling, priors.SIBLING_LEADS),
        PairKind(Kinship.LOOKALIKES, start, sibling, priors.SIBLING_LEADS),
    ]
    company = next((x.attribute for x, role in roles.items() if role is Role.COMPANY), None)
    branches = index.columns[company].attribute.branches if company else None
    for kind, difference in COMPANY_KINDS[branches].items() if company else ():
        expected = difference.expected_among(index.statistics.records)
        odds = sources.prior_log_odds(index.records.schema, index.statistics, expected)
        kinds.append(PairKind(kind, odds, match, priors.MATCH_LEADS))
    for role, rate in () if company else priors.NAMESAKES_A_RECORD.items():
        # Without an employer, people who differ only in their surname are one who has married.
        has_colleagues = bool(index.records.schema.tagged(Tag.COMPANY))
        if role in roles.values() and (has_colleagues or role is not Role.SURNAME):
            odds = sources.prior_log_odds(
                index.records.schema, index.statistics, rate * index.statistics.records
            )
            kinds.append(PairKind(Kinship.NAMESAKES, odds, match, priors.MATCH_LEADS, role))
    if _has_homonyms([*roles.values()]):
        expected = priors.HOMONYMS_A_RECORD * index.statistics.records
        odds = sources.prior_log_odds(index.records.schema, index.statistics, expected)
        kinds.append(PairKind(Kinship.HOMONYMS, odds, match, priors.MATCH_LEADS))
    centres = tuple(float(np.nansum(x) / max((~np.isnan(x)).sum(), 1)) for x in values.values())
    ceilings = (1.0,) * len(index.statistics.source_sizes)
    return UnsupervisedModel(
        tuple(values),
        centres,
        index.statistics,
        plan,
        comparisons,
        _tied(comparisons, kinds, branches),
        ceilings,
        priors.AT_ANOTHER_SITE[branches] if company else priors.MOVED,
        branches,
    )


def _has_homonyms(roles: list[Role]) -> bool:
    """Tells whether people have enough beside their names to tell homonyms from matches."""
    telling = sum(each in (*_PERSONAL, Role.BIRTHDATE, Role.PLACE) for each in roles)
    return Role.GIVEN_NAME in roles and telling >= _TELLING_HOMONYMS


@dataclass(frozen=True)
class _Fit:
    sample: Sample
    roles: dict[Feature, Role]
    random: Pairs
    random_levels: Ints
    observed: Observed
    clusterer: Clusterer

    @cached_property
    def _competition(self) -> Competition:
        return Competition(self.sample.index.records, self.sample.similarities.pairs)

    @cached_property
    def _random_in_sample(self) -> tuple[Pairs, Ints | slice, Ints]:
        """Gives the random pairs of sampled records, and their places in both lists of pairs."""
        sampled, among_random = self.random.located_among(self.sample.rows)
        return sampled, among_random, self.sample.similarities.pairs.find(sampled)

    @cached_property
    def _cell_matrix(self) -> csc_matrix:
        """Marks each pair's cell in every comparison, so that one product counts them all."""
        count, pairs = len(self.roles), len(self.sample.similarities.pairs)
        cells = np.array(self.observed.cells, np.int32).reshape(count, pairs)
        rows = (cells.T + len(LEVEL_OF_CELL) * np.arange(count, dtype=np.int32)).ravel()
        entries = (np.ones(len(rows)), rows, count * np.arange(pairs + 1))
        return csc_matrix(entries, shape=(count * len(LEVEL_OF_CELL), pairs))

    def step(self, model: UnsupervisedModel) -> tuple[UnsupervisedModel, Floats]:
        """Gives a better model, and each pair's chance of being a match under this one."""
        similarities, records = self.sample.similarities, self.sample.index.records
        pairs = similarities.pairs
        match, *siblings = model.against_strangers(self.observed)
        others = against_any(siblings)
        scores = self._competition.scores(model.capped(self.observed, match - others))
        cluster_of = self.clusterer(scores)
        together, sizes = pairs.share(cluster_of), np.bincount(cluster_of)
        # Pairs that a third record joins show how unlike two matches can be.
        matches = np.maximum(scores, together & (sizes[cluster_of[pairs.left]] > 2))
        # Blocking finds only some of the pairs within a large cluster. An employer's is far
        # larger than a person's, so clusters with second parties are counted by themselves.
        has_party = (np.bincount(cluster_of, records.is_party) > 0).astype(int)
        of_pair = has_party[cluster_of[pairs.left]]
        within = np.bincount(cluster_of[pairs.left], together, len(sizes))
        # A crowd that keys have chained has so many pairs that they would make any match likely.
        is_crowd = (sizes > CROWD) & model.plan.blocks_by_keys
        every = np.bincount(has_party, np.where(is_crowd, within, sizes * (sizes - 1) / 2), 2)
        unseen = ((every + 1) / (np.bincount(has_party, within, 2) + 1))[of_pair]

        def refitted_kinds() -> list[PairKind]:
            return [self._matches(model, matches, unseen)] + [
                self._siblings(model, kind, (1 - matches) * np.exp(log_odds - others))
                for kind, log_odds in zip(model.kinds[1:], siblings, strict=True)
            ]

        def refitted_comparisons() -> tuple[Comparison, ...]:
            strangers = self._strangers_among_random(matches, cluster_of)
            return fit_comparisons(self.sample.index, self.roles, self.random_levels, strangers)

        kinds, comparisons = both(refitted_kinds, refitted_comparisons)
        ceilings = model.ceilings
        if records.one_per_cluster.any():
            is_match = self._competition.constrained(match - others) > 0
            ceilings = _plain(sources.ceilings(records, pairs, similarities.likeness(), is_match))
        return structs.replace(
            model,
            comparisons=comparisons,
            kinds=_tied(comparisons, kinds, model.branches),
            ceilings=ceilings,
            moved=self._moved(model, scores),
        ), matches

    def _moved(self, model: UnsupervisedModel, scores: Floats) -> float:
        """Estimates the share of matches that have two addresses.

        Until the user says, shared tax numbers show it for companies.
        """
        if not model.is_of_companies or model.branches:
            return model.moved

        def best_levels(role: Role) -> Ints:
            seen = zip(model.comparisons, self.observed.cells, strict=True)
            levels = [LEVEL_OF_CELL[cells] for each, cells in seen if each.role is role]
            known = [np.where(each == MISSING, -1, each) for each in levels]
            return reduce(np.maximum, known, np.full(len(scores), -1))

        sites, worth = best_levels(Role.SITE), priors.AT_ANOTHER_SITE_PAIRS
        counts = scores * (best_levels(Role.REGISTRATION) == Level.EQUAL) * (sites >= 0)
        found = counts[sites < Level.ALIKE].sum()
        return float((found + worth * priors.AT_ANOTHER_SITE[None]) / (counts.sum() + worth))

    def _matches(self, model: UnsupervisedModel, chances: Floats, unseen: Floats) -> PairKind:
        index, pairs, kind = self.sample.index, self.sample.similarities.pairs, model.kinds[0]
        copies = self._share_of_copies * sources.pair_counts(index.records.schema, index.statistics)
        found = np.maximum(self._by_sources(chances * unseen), copies)
        # The pairs of one cluster repeat each other, so a record's pairs count as one in all.
        size = len(index.records)
        partners = np.bincount(pairs.left, chances, size) + np.bincount(pairs.right, chances, size)
        counts = chances / np.maximum(partners[pairs.left], partners[pairs.right]).clip(min=1)
        # Many unlikely pairs could turn the matches into whatever else the other kinds fit badly.
        # So together they count for no more than a share of what the likely ones do.
        is_unlikely = chances < 0.5
        room = _UNLIKELY_SHARE * counts[~is_unlikely].sum()
        counts[is_unlikely] *= min(1, room / (counts[is_unlikely].sum() + 1e-9))
        counts /= 1 + index.statistics.records / priors.RECORDS_TO_DOUBLE
        beliefs = [PRIORS[each.role].match for each in model.comparisons]
        learnt = [*self._chances(model, kind, beliefs, counts)]
        if model.is_of_people or model.is_of_companies:
            learnt = [*map(_without_faint_hits, learnt, beliefs)]
        return PairKind(
            Kinship.MATCH,
            sources.match_log_odds(index.records.schema, index.statistics, priors.MATCHES, found),
            tuple(learnt),
            self._leads(counts, priors.MATCH_LEADS, priors.MATCH_LEADS_PAIRS),
        )

    @cached_property
    def _share_of_copies(self) -> float:
        """Estimates the share of pairs that are exact copies.

        Random pairs that are equal in everything bound the share of matches from below.
        """
        levels = self.random_levels[[role is not Role.GENERATION for role in self.roles.values()]]
        if len(levels) < 2:
            return 0
        copies = int((levels == Level.EQUAL).all(axis=0).sum())
        return max(copies - _COPIES_BY_LUCK, 0) / max(len(self.random), 1)

    def _siblings(self, model: UnsupervisedModel, kind: PairKind, chances: Floats) -> PairKind:
        schema, statistics = self.sample.index.records.schema, self.sample.index.statistics
        if kind.differs_in:
            rate = priors.NAMESAKES_A_RECORD[kind.differs_in]
        elif kind.kind is Kinship.HOMONYMS:
            rate = priors.HOMONYMS_A_RECORD
        elif difference := COMPANY_KINDS[model.branches].get(kind.kind):
            rate = difference.expected_among(statistics.records) / statistics.records
        else:
            is_relatives = kind.kind is Kinship.RELATIVES
            rate = priors.RELATIVES_A_RECORD if is_relatives else priors.LOOKALIKES_A_RECORD
            beliefs = [PRIORS[each.role].sibling for each in model.comparisons]
            kind = structs.replace(
                kind,
                chances=tuple(self._chances(model, kind, beliefs, chances)),
                leads=self._leads(chances, priors.SIBLING_LEADS, priors.SIBLING_LEADS_PAIRS),
            )
        found = self._by_sources(chances)
        odds = sources.prior_log_odds(schema, statistics, rate * statistics.records, found)
        return structs.replace(kind, priors=odds)

    def _by_sources(self, chances: Floats) -> Floats:
        count = len(self.sample.index.statistics.source_sizes) ** 2
        return self.sample.scale * np.bincount(self.observed.source_pairs, chances, count)

    def _chances(
        self, model: UnsupervisedModel, kind: PairKind, beliefs: list[Belief], counts: Floats
    ) -> Iterator[tuple[float, ...]]:
        totals = self.sample.scale * (self._cell_matrix @ counts).reshape(-1, len(LEVEL_OF_CELL))
        for comparison, before, by_cell, belief in zip(
            model.comparisons, kind.chances, totals, beliefs, strict=True
        ):
            by_cell[LEVEL_OF_CELL == MISSING] = 0
            # Values that agree may still have done so by accident.
            misses = by_cell * (before[0] / comparison.bayes_factors(before))
            by_level = np.bincount(LEVEL_OF_CELL, by_cell - misses)[:MISSING].astype(float)
            by_level[Level.DIFFERENT] = misses.sum()
            yield _plain(_posterior(belief, by_level))

    def _leads(self, counts: Floats, prior: tuple[float, ...], worth: float) -> tuple[float, ...]:
        if self.observed.leads is None:
            return prior
        total = self.sample.scale * np.bincount(self.observed.leads, counts, len(prior))
        total += worth * np.array(prior)
        return _plain(total / total.sum())

    def _strangers_among_random(self, matches: Floats, cluster_of: Ints) -> Floats:
        """Duplicates among the random pairs would make agreement look like an accident."""
        sampled, among_random, among_pairs = self._random_in_sample
        scores, strangers = np.append(matches, 0)[among_pairs], np.ones(len(self.random))
        strangers[among_random] = 1 - np.maximum(scores, sampled.share(cluster_of))
        return strangers


def _posterior(belief: Belief, counts: Floats) -> Floats:
    prior = belief.chances
    if isinf(belief.pairs):
        return prior
    free = len(prior) - belief.fixed_hits
    learnt = (counts + belief.pairs * prior)[:free]
    return np.append(learnt / learnt.sum() * prior[:free].sum(), prior[free:])


def _without_faint_hits(chances: tuple[float, ...], belief: Belief) -> tuple[float, ...]:
    """Compatriots' names, streets and phones are faintly alike, and matches must not learn that."""
    capped, faint = np.array(chances), slice(Level.SLIGHTLY_ALIKE, Level.ALIKE)
    capped[faint] = np.minimum(capped[faint], belief.chances[faint])
    capped[Level.DIFFERENT] += 1 - capped.sum()
    return _plain(capped)


def _tied(
    comparisons: tuple[Comparison, ...], kinds: list[PairKind], branches: Branches | None
) -> tuple[PairKind, ...]:
    """Gives the other kinds the matches' chances wherever they agree as matches do."""
    match, relatives, lookalikes, *namesakes = kinds
    always_missed = (1.0,) + (0.0,) * Level.EQUAL
    widest = max((x.u[Level.EQUAL] for x in comparisons if x.role is Role.PLACE), default=0)

    def missed(share: float, place: int) -> tuple[float, ...]:
        mixed = [always_missed, match.chances[place]]
        return _plain(np.average(mixed, axis=0, weights=[share, 1 - share]))

    def chances(kind: PairKind, place: int, comparison: Comparison) -> tuple[float, ...]:
        role = comparison.role
        if difference := COMPANY_KINDS[branches].get(kind.kind):
            return missed(difference.unrelated.get(role, 0), place)
        if kind.kind is Kinship.RELATIVES:
            is_apart = PRIORS[role].is_own
        elif kind.kind is Kinship.HOMONYMS:
            # They share the widest place, and a narrower one as often as others there do.
            if role is Role.PLACE and widest > _WIDELY_SHARED:
                return missed(1 - comparison.u[Level.EQUAL] / widest, place)
            return match.chances[place] if role in _OF_HOMONYMS else always_missed
        elif role is kind.differs_in:
            is_of_colleagues = role is Role.SURNAME
            return _plain(priors.COLLEAGUES_SURNAMES.chances) if is_of_colleagues else always_missed
        else:
            # Colleagues who share a given name, or a father and son, were born on other days.
            is_born_apart = kind.differs_in in (Role.SURNAME, Role.GENERATION)
            is_apart = role in _PERSONAL or (is_born_apart and role is Role.BIRTHDATE)
        return (relatives if is_apart else match).chances[place]

    def tied(kind: PairKind) -> PairKind:
        found = tuple(chances(kind, *each) for each in enumerate(comparisons))
        return structs.replace(kind, chances=found)

    others = (structs.replace(tied(kind), leads=match.leads) for kind in namesakes)
    return match, tied(relatives), lookalikes, *others


def _plain(values: Floats) -> tuple[float, ...]:
    return tuple(values.tolist())
