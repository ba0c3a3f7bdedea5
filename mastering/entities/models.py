from django.db import models

from mastering.blocking.models import PairRun
from mastering.projects.runs import Run


class ClusterRun(Run):
    folder_name = "cluster-runs"

    pair_run = models.ForeignKey(PairRun, models.RESTRICT, related_name="+")
    model = models.JSONField()
    last_label = models.PositiveBigIntegerField()
    """The id of the newest label when the run began. Later ones make it stale."""
    label_count = models.PositiveIntegerField()
    record_count = models.PositiveIntegerField()
    cluster_count = models.PositiveIntegerField()
    minted = models.PositiveBigIntegerField()
    """The highest entity number that the project has used, so that none is used twice."""
    overruled = models.JSONField()
    """The decisions that lost: each has `left`, `right`, `decision` and `by`."""
