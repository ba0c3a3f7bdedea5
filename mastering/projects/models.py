from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db import models

from mastering.projects.rows import execute

MAX_SEED = 2**31 - 1


class Role(models.TextChoices):
    """Each role may do all that the ones before it may."""

    CURATOR = "curator"
    VERIFIER = "verifier"
    MANAGER = "manager"


class Project(models.Model):
    name = models.CharField(max_length=200)
    seed = models.PositiveIntegerField(default=0)
    is_archived = models.BooleanField(default=False)
    spark_master = models.CharField(max_length=500, blank=True, default="")
    """It is empty for the embedded engine."""
    created_at = models.DateTimeField(auto_now_add=True)

    once_locked: Callable[[], None] | None = None
    """A request checks here that its author has seen the latest. See `versions`."""

    @property
    def folder(self) -> Path:
        return Path(settings.HOME, "projects", str(self.pk))

    @property
    def scratch(self) -> Path:
        """Gives the folder for what a job shares with Spark's executors."""
        return Path(settings.HOME, "scratch", str(self.pk))

    def require_open(self) -> None:
        if self.is_archived:
            raise PermissionDenied("The project is archived. A manager can reopen it.")

    def lock(self) -> None:
        """Waits for the project's other writers, until this transaction ends."""
        execute("SELECT FROM projects_project WHERE id = %s FOR NO KEY UPDATE", [self.pk])
        if self.once_locked:
            self.once_locked()


class Member(models.Model):
    """Stands for a user in a project. Services take one as the person who acts."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="members")
    user = models.ForeignKey(User, models.PROTECT, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_role_each")]

    def has(self, role: Role) -> bool:
        return Role.values.index(self.role) >= Role.values.index(role)

    def require(self, role: Role) -> None:
        if not self.has(role):
            raise PermissionDenied(f"This takes a {role}, and you are a {self.role} here.")

    @property
    def is_verifier(self) -> bool:
        return self.has(Role.VERIFIER)

    @property
    def is_manager(self) -> bool:
        return self.has(Role.MANAGER)

    @cached_property
    def works_alone(self) -> bool:
        """Tells whether the project has no other member. Pages then show no roles or queues."""
        return self.project.members.count() == 1


class AuditEntry(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="+")
    """It is null for accounts, and for what is kept of a deleted project."""
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    """It is null for the command line."""
    action = models.CharField(max_length=50)
    details = models.JSONField(default=dict)
    created_at = models.DateTimeField(auto_now_add=True)


class ApiToken(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    name = models.CharField(max_length=100, default="")
    last_used_on = models.DateField(null=True)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)


class Identity(models.Model):
    """Stores the name by which a provider of single sign-on knows an account's owner."""

    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    issuer = models.TextField()
    subject = models.TextField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["issuer", "subject"], name="one_account_a_subject"),
            models.UniqueConstraint(fields=["issuer", "user"], name="one_subject_an_account"),
        ]


class Submission(models.Model):
    """Stores a form or a keyed request that was done. See `submissions`."""

    key = models.CharField(max_length=64, primary_key=True)
    request = models.CharField(max_length=64)
    """This and the key are digests."""
    project_id = models.BigIntegerField(null=True)
    """It is no foreign key, since deleting a project is a submission too."""
    outcome = models.TextField(default="")
    """The outcome is encrypted, and is empty after an erasure."""
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)
