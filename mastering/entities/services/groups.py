"""Hands group ids on from run to run, as entity ids are. One is never used twice."""

import pyarrow as pa
from django.db.models import Max

from mastering.engine.core.arrays import Ints
from mastering.engine.core.records import Records
from mastering.engine.identity.entity_ids import GROUP, assign_ids
from mastering.entities.models import ClusterRun, Publication
from mastering.entities.queries.changes import ids_for, published_clusters, runs_on_disk
from mastering.entities.queries.clusters import Clusters
from mastering.entities.queries.groups import Groups, table_with_groups


def give_group_ids(run: ClusterRun, records: Records, group_of: Ints) -> pa.Array:
    """For each record. The published groups have the first say, then the last run with groups."""
    project = run.project
    earlier = (Clusters(each) for each in runs_on_disk(project) if each != run)
    tables = [published_clusters(Publication.current(project))]
    tables += [table_with_groups(each) for each in [*filter(Groups.of, earlier)][:1]]
    claims = [ids_for(records, x, "group_id") for x in tables if "group_id" in x.column_names]
    runs = ClusterRun.objects.filter(project=project)
    minted = runs.aggregate(last=Max("last_group", default=0))["last"]
    ids, run.last_group = assign_ids(group_of, claims, minted, GROUP)
    run.save(update_fields=["last_group"])
    return ids.take(group_of)
