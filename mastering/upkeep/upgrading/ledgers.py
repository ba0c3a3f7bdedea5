"""Release 0.1.0 kept no ledger of what was published. This makes one from its files."""

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from django.db import transaction

from mastering.engine.survivorship.entities import CLUSTER_COLUMNS
from mastering.entities.models import Publication
from mastering.entities.queries.changes import published_clusters
from mastering.entities.services.ledger import enter_publication
from mastering.projects.models import Project


@transaction.atomic
def start_ledger(project: Project) -> None:
    every = Publication.objects.filter(project=project).order_by("number")
    kept = {each.number: each for each in every if each.folder.exists()}
    followers = {each.follows: each for each in kept.values() if each.follows}
    for number in sorted(kept | followers):
        clusters = (
            published_clusters(kept[number]) if number in kept else _before(followers[number])
        )
        enter_publication(project, number, clusters)


def _before(publication: Publication) -> pa.Table:
    """Rebuilds the clusters of the publication before, by undoing this one's changes."""
    changes = pq.read_table(publication.folder / "changes.parquet")
    own = published_clusters(publication).select(CLUSTER_COLUMNS)
    unchanged = own.join(changes.select(["source", "id"]), ["source", "id"], join_type="left anti")
    old = changes.filter(pc.field("change") != "new").select(["source", "id", "old_entity_id"])
    return pa.concat_tables([unchanged, old.rename_columns(CLUSTER_COLUMNS)])
