"""Rows here name records by source and id, so they outlive every pair run."""

from django.contrib.auth.models import User
from django.db import models

from mastering.engine.core.decisions import RefPair, Verdict
from mastering.engine.core.records import RecordRef
from mastering.engine.reading.labels import PAIR_COLUMNS
from mastering.projects.models import Project

VERDICTS = [(verdict.value, verdict.value) for verdict in Verdict]


def pair_fields(pair: RefPair) -> dict[str, str]:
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
        return RefPair(
            RecordRef(self.left_source, self.left_id), RecordRef(self.right_source, self.right_id)
        )


class Question(AboutPair):
    """A pair that waits for an answer. The learner replaces those that nobody has leased."""

    rank = models.PositiveIntegerField()
    leased_to = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    leased_until = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", *PAIR_COLUMNS], name="asked_once")
        ]


class Label(AboutPair):
    """A verifier's word on a pair. A later one takes its place, and it stays as history."""

    verdict = models.CharField(max_length=10, choices=VERDICTS)
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    in_force = models.BooleanField(default=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project", *PAIR_COLUMNS],
                condition=models.Q(in_force=True),
                name="one_label_in_force",
            )
        ]


class Answer(AboutPair):
    """Anyone's word on a pair. Their later answer takes its place, and it stays as history."""

    verdict = models.CharField(max_length=10, choices=VERDICTS)
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    in_force = models.BooleanField(default=True)
    settled_by = models.ForeignKey(Label, models.RESTRICT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project", *PAIR_COLUMNS, "user"],
                condition=models.Q(in_force=True),
                name="one_answer_each",
            )
        ]
