"""Finishes the fingerprints of an earlier release's runs.

The migrations noted which inputs had changed since each run. The others are as they are now.
"""

from django.db import transaction

from mastering.blocking.models import Estimate
from mastering.blocking.queries import estimate_fingerprint
from mastering.entities.models import ClusterRun, Publication
from mastering.entities.queries.freshness import Freshness
from mastering.entities.services.runs import note_grouping
from mastering.projects.fingerprints import Fingerprint

_UNFINISHED = "unfinished"


@transaction.atomic
def finish_fingerprints() -> None:
    for estimate in Estimate.objects.filter(inputs__has_key=_UNFINISHED):
        _finish(estimate, estimate_fingerprint(estimate.project))
    for run in ClusterRun.objects.filter(inputs__has_key=_UNFINISHED):
        _finish(run, Freshness(run).next_run)
        if run.folder.exists():
            note_grouping(run)
    for publication in Publication.objects.filter(inputs__has_key=_UNFINISHED):
        is_kept = publication.run.folder.exists()
        _finish(publication, Freshness(publication.run).results if is_kept else Fingerprint({}))


def _finish(made: Estimate | ClusterRun | Publication, now: Fingerprint) -> None:
    made.inputs = now.stored | Fingerprint.from_stored(made.inputs).stored
    made.save(update_fields=["inputs"])
