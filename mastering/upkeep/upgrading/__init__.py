"""Brings the runs of earlier releases up to this one, by refitting their models.

Scores, clusters and ids stay as they are. Nothing reads a run's model until its row has the newest
format, and the rows change last. So an upgrade that is cut off can simply start again.
"""

import logging
import sys
from dataclasses import replace
from functools import cache

import msgspec
from django.db import transaction
from msgspec import structs

from labeling.clusters.queries import decisions_of
from labeling.pairs.queries import labels, verdicts_of
from labeling.pairs.services.copies import renew_copy_keys
from mastering.blocking.models import PairRun
from mastering.blocking.store import write_unsupervised
from mastering.engine.core.errors import InputError
from mastering.engine.learning.model import Model
from mastering.entities.models import ClusterRun, Ledger, Publication
from mastering.projects.models import Project
from mastering.projects.outages import is_database_gone
from mastering.sources.models import CLEANING, PreparedRun
from mastering.upkeep.upgrading.batches import Batch, batches_of
from mastering.upkeep.upgrading.fingerprints import finish_fingerprints
from mastering.upkeep.upgrading.fitting import fitted
from mastering.upkeep.upgrading.ledgers import start_ledger
from mastering.upkeep.upgrading.overrides import give_overrides_their_entities

_OLD_MODEL_FILE = "baseline.json"

logger = logging.getLogger(__name__)


def upgrade() -> None:
    """Upgrades the stored runs.

    The caller holds the lock of the migrations. What fails is tried again at the next start.
    """
    _refuse_later_formats()
    _upgrade_those_without_a_model()
    _start_ledgers()
    waiting = PairRun.objects.filter(format__lt=PairRun.newest_format())
    for project in Project.objects.filter(pk__in=waiting.values("project")).order_by("pk"):
        batches = batches_of(waiting.filter(project=project))
        outcomes = [_attempt(batch) for batch in batches]
        if all(outcomes):
            _say(f"Project {project.pk} is upgraded.")
    give_overrides_their_entities()
    finish_fingerprints()


def _refuse_later_formats() -> None:
    for kind in (PreparedRun, PairRun, ClusterRun, Publication, Ledger):
        known = kind.newest_format()
        if later := kind.objects.filter(format__gt=known).first():
            raise InputError(
                f"A later release of Samewise wrote {later.folder}: its format is {later.format}, "
                f"and this release knows up to {known}. Install that release, or restore a backup."
            )


@transaction.atomic
def _upgrade_those_without_a_model() -> None:
    for kind, pair_run in ((ClusterRun, "pair_run"), (Publication, "run__pair_run")):
        newest = kind.newest_format()
        kind.objects.filter(format__lt=newest, **{pair_run: None}).update(format=newest)


def _start_ledgers() -> None:
    publishers = Project.objects.filter(pk__in=Publication.objects.values("project"))
    for project in publishers.exclude(pk__in=Ledger.objects.values("project")):
        try:
            start_ledger(project)
        except (OSError, ValueError):  # what Arrow raises for a damaged file
            logger.exception("The publications of project %s could not be read.", project.pk)


def _attempt(batch: Batch) -> bool:
    try:
        _remove_models_without_a_run(batch.project)
        _commit(batch, _refit(batch))
    except Exception as error:
        if is_database_gone(error):
            raise
        logger.exception(
            "A model of project %s could not be refitted. Its clusters and ids are as they were. "
            "A manager can generate its pairs again, then update the groups, and publish.",
            batch.project.pk,
        )
        return False
    return True


def _remove_models_without_a_run(project: Project) -> None:
    """Removes the models of killed jobs, which have left a folder and no row."""
    for kind in (PairRun, ClusterRun, Publication):
        known = {*kind.objects.filter(project=project).values_list("pk", flat=True)}
        for path in (project.folder / kind.folder_name).glob(f"[0-9]*/{_OLD_MODEL_FILE}"):
            if int(path.parent.name) not in known:
                path.unlink()


def _refit(batch: Batch) -> dict[ClusterRun, Model]:
    """Writes the files, and gives the model of each cluster run that can still be asked for one."""
    if not batch.kept:
        return {}
    project = batch.project
    source = batch.kept[0].folder.relative_to(project.folder)
    _say(f"Upgrading project {project.pk}: refitting the model of {source}…")
    with fitted(batch) as fit:

        @cache
        def trained(last_label: int) -> Model:
            """Learns from the labels that the run had, so that the later ones are still new."""
            verdicts = verdicts_of(labels(project).filter(pk__lte=last_label))
            return fit.train(replace(decisions_of(project), verdicts=verdicts))

        models = {run: _as_it_cut(run, trained(run.last_label)) for run in batch.needing_a_model}
    for run in batch.kept:
        write_unsupervised(run, fit.unsupervised)
        (run.folder / _OLD_MODEL_FILE).unlink(missing_ok=True)
    return models


def _as_it_cut(run: ClusterRun, model: Model) -> Model:
    """Keeps the old model's threshold, since a refresh cuts the old scores by the model's own."""
    return model if run.matching.threshold else structs.replace(model, threshold=run.threshold)


@transaction.atomic
def _commit(batch: Batch, models: dict[ClusterRun, Model]) -> None:
    for run in batch.cluster_runs:
        spec = msgspec.to_builtins(models.get(run))
        run.format, run.model_spec, run.is_refitted = run.newest_format(), spec, True
    ClusterRun.objects.bulk_update(batch.cluster_runs, ["format", "model_spec", "is_refitted"], 500)
    published = Publication.objects.filter(run__in=batch.cluster_runs)
    published.update(format=Publication.newest_format())
    pair_runs = PairRun.objects.filter(pk__in=[each.pk for each in batch.pair_runs])
    pair_runs.update(format=PairRun.newest_format(), cleaning=CLEANING)
    if PairRun.current(batch.project) in batch.pair_runs:
        renew_copy_keys(batch.project)


def _say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
