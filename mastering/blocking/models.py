from functools import cached_property

import msgspec
from django.contrib.auth.models import User
from django.db import models

from mastering.engine.blocking import estimate
from mastering.engine.blocking.model import BlockingModel, parse_blocking_model
from mastering.projects.models import Project
from mastering.sources.models import OfSchema, RunWithRecords

NOT_REFITTED = (
    "The model of an earlier release could not be refitted. Clusters and ids are as they were. "
    "A manager must generate the pairs again, then train and cluster, and publish."
)


class BlockingVersion(models.Model):
    """Every change to the blocking model adds one; the newest is current."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    number = models.PositiveIntegerField()
    spec = models.JSONField()
    is_suggested = models.BooleanField()
    created_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "number"], name="version_numbers")
        ]

    @cached_property
    def model(self) -> BlockingModel:
        return parse_blocking_model(self.spec)


class Inputs(OfSchema):
    """What a result was made from. It is stale once either has a newer version."""

    blocking_version = models.ForeignKey(BlockingVersion, models.RESTRICT, related_name="+")

    class Meta:
        abstract = True

    @cached_property
    def is_stale(self) -> bool:
        ours = self.blocking_version
        later = BlockingVersion.objects.filter(project=ours.project_id, number__gt=ours.number)
        return self.has_newer_data or later.exists()


class Estimate(Inputs):
    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    figures = models.JSONField()
    left_out = models.JSONField()
    """The commonest bad values of the attributes that the model uses."""
    created_at = models.DateTimeField(auto_now_add=True)

    @cached_property
    def parsed(self) -> estimate.Estimate:
        return msgspec.convert(self.figures, estimate.Estimate)


class PairRun(RunWithRecords, Inputs):
    folder_name = "pair-runs"

    format = models.PositiveSmallIntegerField(default=2)
    pair_count = models.PositiveBigIntegerField()
    """Of pairs of records, those within and between groups included."""
    clause_counts = models.JSONField()
    seconds = models.FloatField(default=0)
    size = models.PositiveBigIntegerField(default=0)
    """In bytes."""
