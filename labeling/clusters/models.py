from django.contrib.auth.models import User
from django.db import models

from mastering.projects.models import Project


class Approval(models.Model):
    """A verifier's word that some records are one entity.

    It locks them: later runs keep them together, and apart from those of other approvals. Other
    records may still join, and the cluster then needs approving again.
    """

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    fingerprint = models.CharField(max_length=32)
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
