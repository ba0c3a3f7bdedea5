"""Sorts the runs of an earlier release into those that one refitted model can serve."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from django.db.models import QuerySet

from mastering.blocking.models import PairRun
from mastering.entities.models import ClusterRun, Publication
from mastering.projects.models import Project


@dataclass(frozen=True)
class Batch:
    """Holds some pair runs, and all that was made of them. Each list has the newest first."""

    pair_runs: list[PairRun]

    @property
    def project(self) -> Project:
        return self.pair_runs[0].project

    @cached_property
    def cluster_runs(self) -> list[ClusterRun]:
        return [*ClusterRun.objects.filter(pair_run__in=self.pair_runs).order_by("-pk")]

    @cached_property
    def kept(self) -> list[PairRun | ClusterRun | Publication]:
        """Lists those that still have a folder. The model is fitted on the first one's records."""
        publications = Publication.objects.filter(run__in=self.cluster_runs).order_by("-pk")
        runs: list[PairRun | ClusterRun | Publication]
        runs = [*self.pair_runs, *self.cluster_runs, *publications]
        return [each for each in runs if each.folder.exists()]

    @property
    def needing_a_model(self) -> list[ClusterRun]:
        published = {each.run_id for each in self.kept if isinstance(each, Publication)}
        return [each for each in self.cluster_runs if each in self.kept or each.pk in published]


def batches_of(pair_runs: QuerySet[PairRun]) -> list[Batch]:
    """Gives each pair run that has a folder a batch of its own.

    The pruned ones share a model where they share tags and blocking, as a run and its refreshes
    did. Otherwise each of ten publications would cost as much as generating the pairs.
    """
    alike = defaultdict[object, list[PairRun]](list)
    for run in pair_runs.select_related("schema_version", "project").order_by("-pk"):
        settings = repr(run.schema_version.spec), run.blocking_version_id
        alike[run.pk if run.folder.exists() else settings].append(run)
    return [*map(Batch, alike.values())]
