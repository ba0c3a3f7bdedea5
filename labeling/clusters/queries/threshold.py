from typing import NamedTuple

import numpy as np

from labeling.clusters.queries import decisions_of
from mastering.blocking.store import load_records, load_scores
from mastering.engine.core.errors import InputError
from mastering.engine.graded_matching import kept_apart
from mastering.engine.identity.changes import Change, changes
from mastering.engine.matching import Matches, recluster
from mastering.entities.models import ClusterRun
from mastering.entities.queries import current_outputs
from mastering.entities.queries.changes import count_each
from mastering.entities.queries.clusters import Clusters, numbered
from mastering.entities.queries.relationships import related_pairs
from mastering.entities.queries.rules import data_for_a_job
from mastering.entities.store import load_links


class ThresholdPreview(NamedTuple):
    threshold: float
    clusters: int
    clusters_now: int
    largest: int
    changes: dict[str, int]


def preview_threshold(run: ClusterRun, threshold: float) -> ThresholdPreview:
    """Clusters the run's scores again. A new run also retrains, if the labels have changed."""
    if run.pair_run is None:
        raise InputError("Rules alone made these clusters, so there are no scores to cut.")
    records = load_records(run.pair_run) if run.pair_run.folder.exists() else run.records.cleaned()
    decisions = decisions_of(run.project).within(records)
    (pairs, scores), links = load_scores(run), load_links(run)
    clustering = recluster(records, pairs, scores, links, decisions, threshold)
    if (rules := current_outputs(run.project, run.schema_version).merge_list).keep_apart:
        data = data_for_a_job(run, records)
        matches = Matches(pairs, scores, links, clustering, threshold)
        related = related_pairs(run.project)
        clustering = kept_apart(data, matches, rules, decisions, related).clustering
    after = clustering.cluster_of
    before, ids = numbered(Clusters(run).every_id())
    sizes, kinds = np.bincount(after), [Change.MERGED, Change.SPLIT, Change.MOVED]
    counts = count_each(changes(before, after), [*kinds])
    return ThresholdPreview(threshold, len(sizes), len(ids), int(sizes.max()), counts)
