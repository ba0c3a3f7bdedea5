from functools import cached_property

from django.contrib.auth.models import User
from django.contrib.postgres.fields import ArrayField
from django.db import models

from mastering.engine.core.records import RecordRef
from mastering.engine.identity.changes import Change
from mastering.projects.models import Project

Grouping = dict[str, list[RecordRef]]
"""A grouping has the records of some entities."""


class Mode(models.TextChoices):
    LOCK = "lock", "Keep this group as approved"
    SUGGEST = "suggest", "Keep it, but ask me again if doubt arises"
    MOVABLE = "movable", "Learn from it, but allow later changes"


class Approval(models.Model):
    """Stores a verifier's word that some records are one entity.

    Unless they are movable, later runs keep them together, and apart from those of other
    approvals. Other records may still join, and the cluster then needs approving again.
    """

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    fingerprint = models.CharField(max_length=16)
    mode = models.CharField(max_length=10, choices=Mode)
    was_doubted = models.BooleanField()
    """Tells whether the model would have moved a record even then.

    If so, that is no new proposal.
    """
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    in_force = models.BooleanField(default=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project", "fingerprint"],
                condition=models.Q(in_force=True),
                name="one_approval_in_force",
            )
        ]


class ApprovedRecord(models.Model):
    approval = models.ForeignKey(Approval, models.CASCADE, related_name="records")
    source = models.TextField()
    key = models.TextField(db_index=True)


class ChangedCluster(models.Model):
    """Stores a cluster that a refresh changed.

    It is in the inbox until it is approved or cleared.
    """

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    entity_id = models.TextField()
    change = models.CharField(max_length=10, choices=[(x.value, x.value) for x in Change])
    new_records = models.PositiveIntegerField()
    came_from = ArrayField(models.TextField())
    """Its other records were in these entities before."""

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "entity_id"], name="in_inbox_once")
        ]


class Edit(models.Model):
    """Stores one thing that a verifier did to clusters, with all that undoing it needs."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    summary = models.TextField()
    entity_ids = ArrayField(models.TextField())
    before = models.JSONField(default=dict)
    after = models.JSONField(default=dict)
    """This and `before` are empty where only approvals changed."""
    labels_made = ArrayField(models.BigIntegerField(), default=list)
    approvals_made = ArrayField(models.BigIntegerField(), default=list)
    approvals_ended = ArrayField(models.BigIntegerField(), default=list)
    made_on = models.TextField(default="")
    led_to = models.TextField(default="")
    """These are the paths of the pages that offer to redo and to undo it.

    They are empty for the API's edits.
    """
    undone_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    @cached_property
    def groupings(self) -> tuple[Grouping, Grouping]:
        before, after = (
            {entity: [RecordRef(*each) for each in records] for entity, records in stored.items()}
            for stored in (self.before, self.after)
        )
        return before, after

    @property
    def records(self) -> set[RecordRef]:
        return {ref for records in self.groupings[0].values() for ref in records}
