from functools import cached_property

from django.contrib.auth.models import User
from django.db import models

from mastering.engine.blocking.model import BlockingModel, parse_blocking_model
from mastering.projects.models import Project
from mastering.projects.runs import Run
from mastering.sources.models import SchemaVersion


class BlockingVersion(models.Model):
    """Every change to the blocking model adds one; the newest is current."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    spec = models.JSONField()
    is_suggested = models.BooleanField()
    created_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    @cached_property
    def model(self) -> BlockingModel:
        return parse_blocking_model(self.spec)


class Inputs(models.Model):
    """What a result was made from. It is stale once either has a newer version."""

    schema_version = models.ForeignKey(SchemaVersion, models.RESTRICT, related_name="+")
    blocking_version = models.ForeignKey(BlockingVersion, models.RESTRICT, related_name="+")

    class Meta:
        abstract = True

    @cached_property
    def has_newer_data(self) -> bool:
        return _is_superseded(self.schema_version)

    @cached_property
    def is_stale(self) -> bool:
        return self.has_newer_data or _is_superseded(self.blocking_version)


def _is_superseded(version: SchemaVersion | BlockingVersion) -> bool:
    return type(version).objects.filter(project=version.project_id, pk__gt=version.pk).exists()


class Estimate(Inputs):
    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    figures = models.JSONField()
    created_at = models.DateTimeField(auto_now_add=True)


class PairRun(Run, Inputs):
    folder_name = "pair-runs"

    pair_count = models.PositiveBigIntegerField()
