import time
from contextlib import nullcontext
from typing import Any

import msgspec
import numpy as np
from msgspec.structs import replace

from labeling.clusters.queries import decisions_of, digests_of
from labeling.pairs.queries import labels, verdicts_of
from labeling.pairs.services.waking import wake_learner
from labeling.training.jobs import Ranker
from mastering.blocking.models import BlockingVersion, Estimate, PairRun
from mastering.blocking.queries import (
    advice_on_pairs,
    current_blocking,
    estimate_fingerprint,
    fillers_left_out,
    model_to_start_from,
    plan_of,
    required_blocking,
)
from mastering.blocking.services import heed_estimate, make_current
from mastering.blocking.store import save_pair_run
from mastering.engine import pipeline
from mastering.engine.backends.memory import IN_MEMORY
from mastering.engine.blocking.checking import check_model
from mastering.engine.blocking.estimate import estimate_pairs
from mastering.engine.blocking.model import USUAL_PAIR_BUDGET
from mastering.engine.blocking.partitioned_estimate import estimate_in_partitions
from mastering.engine.blocking.stage import find_pairs
from mastering.engine.comparing.stage import index_records
from mastering.engine.core.decisions import Verdict
from mastering.engine.core.errors import InputError, quoted
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.progress import Progress, part_of
from mastering.engine.core.writing import Rows
from mastering.engine.plan import Plan
from mastering.entities.models import ClusterRun
from mastering.entities.queries.freshness import Freshness
from mastering.entities.queries.scores import keys_of
from mastering.entities.services.publications import publish
from mastering.entities.services.runs import make_cluster_run
from mastering.jobs.models import Job, Kind, State
from mastering.jobs.runner import runs
from mastering.projects.services.engine import backend_of
from mastering.sources.connectors import connector_for
from mastering.sources.models import PreparedRun
from mastering.sources.prepared import prepared_run, stored_records
from mastering.sources.queries import required_version
from mastering.workflow.exports import export_named
from mastering.workflow.result_tables import tables_to_publish
from mastering.workflow.services.resolution import pairs_are_due
from mastering.workflow.services.review import ask_for_review


@runs(Kind.SUGGESTION)
def suggest_blocking(job: Job, progress: Progress) -> dict[str, Any]:
    project = job.project
    prepared = prepared_run(required_version(project), part_of(progress, 0, 0.5))
    working = part_of(progress, 0.5, 1)
    with backend_of(project) as backend:
        records, verified = (
            index_records(stored_records(prepared.records, backend)),
            _matches(prepared),
        )
        model = pipeline.suggest_blocking(
            records, Plan.of(records.statistics), verified, project.seed, working
        )
    if before := current_blocking(project):
        # A manager's own settings outlast a new set of clauses.
        is_usual = before.model.pair_budget == USUAL_PAIR_BUDGET
        budget = (model if is_usual else before.model).pair_budget
        model = replace(before.model, clauses=model.clauses, pair_budget=budget)
    version = make_current(prepared.schema_version, job.started_by, model, is_suggested=True)
    spec: dict[str, Any] = msgspec.to_builtins(version.model)
    return spec


def _working_blocking(job: Job, progress: Progress) -> BlockingVersion:
    """Gives the blocking model, and suggests anew if the attributes have outgrown it."""
    version = required_blocking(job.project)
    try:
        check_model(version.model, required_version(job.project).schema)
    except InputError:
        if not version.is_suggested:
            raise
        suggest_blocking(job, part_of(progress, 0, 0))
    return required_blocking(job.project)


@runs(Kind.ESTIMATE)
def estimate(job: Job, progress: Progress) -> dict[str, Any]:
    project = job.project
    data, blocking = required_version(project), _working_blocking(job, progress)
    prepared = prepared_run(data, part_of(progress, 0, 0.2))
    inputs, model = estimate_fingerprint(project).stored, blocking.model_for(data)
    matches, counting = _matches(prepared), part_of(progress, 0.2, 1)
    with backend_of(project) as backend:
        records = index_records(stored_records(prepared.records, backend))
        if backend is IN_MEMORY:
            index = records.partitions.only()
            figures = estimate_pairs(index, model, matches, project.seed, counting)
        else:
            figures = estimate_in_partitions(records, model, matches, counting)
    stored = Estimate.objects.create(
        project=project,
        schema_version=data,
        blocking_version=blocking,
        inputs=inputs,
        figures=msgspec.to_builtins(figures),
        left_out=[each._asdict() for each in fillers_left_out(prepared, model)],
    )
    return {**stored.figures, "left_out": stored.left_out}


def _matches(run: PreparedRun) -> Pairs:
    verdicts = verdicts_of(labels(run.project))
    keys = keys_of(run, [pair for pair, said in verdicts.items() if said == Verdict.MATCH])
    return Pairs(np.array(sorted(keys.values()), np.int64))


@runs(Kind.PAIR_RUN)
def generate_pairs(job: Job, progress: Progress) -> dict[str, Any]:
    project = job.project
    data, blocking = required_version(project), _working_blocking(job, progress)
    if job.arguments.get("heeds_estimate"):
        heed_estimate(project)
    prepared = prepared_run(data, part_of(progress, 0, 0.1))
    started = time.monotonic()
    run = _pair_run(prepared, blocking, part_of(progress, 0.1, 1))
    # So that the learner has loaded this run by the time of the first answer.
    wake_learner(project)
    run.seconds = time.monotonic() - started
    run.save()
    return {
        "pairs": run.pair_count,
        "clauses": run.clause_counts,
        "advice": advice_on_pairs(run),
        "plan": [each._asdict() for each in plan_of(run)],
    }


def _pair_run(prepared: PreparedRun, blocking: BlockingVersion, progress: Progress) -> PairRun:
    project, model = prepared.project, blocking.model_for(prepared.schema_version)
    with backend_of(project) as backend:
        records = index_records(stored_records(prepared.records, backend))
        plan, blocked = (
            Plan.of(records.statistics),
            find_pairs(records, model, part_of(progress, 0, 0.3)),
        )
        carried = model_to_start_from(project)
        fitted = carried.model.unsupervised if carried else None
        pairs = pipeline.weigh_pairs(
            records, blocked, plan, project.seed, part_of(progress, 0.3, 0.8), fitted
        )
        progress("Storing pairs", 0.8)
        run = save_pair_run(prepared, blocking, blocked, pairs, carried)
    if backend is IN_MEMORY:  # or else the learner loads a sample, and chooses them
        progress("Choosing the first questions", 0.9)
        Ranker(run, pairs.whole.only()).rank()
    return run


@runs(Kind.CLUSTER_RUN)
def train_and_cluster(job: Job, progress: Progress) -> dict[str, Any]:
    project = job.project
    digests, decisions = digests_of(project), decisions_of(project)
    return conclude(make_cluster_run(project, decisions, digests, progress))


@runs(Kind.RESOLUTION)
def resolve(job: Job, progress: Progress) -> dict[str, Any]:
    """Runs each stage up to the clusters that is missing or stale, under one progress bar."""
    project, started = job.project, 0.0
    _require_imports(job)
    if pairs_are_due(project):
        data, blocking, started = required_version(project), current_blocking(project), 0.65
        prepared_run(data, part_of(progress, 0, 0.15))
        # A manager's own model stays. A suggested one follows the columns.
        if not blocking or (
            blocking.is_suggested and blocking.schema_version.schema != data.schema
        ):
            suggest_blocking(job, part_of(progress, 0.15, 0.25))
        estimate(job, part_of(progress, 0.25, 0.35))
        generate_pairs(job, part_of(progress, 0.35, started))
    freshness = Freshness.of(project)
    if freshness and not freshness.why_stale:
        return _figures(freshness.run)
    return train_and_cluster(job, part_of(progress, started, 1))


def _require_imports(job: Job) -> None:
    """Results that lack one of the files would look complete."""
    imports = Job.objects.filter(pk__in=job.arguments.get("imports", [])).order_by("pk")
    if failed := imports.exclude(state=State.SUCCEEDED).first():
        name, cause = quoted(failed.arguments["name"]), failed.error or "It was cancelled."
        raise InputError(f"The file {name} could not be imported. {cause}")


def conclude(run: ClusterRun) -> dict[str, Any]:
    """Gives the job's result."""
    ask_for_review(run)
    return _figures(run)


def _figures(run: ClusterRun) -> dict[str, Any]:
    return {
        "records": run.record_count,
        "clusters": run.cluster_count,
        "labels": run.label_count,
        "overruled": run.overruled,
    }


@runs(Kind.PUBLICATION)
def publish_run(job: Job, progress: Progress) -> dict[str, Any]:
    publication, warning = publish(job, tables_to_publish, progress)
    return {
        "publication": publication.number,
        "records": publication.record_count,
        "entities": publication.entity_count,
        "changes": publication.changes,
        "warning": warning or None,
    }


@runs(Kind.TABLE_EXPORT)
def write_table(job: Job, progress: Progress) -> dict[str, Any]:
    progress("Reading the results", 0)
    export, table = export_named(job.project, job.arguments["export"]), job.arguments["name"]
    if export is None or (reason := export.why_missing(job.project)):
        raise InputError(reason if export else "That source has been removed.")
    connector = connector_for(job.upload.read_text("utf-8"))
    with backend_of(job.project) if export.run else nullcontext():
        rows = export.read(job.project)
        assert isinstance(rows, Rows)
        return {"table": table, "rows": connector.replace_table(table, rows, progress)}
