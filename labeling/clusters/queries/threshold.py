from typing import NamedTuple

import numpy as np

from labeling.clusters.queries import decisions_of
from mastering.blocking.store import load_records, load_scores
from mastering.engine.core.errors import InputError
from mastering.engine.identity.changes import Change, changes
from mastering.engine.matching import recluster
from mastering.entities.models import ClusterRun
from mastering.entities.queries.changes import count_each
from mastering.entities.queries.clusters import Clusters, numbered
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
    after = recluster(records, *load_scores(run), load_links(run), decisions, threshold).cluster_of
    before, ids = numbered(Clusters(run).every_id())
    sizes, kinds = np.bincount(after), [Change.MERGED, Change.SPLIT, Change.MOVED]
    counts = count_each(changes(before, after), [*kinds])
    return ThresholdPreview(threshold, len(sizes), len(ids), int(sizes.max()), counts)
