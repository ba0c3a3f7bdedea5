from collections.abc import Sequence

from django.db.models import Count

from mastering.projects.fingerprints import RowsDigest
from mastering.sources.models import RelatedTable, Source


def note_new_rows(table: RelatedTable) -> None:
    """Brings its count and its digest up to date."""
    found = table.rows.aggregate(count=Count("number"), digest=RowsDigest("cells"))
    table.row_count, table.digest = found["count"], str(found["digest"])
    table.save(update_fields=["row_count", "digest"])


def delete_related_rows(source: Source, keys: Sequence[str]) -> None:
    """Deletes the rows that belong to some of a source's records."""
    for table in source.related_tables.all():
        table.rows.filter(key__in=keys).delete()
        note_new_rows(table)
