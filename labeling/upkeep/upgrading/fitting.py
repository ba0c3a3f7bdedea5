"""Fits this release's model on a batch's records, cleaned as this release cleans them.

A pair run keeps its pairs and their scores, and gets the new cleaned values and similarities.
Where its folder has been pruned, the pairs are found again, and are not stored.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from labeling.upkeep.upgrading.batches import Batch
from mastering.blocking import store
from mastering.blocking.models import PairRun
from mastering.engine import pipeline
from mastering.engine.blocking.model import BlockingModel
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.comparing.similarities import Similarities
from mastering.engine.core.decisions import Decisions
from mastering.engine.core.pairs import Pairs
from mastering.engine.learning.fellegi_sunter import UnsupervisedModel
from mastering.engine.learning.model import Model
from mastering.engine.preparing.prepare import prepare
from mastering.engine.spread import scoring
from mastering.engine.spread.blocking import find_pairs
from mastering.engine.spread.engines import on_disk
from mastering.engine.spread.parts import Workers, by_ranges, runs_of_rows
from mastering.engine.spread.preparing import counted, prepare_parts
from mastering.engine.spread.spread_records import Some, SpreadRecords
from mastering.sources.files import RecordFiles
from mastering.sources.prepared import row_pieces


class Fit(NamedTuple):
    unsupervised: UnsupervisedModel
    train: Callable[[Decisions], Model]


@contextmanager
def fitted(batch: Batch) -> Iterator[Fit]:
    project, source = batch.project, batch.kept[0]
    run = source if isinstance(source, PairRun) else None
    files, blocking = source.records, batch.pair_runs[0].blocking_model
    files.finish_rewriting()
    if project.spark_master and not blocking.group_identical:
        # It may be too large for memory, and starting must not wait for a cluster.
        half_of_the_memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2
        with on_disk(half_of_the_memory, project.scratch) as workers:
            yield _in_parts(files, run, blocking, project.seed, workers)
    else:
        yield _in_memory(files, run, blocking, project.seed)


def _in_memory(files: RecordFiles, run: PairRun | None, blocking: BlockingModel, seed: int) -> Fit:
    originals = files.originals()
    prepared = prepare(originals)
    index = RecordIndex(prepared.records)
    generated = store.load_generated(run) if run else pipeline.find_pairs(index, blocking)
    candidates = pipeline.weigh_pairs(index, generated, seed)
    if run:
        files.rewrite([(originals, prepared)])
        store.replace_similarities(run, [candidates.similarities])

    def train(decisions: Decisions) -> Model:
        return pipeline.resolve(candidates, decisions.within(index.records), seed).model

    return Fit(candidates.unsupervised, train)


def _in_parts(
    files: RecordFiles, run: PairRun | None, blocking: BlockingModel, seed: int, workers: Workers
) -> Fit:
    pieces = (Some(rows, files.originals(rows)) for rows in row_pieces(files, workers))
    originals = SpreadRecords.of(workers, workers.spread(pieces))
    prepared, _ = prepare_parts(originals)
    parts = originals.parts.join(prepared, lambda some, own: Some(some.rows, own.records))
    cleaned = counted(SpreadRecords.of(workers, parts))
    if run:
        size = store.stored_pairs(run)
        places = runs_of_rows(size, cleaned.records.parts_for(size))
        found = workers.spread(store.load_finds(run, each) for each in places)
    else:
        found = find_pairs(cleaned, blocking)
    anyhow = scoring.compare_parts(cleaned, found.map(lambda each: Pairs(each.keys)))
    # Stored pairs come in order, and the fit needs those of one record in one certain part.
    compared = scoring.Compared.of(cleaned, anyhow.features, anyhow.parts)
    unsupervised = scoring.fit_unsupervised(compared, seed)
    if run:
        files.rewrite(originals.parts.map(lambda some: some.records).beside(prepared).stream())
        in_order = by_ranges(compared.parts, lambda own: own.pairs.keys).map(Similarities.joined)
        store.replace_similarities(run, in_order.stream())

    def train(decisions: Decisions) -> Model:
        present = decisions.within(cleaned.records.named([*decisions.records]).records)
        return scoring.train_and_score(compared, unsupervised, present, None, seed)[0]

    return Fit(unsupervised, train)
