"""Makes a cluster run, from the decisions that a higher app has gathered."""

from collections.abc import Iterable, Sequence
from itertools import starmap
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
from mastering.engine.backends.partitions import Backend, zip_with
from mastering.engine.blocking.stage import with_clauses
from mastering.engine.clustering import stage
from mastering.engine.clustering.cluster import Overruled
from mastering.engine.clustering.stage import Scores
from mastering.engine.core.arrays import Mask
from mastering.engine.core.decisions import Decisions
from mastering.engine.core.errors import InputError
from mastering.engine.core.progress import Progress, part_of
from mastering.engine.identity.stage import number_clusters
from mastering.engine.identity.summaries import summarize_clusters
from mastering.engine.learning.reporting import model_report
from mastering.engine.learning.stage import CandidatePairs, score_by_model
from mastering.engine.refreshing.carried import Carried
from mastering.engine.refreshing.reclustering import bound_records
from mastering.engine.settings import Matching, Method, Outputs
from mastering.entities.models import ClusterRun, Series
from mastering.entities.queries import column_to_adopt, current_outputs, needs_pairs
from mastering.entities.queries.changes import published_clusters
from mastering.entities.queries.claims import claims_in
from mastering.entities.queries.clusters import Clusters
from mastering.entities.queries.freshness import side_inputs
from mastering.entities.queries.groups import Groups
from mastering.entities.queries.relationships import related_pairs
from mastering.entities.queries.rules import stored_data
from mastering.entities.services.groups import save_groups
from mastering.entities.services.ledger import give_ids_to, note_changes
from mastering.entities.store import Members, save_clusters
from mastering.jobs.models import Job, Kind
from mastering.jobs.services import start_job
from mastering.projects.fingerprints import DecisionDigests, Fingerprint
from mastering.projects.models import Member, Project, Role
from mastering.projects.services.engine import backend_of
from mastering.sources.models import RunWithRecords
from mastering.sources.prepared import prepared_run, row_pieces, stored_records
from mastering.sources.queries import required_version
from mastering.sources.table_files import write_plainly


@transaction.atomic
def start_cluster_run(verifier: Member) -> Job:
    """Under the lock that edits take, so that each comes wholly before the run or is refused."""
    verifier.require(Role.VERIFIER)
    verifier.project.lock()
    return start_job(verifier, Kind.CLUSTER_RUN)


def make_cluster_run(
    project: Project, decisions: Decisions, digests: DecisionDigests, progress: Progress
) -> ClusterRun:
    outputs, previous = current_outputs(project), ClusterRun.current(project)
    run = new_run(project, outputs, digests)
    progress("Loading records", 0)
    origin = _origin(project, outputs.matching, part_of(progress, 0, 0.1))
    run.schema_version, run.ids_adopted_from = origin.schema_version, adoption_in(project, previous)
    with backend_of(project) as backend:
        records = stored_records(origin.records, backend)
        data = stored_data(origin, records, outputs)
        decisions = decisions.within(find_records(records, [*decisions.records]).values)
        blocked = scores = None
        if isinstance(origin, PairRun):
            run.inputs |= origin.fingerprint.stored
            blocked = load_blocked(origin, records)
            if outputs.matching.method is Method.LEARNER:
                run.pair_run = origin
                pairs = load_candidate_pairs(origin, records, blocked)
                scores = _learn(run, pairs, decisions, part_of(progress, 0.1, 0.5))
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
        run.threshold, run.label_count = clusters.scores.threshold, len(decisions.verdicts)
        save_row(run, len(records), clusters.count, clusters.overruled)

        progress("Assigning entity ids", 0.8)
        earlier = backend.distribute(_clusters_in_pieces(previous, backend))
        is_fresh = _are_fresh(origin, previous)
        adopted, taken = pipeline.adopted_ids(data, column_now_adopted(run, previous))
        claims = adopted + claims_in(run, records, Series.ENTITY, earlier, is_fresh)
        ids = give_ids_to(project, Series.ENTITY, clusters.first_of, claims, run.cause, taken)

        progress("Checking the clusters", 0.9)
        summaries, norms = summarize_clusters(records, clusters, ids)
        members = _members(clusters, ids, decisions, outputs)
        listed = with_clauses(clusters.scored, blocked.finds if blocked and scores else None)
        save_clusters(
            run, origin.records, members, summaries.stream(), norms, listed, clusters.rule_links
        )
        _note_changes(run, earlier.stream(), _clusters_in_pieces(run, backend))
        if graded and group_of:
            save_groups(run, records, graded, group_of, is_fresh)
    return run


def new_run(project: Project, outputs: Outputs, digests: DecisionDigests) -> ClusterRun:
    return ClusterRun(
        project=project,
        number=ClusterRun.objects.filter(project=project).count() + 1,
        matching_spec=msgspec.to_builtins(outputs.matching),
        inputs=Fingerprint(side_inputs(project, outputs, digests)).stored,
        last_label=digests.last_label,
    )


def note_grouping(run: ClusterRun) -> None:
    """Once its files are written."""
    clusters = Clusters(run)
    groups = Groups.of(clusters)
    run.grouping = str(clusters.digest_of("FROM run_clusters") ^ (groups.digest if groups else 0))
    run.save(update_fields=["grouping"])


def save_row(run: ClusterRun, records: int, clusters: int, overruled: Sequence[Overruled]) -> None:
    run.record_count, run.cluster_count = records, clusters
    run.overruled = [
        {"left": left._asdict(), "right": right._asdict(), "decision": decision, "by": by}
        for decision, left, right, by in overruled
    ]
    run.save()


def adoption_in(project: Project, previous: ClusterRun | None) -> str:
    """The column that the next run's ids come from, or once came from."""
    return column_to_adopt(project, previous) or (previous.ids_adopted_from if previous else "")


def column_now_adopted(run: ClusterRun, previous: ClusterRun | None) -> str:
    """The column of ids from another system, if this run is the one to adopt them."""
    is_new = run.ids_adopted_from != (previous.ids_adopted_from if previous else "")
    return run.ids_adopted_from if is_new else ""


def _origin(project: Project, matching: Matching, progress: Progress) -> RunWithRecords:
    """The run whose records are clustered."""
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


def _members(
    clusters: stage.Clusters, ids: Dataset[pa.Array], decisions: Decisions, outputs: Outputs
) -> Iterable[Members]:
    columns = (
        ids,
        number_clusters(clusters.first_of)[0],
        bound_records(clusters, decisions, outputs),
    )
    return starmap(Members, zip_with(lambda *own: own, *(x.partitions for x in columns)).stream())


def _are_fresh(origin: RunWithRecords, previous: ClusterRun | None) -> Mask | None:
    """The records that a refresh has added or changed since the run before, if there was one."""
    if previous is None or previous.schema_version == origin.schema_version:
        return None
    if previous.schema_version.schema != origin.schema_version.schema:
        return None
    return Carried.between(previous.records.cleaned(), origin.records.cleaned()).is_fresh


def _clusters_in_pieces(run: ClusterRun | None, backend: Backend) -> Iterable[pa.Table]:
    if run is None:
        return [published_clusters(None)]
    return map(Clusters(run).table, row_pieces(run.records, backend))


def _note_changes(run: ClusterRun, earlier: Iterable[pa.Table], later: Iterable[pa.Table]) -> None:
    """They go through files, so that neither has to fit in memory."""
    run.project.scratch.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=run.project.scratch) as folder:
        files = Path(folder, "earlier.parquet"), Path(folder, "later.parquet")
        write_plainly(earlier, files[0])
        write_plainly(later, files[1])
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
