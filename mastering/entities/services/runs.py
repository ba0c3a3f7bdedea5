"""Makes a cluster run, from the decisions that a higher app has gathered."""

from dataclasses import replace

import msgspec
import numpy as np
import pyarrow as pa
from django.db import transaction

from mastering.blocking.models import PairRun
from mastering.blocking.store import load_candidates, load_generated
from mastering.engine import pipeline
from mastering.engine.core.arrays import Ints, renumber
from mastering.engine.core.decisions import Decisions
from mastering.engine.core.errors import InputError
from mastering.engine.core.progress import Progress, part_of
from mastering.engine.core.values import codes_of
from mastering.engine.graded_matching import finished, match_by_grades
from mastering.engine.identity.entity_ids import highest_number_among
from mastering.engine.learning.candidates import Candidates
from mastering.engine.matching import Data, Matches, match_by_learning, match_by_rules
from mastering.engine.refreshing import Carried, match_again
from mastering.engine.settings import Method
from mastering.entities.graded_store import save_graded
from mastering.entities.models import ClusterRun, Publication
from mastering.entities.queries import column_to_adopt, current_outputs, needs_pairs, side_inputs
from mastering.entities.queries.changes import ids_for, published_clusters
from mastering.entities.queries.clusters import Clusters
from mastering.entities.queries.relationships import related_pairs
from mastering.entities.queries.rules import data_of
from mastering.entities.services.groups import give_group_ids
from mastering.entities.services.ledger import give_ids
from mastering.entities.store import load_scores, save_clusters
from mastering.jobs.models import Job, Kind
from mastering.jobs.services import start_job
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
    project: Project,
    decisions: Decisions,
    label_marks: tuple[int, int],
    progress: Progress,
    keep_model: bool = False,
) -> ClusterRun:
    """To keep the model, the current pairs must have been carried over from the last run's."""
    outputs, previous = current_outputs(project), ClusterRun.current(project)
    matching = outputs.matching
    run = ClusterRun(
        project=project,
        number=ClusterRun.objects.filter(project=project).count() + 1,
        matching_spec=msgspec.to_builtins(matching),
        side_inputs=side_inputs(project),
    )
    progress("Loading records", 0)
    origin: RunWithRecords
    if matching.method is Method.RULES:
        origin = prepared_run(required_version(project), part_of(progress, 0, 0.4))
        data = data_of(origin)
        decisions = decisions.within(data.prepared)
        progress("Applying the rules", 0.5)
        matches = match_by_rules(data, matching, decisions)
    elif matching.method is Method.GRADED:
        pair_run = _current_pairs(project) if needs_pairs(project) else None
        origin = pair_run or prepared_run(required_version(project), part_of(progress, 0, 0.3))
        data = data_of(origin)
        decisions = decisions.within(data.prepared)
        matches = match_by_grades(
            data,
            matching,
            lambda: load_generated(pair_run or _current_pairs(project)).pairs,
            pair_run is not None,
            decisions,
            part_of(progress, 0.3, 0.75),
        )
    else:
        origin = run.pair_run = _current_pairs(project)
        candidates = load_candidates(origin)
        data = replace(data_of(origin), prepared=candidates.records)
        decisions, working = decisions.within(data.prepared), part_of(progress, 0.1, 0.8)
        if keep_model and previous and previous.model_spec:
            label_marks = previous.last_label, previous.label_sum
            matches = _with_kept_model(run, previous, data, candidates, decisions, working)
        else:
            matches = _with_new_model(run, data, candidates, decisions, working)
    related = related_pairs(project) if outputs.merge_list.keep_apart else []
    matches = finished(data, matches, outputs, decisions, related, part_of(progress, 0.8, 0.8))

    progress("Assigning entity ids", 0.8)
    records, cluster_of = data.prepared, matches.clustering.cluster_of
    run.schema_version, run.threshold = origin.schema_version, matches.threshold
    run.last_label, run.label_sum = label_marks
    run.label_count = run.label_count if run.model_spec else len(decisions.verdicts)
    run.record_count, run.cluster_count = len(records), int(cluster_of.max()) + 1
    run.overruled = [
        {
            "left": records.ref(each.left)._asdict(),
            "right": records.ref(each.right)._asdict(),
            "decision": each.decision,
            "by": each.by,
        }
        for each in matches.clustering.overruled
    ]
    adopting = column_to_adopt(project, previous)
    run.ids_adopted_from = adopting or (previous.ids_adopted_from if previous else "")
    run.save()
    ids = _ids(run, previous, data, cluster_of, adopting)
    progress("Checking the clusters", 0.9)
    save_clusters(run, origin.records, records, matches, ids)
    if matches.graded and matches.group_of is not None:
        save_graded(run, matches.graded, give_group_ids(run, records, matches.group_of))
    return run


def _with_new_model(
    run: ClusterRun, data: Data, candidates: Candidates, decisions: Decisions, progress: Progress
) -> Matches:
    seed = run.project.seed
    matches = match_by_learning(
        data, candidates, run.matching, decisions, seed, part_of(progress, 0, 0.7)
    )
    assert matches.learnt
    report = pipeline.model_report(
        candidates, decisions, matches.learnt, matches.threshold, seed, part_of(progress, 0.7, 1)
    )
    run.model_spec, run.report_spec = msgspec.to_builtins([matches.learnt.model, report])
    run.label_count = len(decisions.verdicts)
    return matches


def _with_kept_model(
    run: ClusterRun,
    previous: ClusterRun,
    data: Data,
    candidates: Candidates,
    decisions: Decisions,
    progress: Progress,
) -> Matches:
    assert previous.report
    doubts = tuple(each for each in previous.report.doubts if each.pair in decisions.verdicts)
    run.report_spec = msgspec.to_builtins(msgspec.structs.replace(previous.report, doubts=doubts))
    run.model_spec, run.label_count = previous.model_spec, previous.label_count
    carried, seed = Carried(previous.records.cleaned(), data.prepared), run.project.seed
    scored, model = load_scores(previous), previous.model
    return match_again(
        data, candidates, carried, scored, model, run.matching, decisions, seed, progress
    )


def _current_pairs(project: Project) -> PairRun:
    pair_run = PairRun.current(project)
    if pair_run is None:
        raise InputError("There are no pairs to cluster yet. A manager must generate them first.")
    if pair_run.has_newer_data:
        raise InputError(
            "Sources or tags have changed since the pairs were generated. "
            "A manager must generate them again first."
        )
    return pair_run


def _ids(
    run: ClusterRun, previous: ClusterRun | None, data: Data, cluster_of: Ints, adopting: str
) -> pa.Array:
    project, records, cause = run.project, data.prepared, f"run {run.number}"
    before = ids_for(records, Clusters(previous).table() if previous else published_clusters(None))
    if adopting:
        theirs = data.ids_in(adopting)
        return give_ids(project, cluster_of, [theirs], before, cause, highest_number_among(theirs))
    is_same = not before.null_count and np.array_equal(renumber(codes_of(before)), cluster_of)
    published = published_clusters(None if is_same else Publication.current(project))
    return give_ids(project, cluster_of, [ids_for(records, published)], before, cause)
