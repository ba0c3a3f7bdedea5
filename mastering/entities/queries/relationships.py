"""Reads the uploaded pairs of related records."""

from django.db.models import QuerySet

from mastering.engine.core.decisions import PAIR_COLUMNS, RefPair
from mastering.engine.core.records import RecordRef
from mastering.entities.models import Relationship
from mastering.projects.fingerprints import RowsDigest, digest
from mastering.projects.models import Project


def relationships(project: Project) -> QuerySet[Relationship]:
    return Relationship.objects.filter(project=project, in_force=True).order_by("pk")


def related_pairs(project: Project) -> list[RefPair]:
    rows = relationships(project).values_list(*PAIR_COLUMNS)
    return [RefPair(RecordRef(*row[:2]), RecordRef(*row[2:])) for row in rows]


def relationships_digest(project: Project) -> str:
    return digest(relationships(project).aggregate(all=RowsDigest(*PAIR_COLUMNS)))
