from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import msgspec
from django.contrib.auth.models import User
from django.contrib.postgres.fields import ArrayField
from django.db import models

from mastering.engine.core.schema import Schema
from mastering.engine.load_back.sources import Heading
from mastering.engine.preparing.continuity import new_names
from mastering.engine.preparing.formats import DateDoubt
from mastering.engine.reading.findings import REPEATS_AN_ID
from mastering.engine.reading.options import ReadOptions
from mastering.engine.related_tables.spec import RelatedSpec
from mastering.engine.settings.dependants import Pruning
from mastering.engine.settings.renaming import Renaming
from mastering.projects.fingerprints import Fingerprint, Input, digest
from mastering.projects.models import Project
from mastering.projects.runs import Run
from mastering.sources.files import RecordFiles

MAX_NAME_CHARACTERS = 100
CLEANING = 2
"""It rises with each release that cleans some value in another way."""


class _ReadFile(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    name = models.CharField(max_length=MAX_NAME_CHARACTERS)
    read_with = models.JSONField(default=dict)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True

    @property
    def options(self) -> ReadOptions:
        return msgspec.convert(self.read_with, ReadOptions)


class Upload(_ReadFile):
    """Stores a file that waits while a manager checks how it is read. Importing it removes it."""

    duplicate_free = models.BooleanField(default=False)

    @property
    def path(self) -> Path:
        return self.project.folder / "uploads" / str(self.pk)


class Source(_ReadFile):
    """Stores a source. Decisions name their records by its name, so that never changes."""

    chosen_options = models.JSONField(default=dict)
    """A person gave these options of `read_with`. The rest were found out."""
    columns = ArrayField(models.TextField())
    profiles = models.JSONField()
    """It has a `ColumnProfile` for each column."""
    notes = ArrayField(models.TextField())
    header = ArrayField(models.TextField())
    """The header is as in the file, with the id column."""
    other_names = models.JSONField(default=dict)
    """Maps what later files have called its columns to the columns, whose names stay."""
    record_count = models.PositiveIntegerField()
    row_count = models.PositiveIntegerField()
    last_number = models.PositiveBigIntegerField(default=0)
    """This is the highest number that a row has had, and its id where the file has none."""
    drift = models.BigIntegerField(default=0)
    """This digests how its rows differ from those imported. It is 0 again once they do not."""

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="source_names")]

    @property
    def heading(self) -> Heading:
        lacks_rows = self.set_aside.filter(reason__startswith=REPEATS_AN_ID).exists()
        return Heading.of(self.name, self.columns, self.header, self.options, lacks_rows=lacks_rows)


class RelatedTable(_ReadFile):
    """Holds gifts, orders or invoices. Each row belongs to a record, and none is matched."""

    source = models.ForeignKey(Source, models.RESTRICT, related_name="related_tables")
    column = models.TextField()
    """It holds the ids of the source's records."""
    columns = ArrayField(models.TextField())
    sums = ArrayField(models.TextField())
    latest = ArrayField(models.TextField())
    formats = models.JSONField()
    """It has a `ColumnFormat` for each column that has a total."""
    notes = ArrayField(models.TextField())
    row_count = models.PositiveIntegerField()
    digest = models.TextField(default="")
    """This digests its rows."""

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="related_names")]

    @property
    def spec(self) -> RelatedSpec:
        return RelatedSpec(self.name, self.source.name, self.column, (*self.sums,), (*self.latest,))

    @property
    def fingerprint(self) -> str:
        return digest(self.spec, self.formats, self.digest)


class _Row(models.Model):
    """It has one index and no foreign key in the database: more would double an import's time."""

    key = models.TextField(db_collation="C")
    """This is the id of its record."""
    number = models.IntegerField()
    """This is its place among the file's rows, from 1."""
    cells = ArrayField(models.TextField(null=True))
    """The cells are in the order of the columns."""

    class Meta:
        abstract = True


class Row(_Row):
    """The rows of a source that share a key are one record."""

    pk = models.CompositePrimaryKey("source", "key", "number")
    source = models.ForeignKey(
        Source, models.CASCADE, db_constraint=False, db_index=False, related_name="rows"
    )


class RelatedRow(_Row):
    pk = models.CompositePrimaryKey("table", "key", "number")
    table = models.ForeignKey(
        RelatedTable, models.CASCADE, db_constraint=False, db_index=False, related_name="rows"
    )


class PastRow(models.Model):
    """Stores a row that a refresh changed or removed.

    Decisions on a removed record still show it.
    """

    source = models.ForeignKey(Source, models.CASCADE, related_name="past_rows")
    key = models.TextField(db_collation="C", db_index=True)
    cells = models.JSONField()
    """The cells are keyed by column."""
    replaced_at = models.DateTimeField()


class SetAsideRow(models.Model):
    source = models.ForeignKey(Source, models.CASCADE, related_name="set_aside")
    line = models.PositiveIntegerField()
    reason = models.TextField()
    cells = ArrayField(models.TextField())


class SchemaVersion(models.Model):
    """Stores one version of the project's mapping, tags and cleaning.

    Every change adds one; the newest is current.
    """

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    spec = models.JSONField()
    rows = models.JSONField(default=dict)
    """Holds the drift that each source had, by its id."""
    names = ArrayField(models.TextField())
    """Lists every attribute that the project has had. Its place here is its lasting identity."""
    created_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    @cached_property
    def schema(self) -> Schema:
        return msgspec.convert(self.spec, Schema)

    @cached_property
    def fingerprint(self) -> Fingerprint:
        """Gives the prepared records' fingerprint, with which every later stage's begins."""
        return Fingerprint({Input.RECORDS: digest(self.schema, self.rows)})

    def renaming(self, to: "SchemaVersion | None" = None) -> Renaming:
        """Maps its names to those of another version, or else of the current one."""
        versions = SchemaVersion.objects.filter(project=self.project_id)
        names = to.names if to else versions.values_list("names", flat=True).latest("pk")
        return Renaming(self.schema, new_names(self.names, names))


class OfSchema(models.Model):
    """What is stored with it calls the attributes as its version of the schema does."""

    schema_version = models.ForeignKey(SchemaVersion, models.RESTRICT, related_name="+")

    class Meta:
        abstract = True

    @cached_property
    def has_newer_data(self) -> bool:
        ours = self.schema_version
        newest = SchemaVersion.objects.filter(project=ours.project_id).latest("pk")
        return ours.fingerprint != newest.fingerprint


class Dependant(models.Model):
    """Stores a setting or a decision that names attributes.

    Every change of the schema asks each kind.
    """

    class Meta:
        abstract = True

    @classmethod
    def without_orphans(cls, version: SchemaVersion, pruning: Pruning) -> Sequence["Dependant"]:
        """Gives the rows to save if the new version goes ahead.

        What is lost is noted in `pruning`.
        """
        raise NotImplementedError


class RunWithRecords(Run, OfSchema):
    cleaning = models.PositiveSmallIntegerField(default=CLEANING)
    """This is the version of the cleaning that made its values."""

    class Meta:
        abstract = True

    @property
    def is_cleaned_as_now(self) -> bool:
        """Tells whether its values may be compared with any that are cleaned now."""
        return self.cleaning == CLEANING

    @property
    def records(self) -> RecordFiles:
        return RecordFiles(self.folder, self.schema_version.schema)

    @property
    def records_as_named_now(self) -> RecordFiles:
        """Gives the records for use with the current settings.

        The run's own models know only its own names.
        """
        return self.records.renamed(self.schema_version.renaming())


class PreparedRun(RunWithRecords):
    folder_name = "prepared-runs"

    record_count = models.PositiveIntegerField()
    ignored_count = models.PositiveBigIntegerField()
    doubts = models.JSONField()

    @property
    def date_doubts(self) -> list[DateDoubt]:
        return msgspec.convert(self.doubts, list[DateDoubt])
