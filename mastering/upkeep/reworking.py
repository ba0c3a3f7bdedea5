"""Brings a project's runs up to date once a job has changed a source's rows."""

from contextlib import nullcontext
from typing import Any

from labeling.clusters.queries import decisions_of, digests_of
from labeling.pairs.models import Question
from labeling.pairs.queries import naming
from labeling.pairs.services.waking import wake_learner
from mastering.blocking.models import PairRun
from mastering.blocking.store import refresh_pair_run, repeat_pair_run
from mastering.engine.backends.memory import IN_MEMORY
from mastering.engine.core.progress import Progress, part_of
from mastering.engine.core.schema import Schema
from mastering.engine.identity.changes import Moves
from mastering.engine.incremental.delta import Delta
from mastering.engine.incremental.pairs import NewPairs
from mastering.engine.reading.differences import rows_with
from mastering.engine.reading.parties import with_parties_of
from mastering.engine.settings import Method
from mastering.entities.models import ClusterRun
from mastering.entities.queries import current_outputs
from mastering.entities.queries.changes import earlier_ids, entity_changes
from mastering.entities.queries.clusters import Clusters, cluster_count
from mastering.entities.services.refreshed_runs import refresh_cluster_run
from mastering.entities.services.runs import make_cluster_run
from mastering.jobs.models import Job, Kind
from mastering.projects.confirmations import ANYTHING
from mastering.projects.services.engine import backend_of, open_backend
from mastering.sources.models import PreparedRun, RunWithRecords, SchemaVersion, Source
from mastering.sources.prepared import new_prepared_run, patch_prepared_run, prepared_run
from mastering.sources.services.dependants import Orphans
from mastering.sources.services.rows import Patch
from mastering.sources.services.schema import add_version
from mastering.upkeep.inbox import note_changes
from mastering.workflow.jobs import conclude, generate_pairs


def rework(
    job: Job,
    patches: dict[Source, Patch],
    base: SchemaVersion,
    schema: Schema,
    progress: Progress,
    *,
    erasing: bool = False,
) -> dict[str, Any]:
    """Brings the runs up to date.

    The model stays as it is, unless it was trained on other tags, sources or pairs.

    An erasure shares no file with earlier runs, since those still hold the records that left.
    """
    with backend_of(job.project) if PreparedRun.current(job.project) else nullcontext():
        return _rework(job, patches, base, schema, progress, erasing)


def _rework(
    job: Job,
    patches: dict[Source, Patch],
    base: SchemaVersion,
    schema: Schema,
    progress: Progress,
    erasing: bool,
) -> dict[str, Any]:
    """Works only on what has changed if the records fit in memory, and otherwise on all."""
    project, is_in_memory = job.project, open_backend() is IN_MEMORY
    cleaned, previous = PreparedRun.current(project), ClusterRun.current(project)
    trained_on = previous.pair_run if previous else None
    pair_run = PairRun.current(project) or trained_on
    is_same = pair_run and trained_on and pair_run.fingerprint == trained_on.fingerprint
    if is_same and trained_on and trained_on.folder.exists():
        pair_run = trained_on
    is_one_source = sum(1 + len(schema.parties_of(each.name)) for each in patches) == 1
    may_patch = is_one_source and not (erasing or (cleaned and cleaned.has_newer_data))
    version = add_version(project, job.started_by, schema)
    Orphans(base, version).remove(ANYTHING)  # a refresh that drops a column has been confirmed
    if not (cleaned or previous):
        return {}
    delta, cleaning = None, part_of(progress, 0, 0.3)
    if cleaned and may_patch and is_in_memory and _is_reusable(cleaned, schema):
        ((source, patch),) = patches.items()
        delta = patch_prepared_run(cleaned, version, source.name, patch, cleaning)
        if pair_run and pair_run.schema_version.fingerprint != cleaned.schema_version.fingerprint:
            delta = None
    prepared = (new_prepared_run if erasing else prepared_run)(version, cleaning)
    pairs: tuple[PairRun, NewPairs | None] | None = None
    pairing = part_of(progress, 0.3, 0.6)
    if pair_run and _is_reusable(pair_run, schema) and not is_in_memory:
        pairs = repeat_pair_run(pair_run, prepared, pairing), None
    elif pair_run and _is_reusable(pair_run, schema):
        delta = delta or Delta.between(pair_run.records.cleaned(), prepared.records.cleaned())
        pairs = refresh_pair_run(pair_run, prepared, delta, pairing)
    elif pair_run:
        generate_pairs(job, pairing)
    known = pairs if pair_run == trained_on else None
    summary = _cluster(job, previous, known, part_of(progress, 0.6, 1)) if previous else {}
    _withdraw_questions(patches, base.schema)
    wake_learner(project)
    project.lock()
    others = SchemaVersion.objects.filter(project=project).exclude(pk=version.pk)
    if (theirs := others.latest("pk")) != base:
        # A manager saved settings meanwhile. They must stay the newest, so the runs are stale.
        add_version(project, theirs.created_by, theirs.schema)
    return summary


def _is_reusable(run: RunWithRecords, schema: Schema) -> bool:
    is_of_this_release = run.is_upgraded and run.is_cleaned_as_now
    return is_of_this_release and run.folder.exists() and run.schema_version.schema == schema


def _cluster(
    job: Job,
    previous: ClusterRun,
    pairs: tuple[PairRun, NewPairs | None] | None,
    progress: Progress,
) -> dict[str, Any]:
    project, outputs = job.project, current_outputs(job.project)
    is_learnt = bool(previous.pair_run) and outputs.matching.method is Method.LEARNER
    digests, decisions = digests_of(project), decisions_of(project)
    if pairs and (new := pairs[1]) and is_learnt:
        run, moves = refresh_cluster_run(previous, pairs[0], new, decisions, digests, progress)
    else:
        keeps_model = bool(pairs) and is_learnt
        run = make_cluster_run(project, decisions, digests, progress, keeps_model=keeps_model)
        moves = Moves(earlier_ids(run, previous), Clusters(run).every_id()).of_changed_clusters()
    summary = conclude(run)
    changed = entity_changes(moves, run.cluster_count, cluster_count(previous))
    if job.kind == Kind.REFRESH:
        note_changes(project, moves)
    retrained = bool(previous.pair_run) and not pairs
    return {**summary, "retrained": retrained, "run": run.number, **changed}


def _withdraw_questions(patches: dict[Source, Patch], schema: Schema) -> None:
    """Withdraws the questions about records that are gone."""
    for source, patch in patches.items():
        before, after = (with_parties_of(schema, source.name, each) for each in patch)
        for name, leaving in before.items():
            gone = rows_with(leaving, after[name].ids, invert=True).ids.to_pylist()
            Question.objects.filter(naming(source.project, [name], gone)).delete()
