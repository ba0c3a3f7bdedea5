"""Fellegi-Sunter weights, fitted with no labels by a few steps of EM.

EM starts from mutual nearest neighbours, and stops early because it drifts. Pairs that share a
cluster count as matches whatever their own score: they show how unlike two matches can be.
"""

from collections.abc import Callable, Iterator

import numpy as np
from msgspec import Struct, structs
from scipy.special import expit

from mastering.engine.comparing.index import RecordIndex
from mastering.engine.comparing.similarities import Similarities
from mastering.engine.core.arrays import Floats, Ints, Mask
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.progress import Progress
from mastering.engine.core.records import Records
from mastering.engine.learning import sources
from mastering.engine.learning.causes import START, Cause, Term
from mastering.engine.learning.fields import (
    Field,
    bands_of,
    field_features,
    fit_field,
    match_shares,
    shares,
    votes,
)
from mastering.engine.learning.households import (
    Relatives,
    differ_in_person,
    fit_shift,
    has_households,
)
from mastering.engine.learning.likeness import likeness_log_odds
from mastering.engine.learning.rivals import Rivals
from mastering.engine.learning.sampling import SAMPLED_PAIRS

_STEPS = 4
_TOO_ALIKE = 0.7

Clusterer = Callable[[Floats], Ints]
"""Takes the pairs' scores, and gives each record's cluster."""


class Evidence(Struct, frozen=True):
    fields: tuple[Field, ...]
    priors: tuple[float, ...]
    """The log-odds of a match for each two sources."""
    ceilings: tuple[float, ...]
    """The highest score within each source."""
    relatives: Relatives | None = None

    def weights(self, similarities: Similarities) -> list[Floats]:
        return [
            each.weigh(similarities, bands_of(similarities, each.feature)) for each in self.fields
        ]

    def log_odds(self, records: Records, similarities: Similarities) -> Floats:
        bands = [bands_of(similarities, each.feature) for each in self.fields]
        return _weigh(self, records, similarities, bands)[0]

    def terms(self, records: Records, similarities: Similarities) -> Iterator[Term]:
        """As far as relatives are the likelier alternative, a value is weighed against theirs."""
        bands = [bands_of(similarities, each.feature) for each in self.fields]
        weights = self.weights(similarities)
        if self.relatives:
            weights = self.relatives.discounted(weights, bands)
        yield START, _weigh(self, records, similarities, bands)[0] - np.sum(weights, axis=0)
        causes = (Cause.of(field.feature.attribute) for field in self.fields)
        yield from zip(causes, weights, strict=True)


def fit_evidence(
    index: RecordIndex,
    similarities: Similarities,
    random: Similarities,
    clusterer: Clusterer,
    scale: float,
    seed: int,
    progress: Progress,
) -> Evidence | None:
    """None with one attribute, or if the records are too alike to show what chance agreement is."""
    records = index.records
    if len(index.columns) < 2:
        return None
    if np.median(random.likeness()) > _TOO_ALIKE:
        return None
    if similarities.is_lean or not index.census.is_large:
        return _fitted(index, similarities, random, clusterer, scale, progress)

    sample = similarities.take(_sampled(records, similarities.pairs, seed))
    scale = len(similarities.pairs) / len(sample.pairs)
    evidence = _fitted(index, sample, random, None, scale, progress)
    # A sample seldom holds both witnesses of a pair.
    pairs = similarities.pairs
    is_match = Rivals(records, pairs).shared_out(evidence.log_odds(records, similarities)) > 0
    ceilings = sources.ceilings(records, pairs, similarities.likeness(), is_match)
    return structs.replace(evidence, ceilings=tuple(ceilings.tolist()))


def _fitted(
    index: RecordIndex,
    similarities: Similarities,
    random: Similarities,
    clusterer: Clusterer | None,
    scale: float,
    progress: Progress,
) -> Evidence:
    """Each pair stands for `scale` of them. A sample of single records' pairs has no clusterer."""
    records, pairs, census = index.records, similarities.pairs, index.census
    features = field_features(index)
    bands = [bands_of(similarities, each) for each in features]
    random_bands = [bands_of(random, each) for each in features]
    rivals = Rivals(records, pairs)
    likeness = similarities.likeness()
    # A source repeats itself more exactly than it repeats another, which would skew m.
    teaching = sources.across_sources(records, pairs)
    surest = _surest_pairs(likeness, rivals, teaching)
    matches: Floats = (surest & ~differ_in_person(records.schema, similarities)).astype(float)
    related: Floats | None = None
    overall = [shares(each, np.ones(len(each))) for each in random_bands]
    strangers, unseen = np.ones(len(random.pairs), bool), scale
    ceilings: tuple[float, ...] = ()
    # Among many records, hardly any random pair is a match.
    if clusterer and not census.is_large:
        cluster_of = clusterer(rivals.scores(likeness_log_odds(index, similarities)))
        strangers = ~random.pairs.share(cluster_of)
    for step in range(_STEPS):
        progress("Learning", step / _STEPS)
        us = [shares(each, strangers) for each in random_bands]
        ms = [match_shares(band, matches * teaching, u) for band, u in zip(bands, us, strict=True)]
        vote = votes(random, features, strangers)
        fields = tuple(map(fit_field, features, ms, us, overall, vote))
        relatives = None
        if has_households(index):
            count = matches.sum() / 2 if related is None else related.sum()
            relatives = Relatives(
                tuple(
                    fit_shift(records.schema, *each, related)
                    for each in zip(fields, bands, ms, us, strict=True)
                ),
                float(np.log((count * scale + 1) / (census.records**2 / 2))),
            )
        priors = sources.prior_log_odds(records, census.source_sizes, pairs, matches * unseen)
        evidence = Evidence(fields, tuple(priors.tolist()), (), relatives)

        log_odds, related = _weigh(evidence, records, similarities, bands)
        scores = rivals.scores(log_odds)
        if clusterer is None:
            matches = scores
            continue
        ceilings = tuple(sources.ceilings(records, pairs, likeness, scores > 0.5).tolist())
        scores *= sources.ceiling_of(records, pairs, ceilings)
        cluster_of = clusterer(scores)
        together, sizes = pairs.share(cluster_of), np.bincount(cluster_of)
        matches = np.maximum(scores, together)
        strangers = strangers if census.is_large else ~random.pairs.share(cluster_of)
        unseen = scale * float(sizes @ (sizes - 1) / 2 + 1) / (int(together.sum()) + 1)
    return structs.replace(evidence, ceilings=ceilings)


def _weigh(
    evidence: Evidence, records: Records, similarities: Similarities, bands: list[Ints]
) -> tuple[Floats, Floats | None]:
    """Each pair's log-odds of being a match, and its chance of being relatives."""
    weight = np.zeros(len(similarities.pairs), np.float32)
    for field, band in zip(evidence.fields, bands, strict=True):
        weight += field.weigh(similarities, band)
    log_odds = weight + np.array(evidence.priors)[sources.source_pairs(records, similarities.pairs)]
    if evidence.relatives is None:
        return log_odds, None
    relatives = evidence.relatives.log_odds(weight, bands)
    return log_odds - np.logaddexp(0, relatives), expit(relatives - np.logaddexp(0, log_odds))


def _surest_pairs(likeness: Floats, rivals: Rivals, among: Mask) -> Mask:
    """The better half of the pairs whose records are each other's nearest."""
    mutual: Mask = among & (rivals.leads(likeness).min(axis=0) >= 0)
    return mutual & (likeness >= np.median(likeness[mutual]))


def _sampled(records: Records, pairs: Pairs, seed: int) -> Ints:
    """The positions of all the pairs of some records, so that a pair comes with its rivals."""
    lots = np.random.default_rng(seed).random(len(records), np.float32)
    lowest = np.minimum(lots[pairs.left], lots[pairs.right])
    return np.flatnonzero(lowest <= max(SAMPLED_PAIRS / len(pairs) / 2, lowest.min()))
