from pathlib import Path

from django.conf import settings
from django.contrib.auth.models import User
from django.db import models

from mastering.projects.models import Project


class State(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELLED = "cancelled"


class Kind(models.TextChoices):
    """Lists the names by which any app starts a job that another may run."""

    QUERY = "query", "Fetch"
    IMPORT = "import", "Import"
    RELATED_IMPORT = "related import", "Attach the table"
    CLEANING = "cleaning", "Clean values"
    SUGGESTION = "suggestion", "Suggest a blocking model"
    ESTIMATE = "estimate", "Estimate pairs"
    PAIR_RUN = "pair run", "Generate pairs"
    CLUSTER_RUN = "cluster run", "Make the groups"
    RESOLUTION = "resolution", "Find duplicates"
    PUBLICATION = "publication", "Publish"
    TABLE_EXPORT = "table export", "Write the table"
    REFRESH = "refresh", "Refresh"
    ERASURE = "erasure", "Erase"
    MATCH_FILE = "match file", "Match the file"
    LIST_IMPORT = "list import", "Read the list"
    LINK = "link", "Match"
    MERGE_LIST = "merge list", "Make the merge list"
    DERIVATION = "derivation", "Work out a page or a file"


ACTIVE = (State.QUEUED, State.RUNNING)
MAKING_CLUSTERS = {Kind.CLUSTER_RUN, Kind.RESOLUTION, Kind.REFRESH, Kind.ERASURE}


class Job(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    started_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    kind = models.CharField(max_length=30, choices=Kind)
    arguments = models.JSONField(default=dict)
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    stage = models.CharField(max_length=100, default="Waiting")
    progress = models.FloatField(default=0)
    result = models.JSONField(null=True)
    error = models.TextField(default="")
    question = models.JSONField(null=True)
    """A job that halted asks this of a person, beside its error."""
    attempt = models.PositiveSmallIntegerField(default=0)
    created_at = models.DateTimeField(auto_now_add=True)
    heartbeat_at = models.DateTimeField(auto_now_add=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(
                fields=["project", "id"], condition=models.Q(state__in=ACTIVE), name="active_jobs"
            )
        ]

    @property
    def title(self) -> str:
        usual = f"{self.get_kind_display()} {self.arguments.get('name', '')}".strip()
        return str(self.arguments.get("title", usual))

    @property
    def is_active(self) -> bool:
        return self.state in ACTIVE

    @property
    def upload(self) -> Path:
        """Tells where the file that came with the job waits, until the job ends."""
        return Path(settings.HOME, "uploads", str(self.pk))


class Webhook(models.Model):
    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    sealed_url = models.TextField()
    """The address is sealed too, since it may hold a password or a token."""
    sealed_secret = models.TextField()


class Delivery(models.Model):
    """Holds one announcement. It names things by number, and holds none of a record's values."""

    webhook = models.ForeignKey(Webhook, models.CASCADE, related_name="deliveries")
    payload = models.JSONField()
    attempts = models.PositiveSmallIntegerField(default=0)
    due_at = models.DateTimeField(null=True, db_index=True)
    """It is null once it is delivered or given up."""
    outcome = models.TextField(default="")
    created_at = models.DateTimeField(auto_now_add=True)
