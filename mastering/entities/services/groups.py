"""Households and companies get their ids, and their history, as entities do."""

import pyarrow as pa

from mastering.engine.core.arrays import Ints, Mask
from mastering.engine.core.records import Records
from mastering.entities.models import ClusterRun, Series
from mastering.entities.queries.changes import ids_for, runs_on_disk
from mastering.entities.queries.claims import earlier_claims, published_claims
from mastering.entities.queries.clusters import Clusters
from mastering.entities.queries.groups import Groups, table_with_groups
from mastering.entities.services.ledger import give_ids, note_changes


def give_group_ids(run: ClusterRun, records: Records, group_of: Ints, is_fresh: Mask) -> pa.Array:
    """For each record. The last run with groups stands for the run before."""
    earlier = (Clusters(each) for each in runs_on_disk(run.project) if each != run)
    last = next((table_with_groups(each) for each in earlier if Groups.of(each)), None)
    claims = published_claims(run, records, Series.GROUP)
    if last is not None:
        claims += earlier_claims(ids_for(records, last, Series.GROUP), is_fresh)
    ids = give_ids(run.project, Series.GROUP, group_of, claims, run.cause).take(group_of)
    if last is not None:
        now = pa.table({"source": records.sources, "id": records.ids, "group_id": ids})
        note_changes(run.project, Series.GROUP, last, now, run.cause)
    return ids
