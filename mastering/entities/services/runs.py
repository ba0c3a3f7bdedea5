"""Makes a cluster run, from the decisions that a higher app has gathered."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
import pyarrow as pa
from django.db import transaction

from mastering.blocking.models import NOT_REFITTED, PairRun
from mastering.blocking.store import (
    load_blocked,
    load_candidate_pairs,
)
from mastering.engine import pipeline
from mastering.engine.backends.dataset import Dataset, find_records
from mastering.engine.backends.memory import IN_MEMORY
from mastering.engine.backends.partitions import Backend, Partitions
from mastering.engine.blocking.stage import Blocked
from mastering.engine.clustering import stage
from mastering.engine.clustering.stage import Scores
from mastering.engine.core.arrays import Mask
from mastering.engine.core.decisions import Decisions
from mastering.engine.core.errors import InputError
from mastering.engine.core.progress import Progress, part_of
from mastering.engine.core.records import Records
from mastering.engine.identity.claims import ids_in
from mastering.engine.identity.summaries import summarize_clusters
from mastering.engine.incremental.delta import are_fresh
from mastering.engine.learning.reporting import model_report
from mastering.engine.learning.stage import CandidatePairs, score_by_model
from mastering.engine.result import Matches
from mastering.engine.rules.data import Data
from mastering.engine.settings import Matching, Method, Outputs
from mastering.entities.models import ClusterRun, Publication, Series
from mastering.entities.queries import column_to_adopt, needs_pairs, outputs_to_run
from mastering.entities.queries.changes import published_clusters
from mastering.entities.queries.claims import claims_in
from mastering.entities.queries.clusters import Clusters
from mastering.entities.queries.freshness import side_inputs
from mastering.entities.queries.groups import Groups
from mastering.entities.queries.relationships import related_pairs
from mastering.entities.queries.rules import stored_data
from mastering.entities.services.groups import save_groups
from mastering.entities.services.ledger import give_ids, note_changes
from mastering.entities.store import save_clusters
from mastering.jobs.models import Job, Kind
from mastering.jobs.services import start_job
from mastering.projects.fingerprints import DecisionDigests, Fingerprint, Input, digest
from mastering.projects.models import Member, Project, Role
from mastering.projects.services.engine import backend_of
from mastering.sources.models import RunWithRecords
from mastering.sources.prepared import prepared_run, row_pieces, stored_records
from mastering.sources.queries import required_version
from mastering.sources.table_files import write_plainly


@transaction.atomic
def start_cluster_run(verifier: Member) -> Job:
    """Takes the lock that edits take, so that each comes wholly before the run or is refused."""
    verifier.require(Role.VERIFIER)
    verifier.project.lock()
    return start_job(verifier, Kind.CLUSTER_RUN)


@dataclass(frozen=True)
class Scoring:
    """Holds the records that a run clusters, with their pairs and scores if it has any."""

    origin: RunWithRecords
    records: Dataset[Records]
    """These are the cleaned records of `origin`."""
    outputs: Outputs
    blocked: Blocked | None
    scores: Scores | None

    @cached_property
    def data(self) -> Dataset[Data]:
        return stored_data(self.origin, self.records, self.outputs)


def make_cluster_run(
    project: Project,
    decisions: Decisions,
    digests: DecisionDigests,
    progress: Progress,
    *,
    keeps_model: bool = False,
) -> ClusterRun:
    """Clusters all the records: by rules, by a model that it trains, or by the last model."""
    outputs, previous = outputs_to_run(project), ClusterRun.current(project)
    run = new_run(project, outputs, digests)
    progress("Loading records", 0)
    origin = _origin(project, outputs.matching, part_of(progress, 0, 0.1))
    with backend_of(project) as backend:
        records = stored_records(origin.records, backend)
        decisions = decisions.within(find_records(records, [*decisions.records]).values)
        run.label_count, blocked, scores = len(decisions.verdicts), None, None
        if isinstance(origin, PairRun):
            run.inputs |= origin.fingerprint.stored
            blocked = load_blocked(origin, records)
            if outputs.matching.method is Method.LEARNER:
                run.pair_run = origin
                pairs = load_candidate_pairs(origin, records, blocked)
                learning, seed = part_of(progress, 0.1, 0.5), project.seed
                if keeps_model and previous:
                    keep_model(run, previous, decisions)
                    threshold, model = run.matching.threshold, previous.model
                    scores = score_by_model(
                        pairs, decisions, threshold, seed, learning, model
                    ).scores
                else:
                    scores = _learn(run, pairs, decisions, learning)
        scoring = Scoring(origin, records, outputs, blocked, scores)
        matches = match_records(run, scoring, decisions, progress)

        progress("Assigning entity ids", 0.8)
        earlier = backend.distribute(_clusters_in_pieces(previous, backend))
        before = ids_in(records, earlier, Series.ENTITY.value)
        is_fresh = _are_fresh(origin, records, previous)
        ids = give_entity_ids(run, previous, scoring, matches.clusters, before, is_fresh)

        progress("Checking the clusters", 0.9)
        summaries, norms = summarize_clusters(records, matches.clusters, ids)
        finds = blocked.finds if blocked and scores else None
        save_clusters(run, origin.records, matches.clusters, ids, summaries.stream(), norms, finds)
        _note_changes(run, earlier, backend)
        if matches.group_of:
            save_groups(run, records, matches.graded, matches.group_of, is_fresh)
        note_grouping(run)
    return run


def match_records(
    run: ClusterRun, scoring: Scoring, decisions: Decisions, progress: Progress
) -> Matches:
    """Clusters the records, and saves the run's row."""
    records, outputs, blocked = scoring.records, scoring.outputs, scoring.blocked
    matches = pipeline.match(
        records,
        scoring.data,
        outputs,
        decisions,
        related_pairs(run.project) if outputs.merge_list.keep_apart else [],
        scoring.scores,
        blocked.pairs if blocked else None,
        part_of(progress, 0.5, 0.8),
    )
    clusters = matches.clusters
    run.schema_version, run.threshold = scoring.origin.schema_version, clusters.scores.threshold
    run.record_count, run.cluster_count = len(records), clusters.count
    run.overruled = [
        {"left": left._asdict(), "right": right._asdict(), "decision": decision, "by": by}
        for decision, left, right, by in clusters.overruled
    ]
    run.save()
    return matches


def give_entity_ids(
    run: ClusterRun,
    previous: ClusterRun | None,
    scoring: Scoring,
    clusters: stage.Clusters,
    before: Dataset[pa.Array],
    is_fresh: Dataset[Mask] | None,
) -> Dataset[pa.Array]:
    """Gives each record its entity id. `before` has those that they had in the previous run."""
    to_adopt = column_to_adopt(run.project, previous)
    run.ids_adopted_from = to_adopt or (previous.ids_adopted_from if previous else "")
    run.save(update_fields=["ids_adopted_from"])
    adopted, taken = pipeline.adopted_ids(scoring.data, to_adopt)
    records, is_published = scoring.records, previous is not None and _is_published(previous)
    claims = claims_in(run, records, Series.ENTITY, before, is_fresh, is_published=is_published)
    return give_ids(
        run.project, Series.ENTITY, clusters.first_of, adopted + claims, run.cause, taken
    )


def _is_published(run: ClusterRun) -> bool:
    """Tells whether the current publication gives each record the id that it has in this run."""
    current = Publication.current(run.project)
    ours = digest(Clusters(run).grouping)
    return current is not None and current.fingerprint.digests.get(Input.CLUSTERS) == ours


def new_run(project: Project, outputs: Outputs, digests: DecisionDigests) -> ClusterRun:
    return ClusterRun(
        project=project,
        number=ClusterRun.objects.filter(project=project).count() + 1,
        matching_spec=msgspec.to_builtins(outputs.matching),
        inputs=Fingerprint(side_inputs(project, outputs, digests)).stored,
        last_label=digests.last_label,
    )


def keep_model(run: ClusterRun, previous: ClusterRun, decisions: Decisions) -> None:
    """Keeps the model of the run before.

    The run obeys the decisions of today, but its model has learnt only from the earlier ones.
    """
    run.model_spec, run.label_count = previous.model_spec, previous.label_count
    run.is_refitted = previous.is_refitted
    run.inputs[Input.TRAINING.name] = previous.inputs.get(Input.TRAINING.name, "")
    assert previous.report
    doubts = tuple(each for each in previous.report.doubts if each.pair in decisions.verdicts)
    run.report_spec = msgspec.to_builtins(msgspec.structs.replace(previous.report, doubts=doubts))


def note_grouping(run: ClusterRun) -> None:
    """Stores a digest of which records have which id. The run's files must be written."""
    clusters = Clusters(run)
    groups = Groups.of(clusters)
    run.grouping = str(clusters.digest_of("FROM run_clusters") ^ (groups.digest if groups else 0))
    run.save(update_fields=["grouping"])


def _origin(project: Project, matching: Matching, progress: Progress) -> RunWithRecords:
    version = required_version(project)
    if pipeline.needs_blocking(matching, version.schema, has_model=needs_pairs(project)):
        return required_pairs(project)
    return prepared_run(version, progress)


def _learn(
    run: ClusterRun, pairs: CandidatePairs, decisions: Decisions, progress: Progress
) -> Scores:
    seed, threshold = run.project.seed, run.matching.threshold
    learnt = score_by_model(pairs, decisions, threshold, seed, part_of(progress, 0, 0.5))
    report = model_report(learnt, decisions, seed, part_of(progress, 0.5, 1))
    run.model_spec, run.report_spec = msgspec.to_builtins([learnt.model, report])
    return learnt.scores


def _are_fresh(
    origin: RunWithRecords, records: Dataset[Records], previous: ClusterRun | None
) -> Dataset[Mask] | None:
    """Tells which records are new or have changed, if only rows have since the run before."""
    if previous is None or previous.schema_version == origin.schema_version:
        return None
    if previous.schema_version.schema != origin.schema_version.schema:
        return None
    return are_fresh(records, stored_records(previous.records, records.backend))


def _clusters_in_pieces(run: ClusterRun | None, backend: Backend) -> Iterable[pa.Table]:
    if run is None:
        return [published_clusters(None)]
    return map(Clusters(run).table, row_pieces(run.records, backend))


def _note_changes(run: ClusterRun, earlier: Partitions[pa.Table], backend: Backend) -> None:
    """Adds to the ids' histories.

    On Spark the two runs go through files, so that neither has to fit in memory.
    """
    if backend is IN_MEMORY:
        note_changes(run.project, Series.ENTITY, earlier.only(), Clusters(run).table(), run.cause)
        return
    run.project.scratch.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=run.project.scratch) as folder:
        files = Path(folder, "earlier.parquet"), Path(folder, "later.parquet")
        write_plainly(earlier.stream(), files[0])
        write_plainly(_clusters_in_pieces(run, backend), files[1])
        note_changes(run.project, Series.ENTITY, *files, run.cause)


def required_pairs(project: Project) -> PairRun:
    pair_run = PairRun.current(project)
    if pair_run is None:
        raise InputError("There are no pairs to cluster yet. A manager must generate them first.")
    if not pair_run.is_upgraded:
        raise InputError(NOT_REFITTED)
    if pair_run.has_newer_data:
        raise InputError(
            "Sources or tags have changed since the pairs were generated. "
            "A manager must generate them again first."
        )
    return pair_run
