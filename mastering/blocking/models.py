from functools import cached_property

import msgspec
from django.contrib.auth.models import User
from django.db import models

from mastering.engine.blocking import estimate
from mastering.engine.blocking.model import BlockingModel, parse_blocking_model
from mastering.projects.fingerprints import Fingerprint, Input, digest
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

    @property
    def inputs(self) -> dict[Input, str]:
        return {Input.BLOCKING: digest(self.model)}


class OfBlocking(OfSchema):
    blocking_version = models.ForeignKey(BlockingVersion, models.RESTRICT, related_name="+")

    class Meta:
        abstract = True

    @property
    def blocked(self) -> Fingerprint:
        """Of the records and the blocking model that it was made from."""
        return self.schema_version.fingerprint | self.blocking_version.inputs


class Estimate(OfBlocking):
    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    figures = models.JSONField()
    left_out = models.JSONField()
    """The commonest bad values of the attributes that the model uses."""
    inputs = models.JSONField(default=dict)
    created_at = models.DateTimeField(auto_now_add=True)

    @cached_property
    def parsed(self) -> estimate.Estimate:
        return msgspec.convert(self.figures, estimate.Estimate)

    @property
    def fingerprint(self) -> Fingerprint:
        return Fingerprint.from_stored(self.inputs) | self.blocked.digests


class PairRun(RunWithRecords, OfBlocking):
    folder_name = "pair-runs"

    format = models.PositiveSmallIntegerField(default=2)
    pair_count = models.PositiveBigIntegerField()
    """Of pairs of records, those within and between groups included."""
    clause_counts = models.JSONField()
    seconds = models.FloatField(default=0)
    size = models.PositiveBigIntegerField(default=0)
    """In bytes."""

    @property
    def fingerprint(self) -> Fingerprint:
        return self.blocked | {Input.FORMAT: str(self.format)}

    def _in_use(self) -> set[int]:
        """The newest clusters explain their scores from theirs, and are current once it is."""
        used = PairRun.objects.filter(project=self.project_id, cluster_runs__isnull=False)
        return {*used.order_by("-cluster_runs__pk").values_list("pk", flat=True)[:1]}
