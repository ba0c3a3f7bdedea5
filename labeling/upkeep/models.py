from pathlib import Path

from django.contrib.auth.models import User
from django.contrib.postgres.fields import ArrayField
from django.db import models

from mastering.engine.core.records import RecordRef
from mastering.jobs.models import Job
from mastering.sources.models import Source

HALTED = "The refresh halted, and changed nothing."


class Mode(models.TextChoices):
    REPLACE = "replace", "Replace the source"
    UPSERT = "upsert", "Add and update records"


class Refresh(models.Model):
    """Its file stays until it succeeds or a later one starts, so that it can be confirmed."""

    source = models.ForeignKey(Source, models.CASCADE, related_name="+")
    mode = models.CharField(max_length=10, choices=Mode)
    origin = models.TextField()
    job = models.ForeignKey(Job, models.RESTRICT, null=True, related_name="+")
    """The latest that tried it. Its result is the summary."""

    @property
    def path(self) -> Path:
        return self.source.project.folder / "refreshes" / str(self.pk)

    @property
    def is_halted(self) -> bool:
        return bool(self.job and self.job.error.startswith(HALTED)) and self.path.exists()


class Feed(models.Model):
    """How a source is kept current."""

    source = models.OneToOneField(Source, models.CASCADE, related_name="+")
    mode = models.CharField(max_length=10, choices=Mode, default=Mode.REPLACE)
    folder = models.TextField(default="")
    """A watched folder, then a pattern for the names of its files."""
    sealed_url = models.TextField(default="")
    query = models.TextField(default="")
    every_minutes = models.PositiveIntegerField(null=True)
    publish_within = models.FloatField(null=True)
    """A refresh publishes if it would change the ids of at most this percentage of records."""
    due_at = models.DateTimeField(null=True)
    last_file = ArrayField(models.TextField(), default=list)
    """The time and the name of the last file that was taken."""
    set_by = models.ForeignKey(User, models.PROTECT, related_name="+")


class Recheck(models.Model):
    """A record that has changed materially, or gone, since people decided about it."""

    source = models.ForeignKey(Source, models.CASCADE, related_name="+")
    key = models.TextField()
    changes = models.JSONField()
    """Each column with its old and new values. Empty if the record is gone."""
    checked_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    @property
    def ref(self) -> RecordRef:
        return RecordRef(self.source.name, self.key)


class Tombstone(models.Model):
    """Keeps an erased record out, by a digest of its id, or of its row if the file has no ids."""

    source = models.ForeignKey(Source, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64)
