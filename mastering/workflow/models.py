from django.db import models

from mastering.projects.models import Project


class WaitingSettings(models.Model):
    """Holds settings that wait until a manager has said which files and columns they are for."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    origin = models.TextField()
    """This names the project or the file that the settings came from."""
    settings = models.BinaryField()
    """This is a settings file, which has its own format number."""
    model = models.BinaryField(null=True)
    """This is a saved model, which has its own format number."""
