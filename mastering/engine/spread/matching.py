"""From compared pairs in parts to clusters, as `matching.match_by_learning` goes on one machine."""

from typing import NamedTuple

import numpy as np

from mastering.engine.comparing.similarities import Similarities
from mastering.engine.core.decisions import Decisions
from mastering.engine.core.pairs import Pairs, Scored
from mastering.engine.core.progress import Progress
from mastering.engine.learning.candidates import Candidates
from mastering.engine.learning.fellegi_sunter import UnsupervisedModel
from mastering.engine.learning.model import Model
from mastering.engine.matching import with_linked_pairs
from mastering.engine.spread.clustering import Clusters, cluster_parts
from mastering.engine.spread.parts import Parts
from mastering.engine.spread.scoring import Compared, train_and_score
from mastering.engine.spread.spread_records import Some, SpreadRecords


class Matched(NamedTuple):
    model: Model
    threshold: float
    scored: Parts[Scored]
    """Without those that clustering added."""
    clusters: Clusters


def match_parts(
    compared: Compared,
    unsupervised: UnsupervisedModel,
    rule_links: Parts[Pairs],
    decisions: Decisions,
    chosen_threshold: float | None,
    seed: int,
    progress: Progress,
) -> Matched:
    progress("Scoring pairs", 0)
    model, scored = train_and_score(compared, unsupervised, decisions, chosen_threshold, seed)
    records, census = compared.cleaned.records, compared.cleaned.census
    threshold = chosen_threshold or model.threshold

    def with_linked(some: Some, known: Scored) -> Scored:
        nothing = dict.fromkeys(unsupervised.features, np.empty(0, np.float32))
        candidates = Candidates(
            some.index(census), Similarities(Pairs.union([]), nothing), unsupervised
        )
        return with_linked_pairs(candidates, model, *known, threshold, seed)

    progress("Clustering", 0.4)
    more_pairs = None if compared.by_tokens else with_linked
    clusters = cluster_parts(records, scored, rule_links, decisions, threshold, more_pairs)
    return Matched(model, threshold, scored, clusters)


def match_parts_by_rules(
    records: SpreadRecords, links: Parts[Pairs], decisions: Decisions
) -> Clusters:
    unscored = records.workers.spread([Scored.joined([])])
    return cluster_parts(records, unscored, links, decisions, Model().threshold)
