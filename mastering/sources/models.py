from functools import cached_property

import msgspec
from django.contrib.auth.models import User
from django.contrib.postgres.fields import ArrayField
from django.db import models

from mastering.engine.core.schema import Schema
from mastering.projects.models import Project

MAX_NAME_CHARACTERS = 100


class Source(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    name = models.CharField(max_length=MAX_NAME_CHARACTERS)
    """Decisions name their records by it, so it never changes."""
    id_column = models.TextField(default="")
    """Empty when the rows were numbered."""
    columns = ArrayField(models.TextField())
    record_count = models.PositiveIntegerField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="source_names")]


class Record(models.Model):
    # No foreign key in the database: checking it row by row would double the time of an import.
    source = models.ForeignKey(
        Source, models.CASCADE, db_constraint=False, db_index=False, related_name="records"
    )
    key = models.TextField(db_collation="C")
    cells = ArrayField(models.TextField(null=True))
    """In the order of the source's columns."""

    class Meta:
        constraints = [models.UniqueConstraint(fields=["source", "key"], name="record_keys")]


class SchemaVersion(models.Model):
    """The project's sources, attributes and tags. Every change adds one; the newest is current."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    spec = models.JSONField()
    created_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    @cached_property
    def schema(self) -> Schema:
        return msgspec.convert(self.spec, Schema)
