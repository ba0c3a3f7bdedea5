"""The heavy stages on either engine, for a caller that holds records and results in memory."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine import pipeline
from mastering.engine.blocking.blocker import Finds
from mastering.engine.blocking.generate import Generated
from mastering.engine.blocking.model import BlockingModel
from mastering.engine.clustering.cluster import Clustering
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.comparing.similarities import Similarities
from mastering.engine.core.arrays import renumber
from mastering.engine.core.decisions import Decisions
from mastering.engine.core.errors import InputError
from mastering.engine.core.pairs import Pairs, Scored
from mastering.engine.core.progress import Progress, part_of
from mastering.engine.core.records import Records
from mastering.engine.learning.candidates import Candidates
from mastering.engine.matching import Data, Matches, links_by_rule, match_by_learning
from mastering.engine.preparing.prepare import Prepared, prepare
from mastering.engine.settings import Matching
from mastering.engine.spread import blocking, scoring
from mastering.engine.spread.matching import match_parts
from mastering.engine.spread.parts import Workers, by_lot
from mastering.engine.spread.preparing import counted, prepare_parts
from mastering.engine.spread.spread_records import Some, SpreadRecords, parts_for, text_bytes_of

_NO_GROUPS = (
    "Spark does not group identical records. Turn that off in the blocking model and generate "
    "the pairs again, or choose the embedded engine."
)


class Embedded:
    def prepare(self, originals: Records, progress: Progress) -> Prepared:
        return prepare(originals, progress)

    def find_candidates(
        self, index: RecordIndex, model: BlockingModel, seed: int, progress: Progress
    ) -> tuple[Generated, Candidates]:
        generated = pipeline.find_pairs(index, model, part_of(progress, 0, 0.35))
        return generated, pipeline.weigh_pairs(index, generated, seed, part_of(progress, 0.35, 1))

    def match_by_learning(
        self,
        data: Data,
        candidates: Candidates,
        settings: Matching,
        decisions: Decisions,
        seed: int,
        progress: Progress,
    ) -> Matches:
        return match_by_learning(data, candidates, settings, decisions, seed, progress)


class OnWorkers(Embedded):
    def __init__(self, workers: Workers) -> None:
        self._workers = workers

    def prepare(self, originals: Records, progress: Progress) -> Prepared:
        progress("Cleaning values", 0)
        spread = _spread(self._workers, originals)
        parts, habits = prepare_parts(spread)
        found, starts = list(parts.stream()), spread.homes.edges[:-1].tolist()
        records = Some.joined(
            [Some(spread.homes.rows_of(n), x.records) for n, x in enumerate(found)]
        )
        ignored = pa.concat_tables(
            each.ignored.set_column(1, "row", pc.add(each.ignored["row"], start))
            for each, start in zip(found, starts, strict=True)
        )
        names = pa.array([each.name for each in originals.schema.cleaned], pa.string())
        in_order = ignored.take(pc.sort_indices(pc.index_in(ignored["attribute"], names)))
        return Prepared(records.records, in_order, habits.doubts)

    def find_candidates(
        self, index: RecordIndex, model: BlockingModel, seed: int, progress: Progress
    ) -> tuple[Generated, Candidates]:
        if model.group_identical:
            raise InputError(_NO_GROUPS)
        progress("Finding pairs", 0)
        cleaned = counted(_spread(self._workers, index.records))
        found = blocking.find_pairs(cleaned, model)
        progress("Comparing records", 0.4)
        compared = scoring.compare_parts(cleaned, found.map(lambda each: Pairs(each.keys)))
        progress("Learning", 0.8)
        baseline = scoring.fit_baseline(compared, seed)
        keys, clauses = Finds.merged(list(found.stream()))
        similarities = Similarities.joined(list(compared.parts.stream()))
        generated = Generated(Pairs(keys), clauses, np.arange(len(index.records)))
        return generated, Candidates(index, similarities, baseline)

    def match_by_learning(
        self,
        data: Data,
        candidates: Candidates,
        settings: Matching,
        decisions: Decisions,
        seed: int,
        progress: Progress,
    ) -> Matches:
        records, similarities = candidates.records, candidates.similarities
        if records.leader_of is not None:
            raise InputError(_NO_GROUPS)
        cleaned, links = (
            counted(_spread(self._workers, records)),
            links_by_rule(data, settings.rules),
        )
        count = cleaned.records.parts_for(len(candidates.pairs))
        places = dict(by_lot(candidates.pairs.left, count))
        parts = self._workers.spread(
            similarities.take(places.get(n, np.empty(0, int))) for n in range(count)
        )
        compared = scoring.Compared(cleaned, candidates.baseline.features, parts)
        matched = match_parts(
            compared,
            candidates.baseline,
            self._workers.spread([Pairs.union(links)]),
            decisions,
            settings.threshold,
            seed,
            progress,
        )
        pairs, scores = Scored.joined(list(matched.scored.stream()))
        cluster_of = renumber(np.concatenate(list(matched.clusters.first_of.stream())))
        constraints = decisions.among(records)
        taught_on = candidates.pairs | constraints.labelled
        own = Scored(taught_on, scores[pairs.find(taught_on)])
        learnt = pipeline.resolution_of(records, matched.model, own, constraints)
        clustering = Clustering(cluster_of, matched.clusters.overruled)
        return Matches(pairs, scores, links, clustering, matched.threshold, learnt)


def _spread(workers: Workers, records: Records) -> SpreadRecords:
    count = min(len(records), parts_for(workers, text_bytes_of(records)))
    runs = np.array_split(np.arange(len(records)), count)
    return SpreadRecords.of(workers, workers.spread(Some(x, records.take(x)) for x in runs))
