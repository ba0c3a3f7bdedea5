from collections import Counter
from functools import cached_property
from pathlib import Path
from typing import Self

import msgspec
from django.contrib.auth.models import User
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.template.defaultfilters import pluralize

from mastering.blocking.models import PairRun
from mastering.engine.core.errors import quoted
from mastering.engine.core.records import RecordRef
from mastering.engine.identity import entity_ids
from mastering.engine.learning.model import Model
from mastering.engine.learning.report import ModelReport
from mastering.engine.settings import Matching, Outputs
from mastering.engine.settings.dependants import Pruning
from mastering.projects.fingerprints import Fingerprint, Input, digest
from mastering.projects.models import Project
from mastering.projects.runs import Run
from mastering.sources.files import RecordFiles
from mastering.sources.models import Dependant, OfSchema, RunWithRecords, SchemaVersion


class OutputsVersion(OfSchema, Dependant):
    """Stores one version of the rules, threshold and survivorship.

    Every change adds one; the newest is current.
    """

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    spec = models.JSONField()
    created_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    def outputs_for(self, version: SchemaVersion | None) -> Outputs:
        return self.schema_version.renaming(version)(msgspec.convert(self.spec, Outputs))

    @classmethod
    def without_orphans(cls, version: SchemaVersion, pruning: Pruning) -> list[Self]:
        last = cls._default_manager.filter(project=version.project).order_by("pk").last()
        outputs = last.outputs_for(version) if last else Outputs()
        if (pruned := pruning.outputs(outputs)) == outputs:
            return []
        spec, user = msgspec.to_builtins(pruned), version.created_by
        return [cls(project=version.project, schema_version=version, spec=spec, created_by=user)]


class ClusterRun(RunWithRecords):
    folder_name = "cluster-runs"
    kept_folders = 5

    format = models.PositiveSmallIntegerField(default=2)
    number = models.PositiveIntegerField()
    pair_run = models.ForeignKey(PairRun, models.RESTRICT, null=True, related_name="cluster_runs")
    """It is null, like the model and the report, where rules alone made the clusters."""
    model_spec = models.JSONField(null=True)
    is_refitted = models.BooleanField(default=False)
    """Tells whether an upgrade has replaced the model that gave some of its scores."""
    report_spec = models.JSONField(null=True)
    matching_spec = models.JSONField()
    threshold = models.FloatField()
    ids_adopted_from = models.TextField(default="")
    last_label = models.PositiveBigIntegerField()
    """This is the id of the newest label when the run began."""
    label_count = models.PositiveIntegerField()
    """This many labels trained the model."""
    record_count = models.PositiveIntegerField()
    cluster_count = models.PositiveIntegerField()
    overruled = models.JSONField()
    """Lists the decisions that lost: each has `left`, `right`, `decision` and `by`."""
    inputs = models.JSONField(default=dict)
    """This is the part of its fingerprint that the other fields do not give."""
    grouping = models.TextField(default="0")
    """This is a digest of which records have which id, before any edit."""

    @property
    def cause(self) -> str:
        """Names the run as an id's history does."""
        return f"run {self.number}"

    @cached_property
    def model(self) -> Model:
        return msgspec.convert(self.model_spec or {}, Model)

    @cached_property
    def report(self) -> ModelReport | None:
        return self.report_spec and msgspec.convert(self.report_spec, ModelReport)

    @cached_property
    def matching(self) -> Matching:
        return msgspec.convert(self.matching_spec, Matching)

    @property
    def fingerprint(self) -> Fingerprint:
        own = {Input.FORMAT: str(self.format), Input.RULES: digest(self.matching.in_effect)}
        return Fingerprint.from_stored(self.inputs) | self.schema_version.fingerprint.digests | own


class EditedCluster(models.Model):
    """Takes the place of the cluster that has its id in the run's files, which never change."""

    run = models.ForeignKey(ClusterRun, models.CASCADE, related_name="edited")
    entity_id = models.TextField()
    rows = ArrayField(models.IntegerField())
    """It is empty if the cluster is gone."""
    summary = models.JSONField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "entity_id"], name="edited_once")]


class Series(models.TextChoices):
    """Names a kind of id, by the name of its column."""

    ENTITY = "entity_id"
    GROUP = "group_id"

    @property
    def letter(self) -> str:
        return entity_ids.ENTITY if self is Series.ENTITY else entity_ids.GROUP


class _AboutIds(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    series = models.CharField(max_length=10, choices=Series, default=Series.ENTITY)
    cause = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True


class Minting(_AboutIds):
    """The numbers after the one before, up to `last`, were given out."""

    last = models.PositiveBigIntegerField()


class Happening(models.TextChoices):
    MERGED_INTO = "merged into"
    SPLIT_FROM = "split from"
    LOST_RECORDS = "lost records"
    VANISHED = "vanished"
    RETIRED = "retired"
    RESTORED = "restored"


ENDINGS = (Happening.MERGED_INTO, Happening.VANISHED)


class EntityEvent(_AboutIds):
    entity_id = models.TextField(db_index=True)
    happening = models.CharField(max_length=20, choices=Happening)
    other_id = models.TextField(db_index=True, default="")
    records = models.JSONField(null=True)
    """Lists all that the id had when it ended, or those that it lost from their source."""

    @property
    def refs(self) -> list[RecordRef]:
        return [RecordRef(*each) for each in self.records or ()]


class Ledger(Run):
    """Stores the ids that each record has had in each publication. Every publication extends it."""

    folder_name = "ledgers"

    numbers = ArrayField(models.PositiveIntegerField())
    """These are the numbers of the publications that it covers."""

    @property
    def path(self) -> Path:
        return self.folder / "spans.parquet"


class _WithAttributes(models.Manager["Override"]):
    def get_queryset(self) -> models.QuerySet["Override"]:
        versions = SchemaVersion.objects.filter(project=models.OuterRef("project")).order_by("-pk")
        name = models.Func(
            models.Subquery(versions.values("names")[:1]),
            models.F("attribute_number") + 1,
            template="%(expressions)s]",
            arg_joiner="[",
            output_field=models.TextField(),
        )
        return super().get_queryset().annotate(attribute=name)  # type: ignore[no-redef]


class Override(Dependant):
    """Stores a golden value that a verifier set.

    It stays with its entity, or else with its records.
    """

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    attribute_number = models.PositiveIntegerField()
    """This is a place in `SchemaVersion.names`."""
    attribute: str
    """This is its current name, which every query brings along."""
    value = models.TextField()
    entity_id = models.TextField(default="")
    ids_adopted_from = models.TextField(default="")
    """This is the column of adopted ids in the run where its entity had this id."""
    records = models.JSONField()
    fingerprint = models.CharField(max_length=16)
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    in_force = models.BooleanField(default=True)
    created_at = models.DateTimeField(auto_now_add=True)

    objects = _WithAttributes()

    @property
    def refs(self) -> list[RecordRef]:
        return [RecordRef(*each) for each in self.records]

    @classmethod
    def without_orphans(cls, version: SchemaVersion, pruning: Pruning) -> list["Override"]:
        standing = cls.objects.filter(project=version.project, in_force=True)
        names = {version.names.index(name): name for name in pruning.departed}
        ended = [*standing.filter(attribute_number__in=names).select_related("user")]
        counts = Counter((each.attribute_number, each.user.username) for each in ended)
        for (number, author), count in sorted(counts.items()):
            theirs = f"{count:,} override{pluralize(count)} of {quoted(names[number])} by {author}"
            pruning.losses.append(f"{theirs} would be removed.")
        for each in ended:
            each.in_force = False
        return ended


class Relationship(models.Model):
    """Stores two records that are related, and so not to be merged.

    One taken off the list is history.
    """

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    left_source = models.TextField()
    left_id = models.TextField()
    right_source = models.TextField()
    right_id = models.TextField()
    in_force = models.BooleanField(default=True)


class Publication(Run):
    folder_name = "publications"
    kept_folders = 10

    format = models.PositiveSmallIntegerField(default=2)
    number = models.PositiveIntegerField()
    run = models.ForeignKey(ClusterRun, models.RESTRICT, related_name="+")
    record_count = models.PositiveIntegerField()
    entity_count = models.PositiveIntegerField()
    follows = models.PositiveIntegerField(default=0)
    """This is the number of the publication that was current when it was made, or 0."""
    changes = models.JSONField()
    """Counts the records that are `new`, `removed` and `changed` since the one before."""
    inputs = models.JSONField(default=dict)
    is_rolled_back = models.BooleanField(default=False)
    published_by = models.ForeignKey(User, models.PROTECT, related_name="+")

    @property
    def records(self) -> RecordFiles:
        """Gives its records, in the order of its table of clusters."""
        return RecordFiles(self.folder, self.run.schema_version.schema)

    @property
    def fingerprint(self) -> Fingerprint:
        return Fingerprint.from_stored(self.inputs)

    @property
    def took_over_from(self) -> int:
        """Gives `follows`, or the one withdrawn if a rollback has made this one current again."""
        withdrawn = Publication.objects.filter(project=self.project_id, follows=self.number)
        return max(withdrawn.values_list("number", flat=True), default=self.follows)

    @classmethod
    def standing(cls, project: Project) -> models.QuerySet[Self]:
        """Gives the publications that were not rolled back, the newest first."""
        return cls.objects.filter(project=project, is_rolled_back=False).order_by("-pk")

    @classmethod
    def current(cls, project: Project) -> Self | None:
        newest = cls.standing(project).first()
        return newest if newest and newest.folder.exists() else None
