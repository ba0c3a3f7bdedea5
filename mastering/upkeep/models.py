from pathlib import Path

import msgspec
from django.contrib.auth.models import User
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q

from mastering.engine.core.records import RecordRef
from mastering.jobs.models import Job, State
from mastering.sources.models import Source

HALTED = "The refresh halted, and changed nothing."
WATCHED_FOLDER = "the watched folder"


class Mode(models.TextChoices):
    REPLACE = "replace", "Replace the source"
    UPSERT = "upsert", "Add and update records"


class NewColumn(msgspec.Struct, frozen=True):
    name: str
    same_as: str | None
    """It is taken for this column, unless a manager says otherwise."""
    why: str


class ColumnQuestion(msgspec.Struct, frozen=True):
    """Asks whether a column that is new in the file is one of those that are gone."""

    new: list[NewColumn]
    gone: list[str]
    id_column: str


class Refresh(models.Model):
    """Stores a refresh.

    Its file stays until it succeeds or is superseded, so that it can be confirmed.
    """

    source = models.ForeignKey(Source, models.CASCADE, related_name="+")
    mode = models.CharField(max_length=10, choices=Mode)
    origin = models.TextField()
    job = models.ForeignKey(Job, models.RESTRICT, null=True, related_name="+")
    """This is the latest job that tried it. Its result is the summary."""
    lacking = ArrayField(models.TextField(), default=list)
    """An upsert left these columns alone. Later ones may lack them without halting."""

    @classmethod
    def halted(cls, source: Source) -> list["Refresh"]:
        """Lists the halts since the last refresh that succeeded or replaced, the oldest first."""
        own = cls.objects.filter(source=source).order_by("pk")
        last = own.filter(Q(mode=Mode.REPLACE) | Q(job__state=State.SUCCEEDED)).last()
        failed = own.filter(pk__gte=last.pk if last else 0, job__error__startswith=HALTED)
        return [x for x in failed.select_related("job", "source__project") if x.is_halted]

    @classmethod
    def holding_up(cls, source: Source) -> "Refresh | None":
        return next((each for each in cls.halted(source) if each.is_in_turn), None)

    @property
    def path(self) -> Path:
        return self.source.project.folder / "refreshes" / str(self.pk)

    @property
    def is_halted(self) -> bool:
        return bool(self.job and self.job.error.startswith(HALTED)) and self.path.exists()

    @property
    def is_in_turn(self) -> bool:
        """Tells whether it is a watched folder's upsert.

        No later file repeats one, so none may pass one that halted.
        """
        return self.mode == Mode.UPSERT and self.origin == WATCHED_FOLDER

    @property
    def is_held_up(self) -> bool:
        first = Refresh.holding_up(self.source) if self.mode == Mode.UPSERT else None
        return first is not None and first.pk < self.pk

    @property
    def question(self) -> ColumnQuestion | None:
        asked: ColumnQuestion | None = msgspec.convert(
            self.job and self.job.question, ColumnQuestion | None
        )
        return asked


class Feed(models.Model):
    """Stores how a source is kept current."""

    source = models.OneToOneField(Source, models.CASCADE, related_name="+")
    mode = models.CharField(max_length=10, choices=Mode, default=Mode.REPLACE)
    folder = models.TextField(default="")
    """This is a watched folder, then a pattern for the names of its files."""
    sealed_url = models.TextField(default="")
    query = models.TextField(default="")
    every_minutes = models.PositiveIntegerField(null=True)
    publish_within = models.FloatField(null=True)
    """A refresh publishes if it would change the ids of at most this percentage of records."""
    due_at = models.DateTimeField(null=True)
    last_file = ArrayField(models.TextField(), default=list)
    """These are the time and the name of the last file that was taken."""
    set_by = models.ForeignKey(User, models.PROTECT, related_name="+")


class Recheck(models.Model):
    """Stores a record that has changed materially, or gone, since people decided about it."""

    source = models.ForeignKey(Source, models.CASCADE, related_name="+")
    key = models.TextField()
    changes = models.JSONField()
    """Lists each column with its old and new values. It is empty if the record is gone."""
    checked_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    @property
    def ref(self) -> RecordRef:
        return RecordRef(self.source.name, self.key)


class Likeness(msgspec.Struct, frozen=True):
    """Holds short digests of an erased row's cells, by column."""

    cells: dict[str, int]
    rare: list[str]
    """Few other rows had the same in these columns."""
    spellings: dict[str, list[int]]
    """Each name has the digests of its near misses."""


class Tombstone(models.Model):
    """Keeps an erased record out, by a digest of its id, or of its row if the file has no ids."""

    source = models.ForeignKey(Source, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64)
    likeness = models.JSONField(null=True)
    """Where the file has no ids, this knows the row again after a change."""
