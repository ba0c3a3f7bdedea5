"""Fits this release's model on a batch's records, cleaned as this release cleans them.

A pair run keeps its pairs and their scores, and gets the new cleaned values and similarities.
Where its folder has been pruned, the pairs are found again, and are not stored.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from mastering.blocking import store
from mastering.blocking.models import PairRun
from mastering.engine import pipeline
from mastering.engine.backends.dataset import dataset_of, find_records
from mastering.engine.blocking.stage import find_pairs
from mastering.engine.comparing.stage import index_records
from mastering.engine.core.decisions import Decisions
from mastering.engine.learning.fellegi_sunter import UnsupervisedModel
from mastering.engine.learning.model import Model
from mastering.engine.plan import Plan
from mastering.engine.preparing.stage import prepare_records
from mastering.projects.services.engine import embedded_backend
from mastering.sources.prepared import row_pieces
from mastering.upkeep.upgrading.batches import Batch


class Fit(NamedTuple):
    unsupervised: UnsupervisedModel
    train: Callable[[Decisions], Model]


@contextmanager
def fitted(batch: Batch) -> Iterator[Fit]:
    project, source = batch.project, batch.kept[0]
    run = source if isinstance(source, PairRun) else None
    files, blocking = source.records, batch.pair_runs[0].blocking_model
    files.finish_rewriting()
    # Not on Spark, since starting must not wait for a cluster.
    with embedded_backend(project) as backend:
        originals = dataset_of(
            backend, backend.distribute(map(files.originals, row_pieces(files, backend)))
        )
        prepared = prepare_records(originals)
        records = index_records(cleaned := prepared.map(lambda own: own.records))
        blocked = store.load_blocked(run, cleaned) if run else find_pairs(records, blocking)
        pairs = pipeline.weigh_pairs(records, blocked, Plan.of(records.statistics), project.seed)
        if run:
            files.rewrite(originals.partitions.zip(prepared.partitions).stream())
            store.replace_similarities(run, pairs.compared.similarities)

        def train(decisions: Decisions) -> Model:
            present = decisions.within(find_records(cleaned, [*decisions.records]).values)
            return pairs.including_labelled(present).train(present, project.seed)

        yield Fit(pairs.unsupervised, train)
