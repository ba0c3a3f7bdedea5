from django.db import models

from mastering.projects.models import Project


class WaitingSettings(models.Model):
    """Settings that wait until a manager has said which files and columns they are for."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    origin = models.TextField()
    """The name of the project or the file that they came from."""
    settings = models.BinaryField()
    """A settings file, which has its own format number."""
    model = models.BinaryField(null=True)
    """A saved model, which has its own too."""
