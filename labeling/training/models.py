from functools import cached_property

import msgspec
from django.contrib.auth.models import User
from django.db import models

from mastering.engine.core.decisions import RefPair
from mastering.engine.evaluation.audit import Stratum
from mastering.entities.models import ClusterRun
from mastering.projects.models import Project


class Audit(models.Model):
    """Stores a random sample of pairs, drawn to measure one run's clusters as they then stood."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    run = models.ForeignKey(ClusterRun, models.RESTRICT, related_name="+")
    sample = models.JSONField()
    is_cancelled = models.BooleanField(default=False)
    created_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    @cached_property
    def strata(self) -> list[Stratum]:
        return msgspec.convert(self.sample, list[Stratum])

    @cached_property
    def pairs(self) -> set[RefPair]:
        return {pair for stratum in self.strata for pair in stratum.sample}
