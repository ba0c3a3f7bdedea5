"""Release 0.1.0 knew an override only by its records. This gives each its entity."""

from django.db import transaction

from mastering.entities.models import ClusterRun, Override
from mastering.entities.queries.clusters import Clusters
from mastering.entities.queries.overrides import placed_overrides
from mastering.projects.models import Project


@transaction.atomic
def give_overrides_their_entities() -> None:
    waiting = Override.objects.filter(in_force=True, entity_id="")
    for project in Project.objects.filter(pk__in=waiting.values("project")):
        if run := ClusterRun.current(project):
            for override, cluster, _ in placed_overrides(Clusters(run)):
                own = waiting.filter(pk=override.pk)
                own.update(entity_id=cluster.entity_id, ids_adopted_from=run.ids_adopted_from)
