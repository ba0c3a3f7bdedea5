"""The model that needs no labels: weights of evidence, and a regression where that does better.

The regression is taught by the clusters of the round before. That can find the far members of large
entities, and it can also run away. True matches are transitive, so the round that is kept is the
one whose pairs disagree least with the clusters made from them.
"""

from typing import Literal

import numpy as np
from msgspec import Struct, structs

from mastering.engine.comparing.census import Census
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.comparing.similarities import Feature, Similarities
from mastering.engine.core.arrays import Floats, Mask
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.progress import Progress, part_of, unwatched
from mastering.engine.core.records import Records
from mastering.engine.learning.evidence import Clusterer, Evidence, fit_evidence
from mastering.engine.learning.features import features_of
from mastering.engine.learning.fields import mean_present
from mastering.engine.learning.households import has_people
from mastering.engine.learning.likeness import likeness_log_odds
from mastering.engine.learning.regression import Examples, Regression, fit_regression, sample
from mastering.engine.learning.rivals import Rivals
from mastering.engine.learning.sources import across_sources, capped

_FEWEST_RECORDS = 30
_ROUNDS = 20
_AS_GOOD = 1.1
_SETTLED = 0.01
_TRANSITIVE = 0.06
_INCOHERENT = 0.5
_RUNNING_AWAY = 0.06
_EXAMPLES_WEIGHT = 20
_CROWDING = 3
_WARY_ODDS = 0.5


class Baseline(Struct, frozen=True):
    """With neither evidence nor a regression there was too little to fit, and likeness decides."""

    features: tuple[Feature, ...]
    centres: tuple[float, ...]
    """The mean of each feature among the pairs that it was fitted on."""
    census: Census
    """Of all the records that it was fitted for."""
    evidence: Evidence | None = None
    regression: Regression | None = None
    format: Literal[1] = 1

    def capped(self, records: Records, pairs: Pairs, log_odds: Floats) -> Floats:
        if self.evidence is None:
            return log_odds
        return capped(records, pairs, self.evidence.ceilings, log_odds)


def fit_baseline(
    index: RecordIndex,
    similarities: Similarities,
    random: Similarities,
    clusterer: Clusterer,
    scale: float,
    seed: int,
    progress: Progress = unwatched,
) -> Baseline:
    """`random` is of random pairs. In a sample, each of the other pairs stands for `scale`."""
    centres = tuple(map(mean_present, similarities.values.values()))
    if len(index.records) < _FEWEST_RECORDS or not len(similarities.pairs):
        return Baseline(tuple(similarities.values), centres, index.census)
    evidence = fit_evidence(
        index, similarities, random, clusterer, scale, seed, part_of(progress, 0, 0.5)
    )
    start = Baseline(tuple(similarities.values), centres, index.census, evidence)
    if evidence and evidence.relatives:
        # Left to itself a regression merges whole households, and they are just as transitive.
        return start
    return _self_trained(start, index, similarities, clusterer, seed, part_of(progress, 0.5, 1))


def _self_trained(
    start: Baseline,
    index: RecordIndex,
    similarities: Similarities,
    clusterer: Clusterer,
    seed: int,
    progress: Progress,
) -> Baseline:
    records, pairs = index.records, similarities.pairs
    judged, rivals = across_sources(records, pairs), Rivals(records, pairs)
    if start.evidence:
        log_odds = start.evidence.log_odds(records, similarities)
    else:
        log_odds = likeness_log_odds(index, similarities)
    scores = rivals.scores(start.capped(records, pairs, log_odds))
    together = pairs.share(clusterer(scores))
    best, least = start, _disagreement(scores[judged], together[judged])
    # More rounds would only gather namesakes. But free text can be transitive with half of its
    # matches missing, and one record per source makes any clusters so.
    has_rivals = records.one_per_cluster.any()
    if start.evidence and least < _TRANSITIVE and not (has_rivals or index.census.has_free_text):
        return start
    # Branches of a chain and models of a line look alike, and only rivals would keep them apart.
    has_lookalikes = not has_rivals and not has_people(index)
    features = features_of(records, similarities, start.centres, start.evidence)
    for done in range(_ROUNDS):
        progress("Learning", done / _ROUNDS)
        # Until the clusters agree with the scores, they have not grown enough to overrule them.
        is_coherent = least < _INCOHERENT
        apart = ~together & (is_coherent | (scores < 0.5))
        least_odds = _WARY_ODDS if is_coherent and has_lookalikes else 1
        regression = fit_regression(_verdicts(together, apart, least_odds, seed), features)
        if regression is None:
            break
        scores = rivals.scores(start.capped(records, pairs, regression.log_odds(features)))
        cluster_of = clusterer(scores)
        if np.bincount(cluster_of).max() > len(records) / 2:
            return start  # one cluster of everything is transitive too
        before, together = together, pairs.share(cluster_of)
        disagreement = _disagreement(scores[judged], together[judged])
        least = min(least, disagreement)
        if disagreement <= least * _AS_GOOD:
            best = structs.replace(start, regression=regression)
        has_settled = (before != together).sum() <= _SETTLED * together.sum()
        if has_settled or (is_coherent and disagreement > least + _RUNNING_AWAY):
            break
    return best


def _verdicts(together: Mask, apart: Mask, least_odds: float, seed: int) -> list[Examples]:
    """Matches weigh `least_odds` of the others, unless clustered pairs crowd the candidates.

    Then entities outgrow a record's neighbours, and many pairs between clusters are matches too.
    """
    inside = int(together.sum())
    odds = max(least_odds, _CROWDING * inside / max(len(together) - inside, 1))
    weight = _EXAMPLES_WEIGHT / (1 + odds)
    return [
        Examples(sample(together, seed), True, weight * odds),
        Examples(sample(apart, seed), False, weight),
    ]


def _disagreement(scores: Floats, together: Mask) -> float:
    return int(((scores > 0.5) != together).sum()) / max(int(together.sum()), 1)
