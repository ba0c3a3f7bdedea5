from random import Random

import msgspec
import numpy as np
import pyarrow as pa
from django.db import transaction
from django.http import Http404

from labeling.pairs.services.questions import clear_desk, mix_in_audit
from labeling.pairs.services.waking import wake_learner
from labeling.training.models import Audit
from labeling.training.queries import AuditState, Status, audit_states
from mastering.blocking.models import PairRun
from mastering.blocking.store import load_scores
from mastering.engine.core.errors import InputError
from mastering.engine.core.pairs import Pairs, Scored, pair_keys
from mastering.engine.core.records import Records
from mastering.engine.evaluation.audit import draw_audit
from mastering.engine.identity.claims import ids_for
from mastering.engine.survivorship.entities import CLUSTER_COLUMNS
from mastering.entities.models import ClusterRun
from mastering.entities.queries.clusters import Clusters, numbered
from mastering.projects.models import Member, Role
from mastering.projects.services.audit import audit
from mastering.sources.services.records import lock_records

SMALLEST_SAMPLE, USUAL_SAMPLE, LARGEST_SAMPLE = 50, 200, 2_000


def start_audit(manager: Member, size: int) -> AuditState:
    """Starts an audit, which takes the place of one that is under way."""
    manager.require(Role.MANAGER)
    project = manager.project
    run = ClusterRun.current(project)
    if run is None:
        raise InputError("There are no results to audit yet. Find duplicates first.")
    cluster_of, ids = numbered(Clusters(run).every_id())
    if len(ids) == len(cluster_of):
        raise InputError("No duplicates were found, so there is nothing to audit.")
    seed = project.seed + Audit.objects.filter(project=project).count()
    records = run.records.names()
    strata = draw_audit(records, *_candidates(run, records), cluster_of, size, seed)
    pairs = sorted({pair for stratum in strata for pair in stratum.sample})
    Random(seed).shuffle(pairs)
    with transaction.atomic():
        lock_records(project, [ref for pair in pairs for ref in pair])
        made = Audit.objects.create(
            project=project, run=run, sample=msgspec.to_builtins(strata), created_by=manager.user
        )
        mix_in_audit(project, pairs)
        clear_desk(manager)
        audit(manager, "audit started", audit=made.pk)
        return audit_states(project)[0]


def _candidates(run: ClusterRun, records: Records) -> Scored:
    """Gives the scored pairs among which missed matches are looked for.

    Rules know only the pairs that they accept, so their runs borrow the project's pair run.
    """
    if run.pair_run:
        return load_scores(run)
    pair_run = PairRun.current(run.project)
    if pair_run is None:
        return Scored.none()
    theirs, (pairs, scores) = pair_run.records.names(), load_scores(pair_run)
    numbered_rows = pa.table(
        [records.sources, records.ids, np.arange(len(records))], CLUSTER_COLUMNS
    )
    row_of = ids_for(theirs, numbered_rows).fill_null(-1).to_numpy()
    left, right = row_of[pairs.left], row_of[pairs.right]
    are_here = (left >= 0) & (right >= 0)
    return Scored(Pairs(pair_keys(left[are_here], right[are_here])), scores[are_here])


@transaction.atomic
def cancel_audit(manager: Member, audit_id: int) -> AuditState:
    """Cancels an audit. Its answers stay, as any others do."""
    manager.require(Role.MANAGER)
    project = manager.project
    project.lock()
    state = next((each for each in audit_states(project) if each.audit.pk == audit_id), None)
    if state is None:
        raise Http404
    if state.status is Status.FINISHED:
        raise InputError(f"Audit {audit_id} has finished, so there is nothing to cancel.")
    if state.status is Status.UNDER_WAY:
        state.audit.is_cancelled = True
        state.audit.save(update_fields=["is_cancelled"])
        mix_in_audit(project, [])
        audit(manager, "audit cancelled", audit=audit_id)
        wake_learner(project)
    return state
