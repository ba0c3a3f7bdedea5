"""Rows here name records by source and id, so they outlive every pair run."""

from collections.abc import Sequence
from typing import Any

from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone

from labeling.pairs.life import Move
from mastering.engine.core.decisions import PAIR_COLUMNS, RefPair, Verdict
from mastering.engine.core.records import RecordRef
from mastering.engine.learning.stopping import Headway
from mastering.projects.models import Project

VERDICTS = [(verdict.value, verdict.value) for verdict in Verdict]


def pair_from(names: Sequence[str]) -> RefPair:
    """Makes a pair from names, of which the first four are those of `PAIR_COLUMNS`."""
    return RefPair.of(RecordRef(*names[:2]), RecordRef(*names[2:4]))


def pair_fields(pair: RefPair) -> dict[str, Any]:
    return dict(zip(PAIR_COLUMNS, (*pair.left, *pair.right), strict=True))


class AboutPair(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    left_source = models.TextField()
    left_id = models.TextField()
    right_source = models.TextField()
    right_id = models.TextField()

    class Meta:
        abstract = True

    @property
    def pair(self) -> RefPair:
        return pair_from((self.left_source, self.left_id, self.right_source, self.right_id))


class _WithCopies(AboutPair):
    copy_key = models.BigIntegerField(null=True)
    """It is the same for all pairs whose two records have the same cleaned values."""

    class Meta:
        abstract = True


class Why(models.TextChoices):
    """Says why a pair is asked. The learner replaces only its own questions."""

    LEARNER = "learner"
    SECOND_OPINION = "second opinion"
    PASSED_ON = "passed on"
    ASSIGNED = "assigned"
    RETURNED = "returned"
    AUDIT = "audit"
    SUSPECT = "suspect"
    TAKEN_BACK = "taken back"


class Question(_WithCopies):
    """Stores a pair that waits for an answer, from one person or from anyone.

    It is closed while it needs none, and keeps its reason and note for when it does again.
    """

    FIRST = -1

    is_open = models.BooleanField(default=True)
    why = models.CharField(max_length=20, choices=Why, default=Why.LEARNER)
    for_user = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    note = models.TextField(default="")
    rank = models.IntegerField(default=FIRST)
    """The learner's ranks are from 1, so the other questions come first."""
    leased_to = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    leased_at = models.DateTimeField(null=True)
    leased_until = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(
                fields=["project"], condition=models.Q(is_open=True), name="open_questions"
            ),
            models.Index(fields=["project", "left_id"], name="questions_of_record"),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["project", *PAIR_COLUMNS, "for_user"],
                nulls_distinct=False,
                name="asked_once",
            )
        ]

    @property
    def holder(self) -> int | None:
        is_held = self.leased_until and self.leased_until >= timezone.now()
        return self.leased_to_id if is_held else None


class _Said(AboutPair):
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    comment = models.TextField(default="")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True


class Skip(_Said):
    """Records that this person is not to be asked the pair again."""

    in_force = models.BooleanField(default=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project", *PAIR_COLUMNS, "user"],
                condition=models.Q(in_force=True),
                name="one_skip_each",
            )
        ]


class Origin(models.TextChoices):
    ANSWER = "own answer"
    REVIEW = "review"
    IMPORT = "import"
    EDIT = "cluster edit"


class Label(_Said, _WithCopies):
    """Stores a verifier's word on a pair. A later one takes its place, and it stays as history."""

    verdict = models.CharField(max_length=10, choices=VERDICTS)
    origin = models.CharField(max_length=20, choices=Origin)
    trains = models.BooleanField(default=True)
    """An edit decides many pairs at once. All bind the clusters, and only a few teach the model."""
    in_force = models.BooleanField(default=True)
    replaces = models.ForeignKey("self", models.RESTRICT, null=True, related_name="+")

    class Meta:
        indexes = [
            models.Index(fields=["project", "left_id"], name="labels_of_record"),
            models.Index(fields=["project", "copy_key"], name="labels_of_copies"),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["project", *PAIR_COLUMNS],
                condition=models.Q(in_force=True),
                name="one_label_in_force",
            )
        ]


class Answer(_Said, _WithCopies):
    """Stores anyone's word on a pair.

    Once it is changed, undone or returned, it stays as history.
    """

    verdict = models.CharField(max_length=10, choices=VERDICTS)
    in_force = models.BooleanField(default=True)
    ending = models.TextField(default="")
    """Says why it is no longer in force."""
    returned_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    asked_as = models.CharField(max_length=20, choices=Why, default="")
    settled_by = models.ForeignKey(Label, models.RESTRICT, null=True, related_name="+")
    record_changed = models.BooleanField(default=False)
    """A refresh has since removed one of the two records, or one of their values."""

    class Meta:
        indexes = [
            models.Index(fields=["project", "left_id"], name="answers_of_record"),
            models.Index(fields=["project", "copy_key"], name="answers_of_copies"),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["project", *PAIR_COLUMNS, "user"],
                condition=models.Q(in_force=True),
                name="one_answer_each",
            )
        ]

    def end(self, ending: str) -> None:
        self.in_force, self.ending, self.returned_by = False, ending, None

    def send_back(self, verifier: User, comment: str) -> None:
        self.end(f"returned by {verifier.username}{comment and ': '}{comment}")
        self.returned_by = verifier

    def reinstate(self) -> None:
        self.in_force, self.ending, self.returned_by = True, "", None


class Page(models.TextChoices):
    """Says where a step was taken. Undo on a page reaches only the steps of that page."""

    DESK = "desk"
    QUEUE = "queue"
    ALL_PAIRS = "all pairs"
    PAIR = "pair"
    API = "api"


class Step(_Said):
    """Stores a move that its maker can undo, with the pair's facts before and after it."""

    key = models.CharField(max_length=40)
    """All the steps of one action have the same key.

    The desk makes its own, to name an unsaved one.
    """
    page = models.CharField(max_length=10, choices=Page)
    move = models.CharField(max_length=10, choices=[(each.value, each.value) for each in Move])
    verdict = models.CharField(max_length=10, choices=VERDICTS, default="")
    before = models.JSONField()
    after = models.JSONField()
    records = models.TextField(default="")
    """This is the version of the two records that its maker saw, if that is known."""
    is_undone = models.BooleanField(default=False)

    class Meta:
        indexes = [
            models.Index(fields=["project", "user", "page", "is_undone", "id"], name="last_steps"),
            models.Index(fields=["key"], name="steps_of_action"),
            models.Index(fields=["project", "left_id"], name="steps_of_record"),
        ]


class Team(models.Model):
    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    guidelines = models.TextField(default="")
    overlap = models.PositiveSmallIntegerField(default=0)
    """Several people answer this percentage of the questions."""
    opinions = models.PositiveSmallIntegerField(default=2)


class Learning(models.Model):
    """Stores how much the latest answers changed, as the learner last worked it out."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    answers = models.PositiveIntegerField()
    clustered = models.PositiveIntegerField()
    moved = models.PositiveIntegerField()

    @property
    def headway(self) -> Headway:
        return Headway(self.answers, self.clustered, self.moved)

    @staticmethod
    def store(project: Project, headway: Headway) -> None:
        Learning.objects.bulk_create(
            [Learning(project=project, **headway._asdict())],
            update_conflicts=True,
            unique_fields=["project"],
            update_fields=Headway._fields,
        )


class LabelImport(models.Model):
    """Stores a file's labels, while a verifier looks at what they would do."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    entries = models.JSONField()
    sources = models.JSONField(default=dict)
    """A source that the file calls by another name has the project's name here."""
