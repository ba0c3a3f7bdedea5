from functools import cached_property
from typing import Self

import msgspec
from django.contrib.auth.models import User
from django.db import models

from mastering.engine.blocking import estimate
from mastering.engine.blocking.model import BlockingModel, parse_blocking_model
from mastering.engine.core.errors import InputError
from mastering.engine.core.schema import Schema
from mastering.engine.learning.trained import TrainedModel
from mastering.engine.settings.dependants import Pruning
from mastering.projects.fingerprints import Fingerprint, Input, digest
from mastering.projects.models import Project
from mastering.sources.models import Dependant, OfSchema, RunWithRecords, SchemaVersion

NOT_REFITTED = (
    "The model of an earlier release could not be refitted. Clusters and ids are as they were. "
    "A manager must generate the pairs again, then update the groups, and publish."
)


class BlockingVersion(OfSchema, Dependant):
    """Stores one version of the blocking model. Every change adds one, and the newest counts."""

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
        """Gives the model in the attributes' current names."""
        return self.model_for(None)

    def model_for(self, version: SchemaVersion | None) -> BlockingModel:
        return self.schema_version.renaming(version)(parse_blocking_model(self.spec))

    @classmethod
    def without_orphans(cls, version: SchemaVersion, pruning: Pruning) -> list[Self]:
        """Gives a new version without the orphaned clauses.

        A suggestion that nobody has edited is not lost: the next job that needs one makes it.
        """
        last = cls._default_manager.filter(project=version.project).order_by("number").last()
        if last is None or last.is_suggested:
            return []
        model = last.model_for(version)
        if (pruned := pruning.blocking(model)) == model:
            return []
        return [
            cls(
                project=version.project,
                schema_version=version,
                number=last.number + 1,
                spec=msgspec.to_builtins(pruned),
                is_suggested=False,
                created_by=version.created_by,
            )
        ]

    @property
    def inputs(self) -> dict[Input, str]:
        return {Input.BLOCKING: digest(self.model)}


class OfBlocking(OfSchema):
    blocking_version = models.ForeignKey(BlockingVersion, models.RESTRICT, related_name="+")

    class Meta:
        abstract = True

    @property
    def blocked(self) -> Fingerprint:
        """Gives the fingerprint of the records and the blocking model that it was made from."""
        return self.schema_version.fingerprint | self.blocking_version.inputs

    @cached_property
    def blocking_model(self) -> BlockingModel:
        return self.blocking_version.model_for(self.schema_version)


class Estimate(OfBlocking):
    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    figures = models.JSONField()
    left_out = models.JSONField()
    """These are the commonest bad values of the attributes that the model uses."""
    inputs = models.JSONField(default=dict)
    created_at = models.DateTimeField(auto_now_add=True)

    @cached_property
    def parsed(self) -> estimate.Estimate:
        return msgspec.convert(self.figures, estimate.Estimate)

    @property
    def fingerprint(self) -> Fingerprint:
        return Fingerprint.from_stored(self.inputs) | self.blocked.digests


class CarriedModel(models.Model):
    """Holds another project's trained model, which runs start from while it fits the schema."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    origin = models.TextField()
    """This is the name that the other project had."""
    content = models.BinaryField()
    """This is a saved model, which has its own format number."""
    in_force = models.BooleanField(default=True)

    @cached_property
    def model(self) -> TrainedModel:
        return TrainedModel.from_json(bytes(self.content))

    @property
    def inputs(self) -> dict[Input, str]:
        return {Input.CARRIED_MODEL: digest(bytes(self.content))}

    def why_unfit(self, schema: Schema) -> str:
        """Says why it cannot score the records of a schema, or gives nothing if it can."""
        try:
            self.model.check(schema)
        except InputError as reason:
            return str(reason)
        return ""


class PairRun(RunWithRecords, OfBlocking):
    folder_name = "pair-runs"

    format = models.PositiveSmallIntegerField(default=2)
    carried = models.ForeignKey(CarriedModel, models.RESTRICT, null=True, related_name="+")
    """It is null where the unsupervised model was fitted on this project's own records."""
    pair_count = models.PositiveBigIntegerField()
    """Counts pairs of records, those within and between groups included."""
    clause_counts = models.JSONField()
    seconds = models.FloatField(default=0)
    size = models.PositiveBigIntegerField(default=0)
    """The size is in bytes."""

    @property
    def fingerprint(self) -> Fingerprint:
        carried = self.carried.inputs if self.carried else {}
        return self.blocked | {Input.FORMAT: str(self.format), **carried}

    @property
    def record_count(self) -> int:
        return self.records.size

    def _in_use(self) -> set[int]:
        """Keeps the run of the newest clusters, which explain their scores from its pairs."""
        used = PairRun.objects.filter(project=self.project_id, cluster_runs__isnull=False)
        return {*used.order_by("-cluster_runs__pk").values_list("pk", flat=True)[:1]}
