"""Makes a cluster run, from the decisions that a higher app has gathered."""

from collections.abc import Callable, Sequence

import msgspec
import numpy as np
import pyarrow as pa
from django.db import transaction

from mastering.blocking.models import NOT_REFITTED, PairRun
from mastering.blocking.store import load_candidates, load_generated
from mastering.engine.clustering.cluster import Overruled
from mastering.engine.core.arrays import Ints, Mask
from mastering.engine.core.decisions import Decisions
from mastering.engine.core.errors import InputError
from mastering.engine.core.progress import Progress, part_of
from mastering.engine.core.records import RecordRef, Records
from mastering.engine.graded_matching import finished, match_by_grades
from mastering.engine.identity.entity_ids import highest_number_among
from mastering.engine.learning.candidates import Candidates
from mastering.engine.matching import Data, Matches, match_by_learning, match_by_rules
from mastering.engine.refreshing.carried import Carried
from mastering.engine.refreshing.reclustering import are_bound
from mastering.engine.reporting import model_report
from mastering.engine.settings import Method, Outputs
from mastering.engine.summaries import summarize
from mastering.entities.graded_store import save_graded
from mastering.entities.models import ClusterRun, Series
from mastering.entities.queries import column_to_adopt, current_outputs, needs_pairs
from mastering.entities.queries.changes import ids_for, published_clusters
from mastering.entities.queries.claims import earlier_claims, published_claims
from mastering.entities.queries.clusters import Clusters
from mastering.entities.queries.freshness import side_inputs
from mastering.entities.queries.groups import Groups
from mastering.entities.queries.relationships import related_pairs
from mastering.entities.queries.rules import data_for_a_job
from mastering.entities.services.groups import give_group_ids
from mastering.entities.services.ledger import give_ids, note_changes
from mastering.entities.store import save_clusters
from mastering.jobs.models import Job, Kind
from mastering.jobs.services import start_job
from mastering.projects.fingerprints import DecisionDigests, Fingerprint
from mastering.projects.models import Member, Project, Role
from mastering.sources.models import RunWithRecords
from mastering.sources.prepared import prepared_run
from mastering.sources.queries import required_version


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
    run, matching = new_run(project, outputs, digests), outputs.matching
    progress("Loading records", 0)
    origin: RunWithRecords
    if matching.method is Method.RULES:
        origin = prepared_run(required_version(project), part_of(progress, 0, 0.4))
        data = data_for_a_job(origin, origin.records.cleaned())
        decisions = decisions.within(data.prepared)
        progress("Applying the rules", 0.5)
        matches = match_by_rules(data, matching, decisions)
    elif matching.method is Method.GRADED:
        pair_run = required_pairs(project) if needs_pairs(project) else None
        origin = pair_run or prepared_run(required_version(project), part_of(progress, 0, 0.3))
        data = data_for_a_job(origin, origin.records.cleaned())
        decisions = decisions.within(data.prepared)
        matches = match_by_grades(
            data,
            matching,
            lambda: load_generated(pair_run or required_pairs(project)).pairs,
            pair_run is not None,
            decisions,
            part_of(progress, 0.3, 0.75),
        )
    else:
        origin = run.pair_run = required_pairs(project)
        candidates = load_candidates(origin)
        data = data_for_a_job(origin, candidates.records)
        decisions, working = decisions.within(data.prepared), part_of(progress, 0.1, 0.8)
        matches = _with_new_model(run, data, candidates, decisions, working)
    run.schema_version, run.label_count = origin.schema_version, len(decisions.verdicts)
    if isinstance(origin, PairRun):
        run.inputs |= origin.fingerprint.stored
    matches, is_bound = finish_run(run, previous, outputs, data, matches, decisions, progress)

    progress("Assigning entity ids", 0.8)
    records, cluster_of = data.prepared, matches.clustering.cluster_of
    earlier = Clusters(previous).table() if previous else published_clusters(None)
    is_fresh = _are_fresh(run, previous, records)
    claims = published_claims(run, records, Series.ENTITY)
    claims += earlier_claims(ids_for(records, earlier), is_fresh)
    ids = ids_of_clusters(run, cluster_of, claims, adopted_ids(run, previous, data))
    progress("Checking the clusters", 0.9)
    summaries = summarize(records, matches.pairs, matches.scores, cluster_of, ids, run.threshold)
    generated = load_generated(run.pair_run) if run.pair_run else None
    save_clusters(run, origin.records, matches, is_bound, summaries, generated)
    note_changes(project, Series.ENTITY, earlier, Clusters(run).table(), run.cause)
    save_groups(run, records, matches, is_fresh)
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


def finish_run(
    run: ClusterRun,
    previous: ClusterRun | None,
    outputs: Outputs,
    data: Data,
    matches: Matches,
    decisions: Decisions,
    progress: Progress,
) -> tuple[Matches, Mask]:
    """Takes the steps that follow any method, and saves the run's row.

    Also tells on which records more than scores may have borne.
    """
    related = related_pairs(run.project) if outputs.merge_list.keep_apart else []
    matches = finished(data, matches, outputs, decisions, related, part_of(progress, 0.8, 0.8))
    records, clustering = data.prepared, matches.clustering
    run.threshold = matches.threshold
    run.record_count, run.cluster_count = len(records), int(clustering.cluster_of.max()) + 1
    save_row(run, previous, clustering.overruled, records.ref)
    is_bound = are_bound(records, matches.rule_links, decisions)
    return matches, is_bound | outputs.merge_list.keep_apart


def save_row(
    run: ClusterRun,
    previous: ClusterRun | None,
    overruled: Sequence[Overruled],
    ref_at: Callable[[int], RecordRef],
) -> None:
    run.overruled = [
        {
            "left": ref_at(each.left)._asdict(),
            "right": ref_at(each.right)._asdict(),
            "decision": each.decision,
            "by": each.by,
        }
        for each in overruled
    ]
    run.ids_adopted_from = adoption_in(run.project, previous)
    run.save()


def adoption_in(project: Project, previous: ClusterRun | None) -> str:
    """The column that the next run's ids come from, or once came from."""
    return column_to_adopt(project, previous) or (previous.ids_adopted_from if previous else "")


def adopts_ids(run: ClusterRun, previous: ClusterRun | None) -> bool:
    return run.ids_adopted_from != (previous.ids_adopted_from if previous else "")


def adopted_ids(run: ClusterRun, previous: ClusterRun | None, data: Data) -> pa.Array | None:
    """Each record's id in another system, if this run is the one to adopt them."""
    return data.ids_in(run.ids_adopted_from) if adopts_ids(run, previous) else None


def ids_of_clusters(
    run: ClusterRun, cluster_of: Ints, claims: list[pa.Array], adopted: pa.Array | None
) -> pa.Array:
    """The arguments have an entry for each record."""
    taken = 0 if adopted is None else highest_number_among(adopted)
    claims = claims if adopted is None else [adopted, *claims]
    return give_ids(run.project, Series.ENTITY, cluster_of, claims, run.cause, taken)


def save_groups(run: ClusterRun, records: Records, matches: Matches, is_fresh: Mask) -> None:
    if matches.graded and matches.group_of is not None:
        save_graded(run, matches.graded, give_group_ids(run, records, matches.group_of, is_fresh))


def _are_fresh(run: ClusterRun, previous: ClusterRun | None, records: Records) -> Mask:
    """The records that a refresh has added or changed since the run before."""
    is_refreshed = previous and previous.schema_version != run.schema_version
    if previous and is_refreshed and previous.schema_version.schema == records.schema:
        return Carried.between(previous.records.cleaned(), records).is_fresh
    return np.zeros(len(records), bool)


def _with_new_model(
    run: ClusterRun, data: Data, candidates: Candidates, decisions: Decisions, progress: Progress
) -> Matches:
    seed = run.project.seed
    matches = match_by_learning(
        data, candidates, run.matching, decisions, seed, part_of(progress, 0, 0.7)
    )
    assert matches.learnt
    report = model_report(
        candidates, decisions, matches.learnt, matches.threshold, seed, part_of(progress, 0.7, 1)
    )
    run.model_spec, run.report_spec = msgspec.to_builtins([matches.learnt.model, report])
    return matches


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
