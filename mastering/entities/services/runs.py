"""Makes a cluster run, from the decisions that a higher app has gathered."""

from collections.abc import Callable, Iterable
from itertools import starmap
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from django.db import transaction

from mastering.blocking.models import NOT_REFITTED, PairRun
from mastering.blocking.store import (
    load_blocked,
    load_candidate_pairs,
)
from mastering.engine import pipeline
from mastering.engine.backends.dataset import Dataset, find_records, in_memory
from mastering.engine.backends.memory import IN_MEMORY
from mastering.engine.backends.partitions import Backend, Partitions, zip_with
from mastering.engine.blocking.stage import Blocked, with_clauses
from mastering.engine.clustering import stage
from mastering.engine.clustering.risks import Norms
from mastering.engine.clustering.stage import Scores
from mastering.engine.core.arrays import Mask
from mastering.engine.core.decisions import Decisions
from mastering.engine.core.errors import InputError
from mastering.engine.core.progress import Progress, part_of
from mastering.engine.core.records import Records
from mastering.engine.core.values import as_mask
from mastering.engine.identity.changes import ids_affected
from mastering.engine.identity.claims import ids_in
from mastering.engine.identity.stage import number_clusters
from mastering.engine.identity.summaries import summarize_clusters
from mastering.engine.incremental.delta import Delta, are_fresh
from mastering.engine.incremental.pairs import NewPairs
from mastering.engine.incremental.scores import refresh_scores
from mastering.engine.incremental.summaries import Summarizer
from mastering.engine.learning.reporting import model_report
from mastering.engine.learning.stage import CandidatePairs, score_by_model
from mastering.engine.settings import Matching, Method, Outputs
from mastering.engine.survivorship.entities import clusters_table
from mastering.entities.models import ClusterRun, Series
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
from mastering.entities.store import Members, load_old_clusters, load_summaries, save_clusters
from mastering.jobs.models import Job, Kind
from mastering.jobs.services import start_job
from mastering.projects.fingerprints import DecisionDigests, Fingerprint, Input
from mastering.projects.models import Member, Project, Role
from mastering.projects.services.engine import backend_of
from mastering.sources.models import RunWithRecords
from mastering.sources.prepared import prepared_run, row_pieces, stored_records
from mastering.sources.queries import required_version
from mastering.sources.table_files import write_plainly

_Summarize = Callable[
    [Dataset[Records], stage.Clusters, Dataset[pa.Array]], tuple[Partitions[pa.Table], Norms]
]


@transaction.atomic
def start_cluster_run(verifier: Member) -> Job:
    """Takes the lock that edits take, so that each comes wholly before the run or is refused."""
    verifier.require(Role.VERIFIER)
    verifier.project.lock()
    return start_job(verifier, Kind.CLUSTER_RUN)


class _Scoring(NamedTuple):
    """Holds all that differs between a whole run and a refresh."""

    origin: RunWithRecords
    """This run's records are clustered."""
    records: Dataset[Records]
    blocked: Blocked | None
    scores: Scores | None
    delta: Delta | None
    """Tells how the records differ from those of the run before, if a refresh knows."""
    summarize: _Summarize = summarize_clusters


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
    run = _new_run(project, outputs, digests)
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
                    _keep_model(run, previous, decisions)
                    threshold, model = run.matching.threshold, previous.model
                    scores = score_by_model(
                        pairs, decisions, threshold, seed, learning, model
                    ).scores
                else:
                    scores = _learn(run, pairs, decisions, learning)
        scoring = _Scoring(origin, records, blocked, scores, None)
        _cluster(run, previous, scoring, outputs, decisions, progress)
    return run


def refresh_cluster_run(
    previous: ClusterRun,
    pair_run: PairRun,
    new: NewPairs,
    decisions: Decisions,
    digests: DecisionDigests,
    progress: Progress,
) -> ClusterRun:
    """Keeps the previous run's model, and the clusters that the `new` pairs do not affect."""
    project, outputs = previous.project, outputs_to_run(previous.project)
    run, records = _new_run(project, outputs, digests), new.delta.new.as_text()
    run.pair_run, decisions = pair_run, decisions.within(records)
    run.inputs |= pair_run.fingerprint.stored
    _keep_model(run, previous, decisions)
    progress("Scoring the changed pairs", 0)
    old = load_old_clusters(previous)
    scores, is_affected = refresh_scores(new, old, decisions, run.matching.threshold, project.seed)
    summarize = Summarizer(new, is_affected, old.cluster_of, load_summaries(previous))
    scoring = _Scoring(pair_run, in_memory(records), new.blocked, scores, new.delta, summarize)
    _cluster(run, previous, scoring, outputs, decisions, progress)
    return run


def _cluster(
    run: ClusterRun,
    previous: ClusterRun | None,
    scoring: _Scoring,
    outputs: Outputs,
    decisions: Decisions,
    progress: Progress,
) -> None:
    """Clusters the records, gives the clusters their ids, and stores the run."""
    origin, records, blocked, scores, delta, summarize = scoring
    project, backend, data = run.project, records.backend, stored_data(origin, records, outputs)
    clusters, _, graded, group_of = pipeline.match(
        records,
        data,
        outputs,
        decisions,
        related_pairs(project) if outputs.merge_list.keep_apart else [],
        scores,
        blocked.pairs if blocked else None,
        part_of(progress, 0.5, 0.8),
    )
    to_adopt = column_to_adopt(project, previous)
    run.ids_adopted_from = to_adopt or (previous.ids_adopted_from if previous else "")
    run.schema_version, run.threshold = origin.schema_version, clusters.scores.threshold
    run.record_count, run.cluster_count = len(records), clusters.count
    run.overruled = [
        {"left": left._asdict(), "right": right._asdict(), "decision": decision, "by": by}
        for decision, left, right, by in clusters.overruled
    ]
    run.save()

    progress("Assigning entity ids", 0.8)
    if delta and previous:  # which saves looking the records up by their ids
        old_ids = Clusters(previous).every_id()
        before = records.divided(delta.earlier(old_ids))
        is_fresh: Dataset[Mask] | None = records.divided(delta.is_fresh)
    else:
        earlier = backend.distribute(_clusters_in_pieces(previous, backend))
        before = ids_in(records, earlier, Series.ENTITY.value)
        is_fresh = _are_fresh(origin, records, previous)
    adopted, taken = pipeline.adopted_ids(data, to_adopt)
    claims = adopted + claims_in(run, records, Series.ENTITY, before, is_fresh)
    ids = give_ids(project, Series.ENTITY, clusters.first_of, claims, run.cause, taken)

    progress("Checking the clusters", 0.9)
    summaries, norms = summarize(records, clusters, ids)
    listed = with_clauses(clusters.scored, blocked.finds if blocked and scores else None)
    members = _members(clusters, ids)
    save_clusters(
        run, origin.records, members, summaries.stream(), norms, listed, clusters.rule_links
    )
    affected = None
    if delta:
        affected = _note_few_changes(run, delta, old_ids, before.whole(), ids.whole())
    else:
        _note_changes(run, earlier, backend)
    if group_of:
        save_groups(run, records, graded, group_of, is_fresh)
    if previous and affected is not None and not (group_of or Groups.of(Clusters(previous))):
        _update_grouping(run, previous, affected)
    else:
        note_grouping(run)


def _new_run(project: Project, outputs: Outputs, digests: DecisionDigests) -> ClusterRun:
    return ClusterRun(
        project=project,
        number=ClusterRun.objects.filter(project=project).count() + 1,
        matching_spec=msgspec.to_builtins(outputs.matching),
        inputs=Fingerprint(side_inputs(project, outputs, digests)).stored,
        last_label=digests.last_label,
    )


def _keep_model(run: ClusterRun, previous: ClusterRun, decisions: Decisions) -> None:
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


def _update_grouping(run: ClusterRun, previous: ClusterRun, affected: pa.Array) -> None:
    """Stores what `note_grouping` would, from the digest before and the clusters that changed."""
    old, ids = Clusters(previous), pa.table({"id": affected})
    changed = "FROM clusters WHERE entity_id IN (FROM ids)"
    gone, come = (each.digest_of(changed, ids=ids) for each in (old, Clusters(run)))
    run.grouping = str(old.grouping ^ gone ^ come)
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


def _members(clusters: stage.Clusters, ids: Dataset[pa.Array]) -> Iterable[Members]:
    columns = (ids, number_clusters(clusters.first_of)[0], clusters.is_bound)
    return starmap(Members, zip_with(lambda *own: own, *(x.partitions for x in columns)).stream())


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


def _note_few_changes(
    run: ClusterRun, delta: Delta, old_ids: pa.Array, before: pa.Array, ids: pa.Array
) -> pa.Array:
    """Adds to the histories of the ids that a refresh has affected, and gives those ids."""
    has_left = np.ones(len(old_ids), bool)
    has_left[delta.old_row_of[delta.old_row_of >= 0]] = False
    affected = pa.concat_arrays([ids_affected(before, ids), old_ids.filter(has_left)])

    def table(records: Records, own: pa.Array) -> pa.Table:
        rows = np.flatnonzero(as_mask(pc.is_in(own, affected)))
        return clusters_table(records.keeping([]).take(rows), own.take(rows))

    tables = table(delta.old, old_ids), table(delta.new, ids)
    note_changes(run.project, Series.ENTITY, *tables, run.cause)
    return affected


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
