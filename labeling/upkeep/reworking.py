"""Brings a project's runs up to date once a job has changed a source's rows."""

from typing import Any

import pyarrow.compute as pc
from django.db.models import Q

from labeling.pairs.models import Question
from labeling.pairs.services.questions import wake_learner
from labeling.workflow.jobs import cluster, generate_pairs
from mastering.blocking.models import PairRun
from mastering.blocking.store import load_candidates, load_generated, save_pair_run
from mastering.engine.core.progress import Progress, part_of
from mastering.engine.core.schema import Schema
from mastering.engine.core.values import codes_of
from mastering.engine.identity.changes import Change, changes
from mastering.engine.refreshing import Carried, carry_pairs
from mastering.entities.models import ClusterRun
from mastering.entities.queries.changes import count_each, ids_for
from mastering.entities.queries.clusters import Clusters
from mastering.jobs.models import Job
from mastering.sources.models import PreparedRun, SchemaVersion, Source
from mastering.sources.prepared import prepared_run
from mastering.sources.services.rows import Patch
from mastering.sources.services.schema import add_version


def rework(
    job: Job, patches: dict[Source, Patch], base: SchemaVersion, schema: Schema, progress: Progress
) -> dict[str, Any]:
    """The model stays as it is, unless it was trained on other tags or sources."""
    project = job.project
    cleaned, previous = PreparedRun.current(project), ClusterRun.current(project)
    pair_run = (previous and previous.pair_run) or PairRun.current(project)
    originals = None
    if cleaned and not cleaned.has_newer_data and cleaned.schema_version.schema == schema:
        originals = cleaned.records.originals()
        for source, (leaving, arriving) in patches.items():
            originals = originals.patched(source.name, leaving.ids, arriving)
    version = add_version(project, job.started_by, schema)
    if not (cleaned or previous):
        return {}
    prepared = prepared_run(version, part_of(progress, 0, 0.25), originals)
    fits = bool(pair_run and pair_run.folder.exists() and pair_run.schema_version.schema == schema)
    if pair_run and fits:
        _carry_pairs(pair_run, prepared, part_of(progress, 0.25, 0.6))
    elif pair_run:
        generate_pairs(job, part_of(progress, 0.25, 0.6))
    summary: dict[str, Any] = {}
    if previous:
        summary = cluster(job, part_of(progress, 0.6, 1), keep_model=fits)
        summary |= {"retrained": bool(previous.pair_run) and not fits, **_entity_changes(previous)}
    _withdraw_questions(patches)
    wake_learner(project)
    project.lock()
    others = SchemaVersion.objects.filter(project=project).exclude(pk=version.pk)
    if (theirs := others.latest("pk")) != base:
        # A manager saved settings meanwhile. They must stay the newest, so the runs are stale.
        add_version(project, theirs.created_by, theirs.schema)
    return summary


def _carry_pairs(earlier: PairRun, prepared: PreparedRun, progress: Progress) -> None:
    candidates, blocking = load_candidates(earlier), earlier.blocking_version
    carried = Carried(candidates.records, prepared.records.cleaned())
    fresh = carry_pairs(carried, load_generated(earlier), candidates, blocking.model, progress)
    save_pair_run(prepared, blocking, *fresh)


def _entity_changes(previous: ClusterRun) -> dict[str, Any]:
    run = ClusterRun.current(previous.project)
    assert run
    before, after = (
        ids_for(run.records.names(), Clusters(previous).table()),
        Clusters(run).every_id(),
    )
    kinds = changes(codes_of(before), codes_of(after))
    return {
        "run": run.number,
        "entities": count_each(kinds, [*Change]),
        "ids_changed": pc.not_equal(before, after).true_count,
    }


def _withdraw_questions(patches: dict[Source, Patch]) -> None:
    """Those about records that are gone."""
    for source, (leaving, arriving) in patches.items():
        gone = leaving.ids.filter(pc.invert(pc.is_in(leaving.ids, arriving.ids))).to_pylist()
        Question.objects.filter(naming(source, gone)).delete()


def naming(source: Source, keys: list[str]) -> Q:
    """For rows that are about a pair."""
    either = Q(left_source=source.name, left_id__in=keys) | Q(
        right_source=source.name, right_id__in=keys
    )
    return Q(project=source.project_id) & either
