"""Households and companies get their ids, and their history, as entities do."""

import pyarrow as pa

from mastering.engine.backends.dataset import Dataset
from mastering.engine.core.arrays import Ints, Mask
from mastering.engine.core.records import Records
from mastering.engine.graded.stage import Graded
from mastering.engine.identity.claims import ids_in
from mastering.entities.graded_store import save_graded
from mastering.entities.models import ClusterRun, Series
from mastering.entities.queries.changes import runs_on_disk
from mastering.entities.queries.claims import claims_in, in_pieces
from mastering.entities.queries.clusters import Clusters
from mastering.entities.queries.groups import Groups, table_with_groups
from mastering.entities.services.ledger import give_ids, note_changes


def save_groups(
    run: ClusterRun,
    records: Dataset[Records],
    graded: Graded | None,
    group_of: Dataset[Ints],
    is_fresh: Dataset[Mask] | None,
) -> None:
    """Stores the groups and their ids. The last run with groups stands for the run before."""
    earlier = (Clusters(each) for each in runs_on_disk(run.project) if each != run)
    last = next((table_with_groups(each) for each in earlier if Groups.of(each)), None)
    before = (
        None
        if last is None
        else ids_in(records, in_pieces(last, records.backend), Series.GROUP.value)
    )
    claims = claims_in(run, records, Series.GROUP, before, is_fresh)
    ids = give_ids(run.project, Series.GROUP, group_of, claims, run.cause).whole()
    save_graded(run, graded, ids)
    if last is not None:
        names = run.records.names()
        now = pa.table({"source": names.sources, "id": names.ids, "group_id": ids})
        note_changes(run.project, Series.GROUP, last, now, run.cause)
