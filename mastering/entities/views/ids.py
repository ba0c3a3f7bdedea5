from django.http import Http404, HttpRequest, HttpResponseBase
from django.template.response import TemplateResponse

from mastering.entities.queries.clusters import Clusters
from mastering.entities.queries.ledger import history, was_given_out
from mastering.entities.queries.restored import restored_entity


def absent_id(request: HttpRequest, clusters: Clusters, entity_id: str) -> HttpResponseBase:
    """Shows the page of an id that a rollback has restored, or whose records are all gone."""
    project = clusters.run.project
    if not was_given_out(project, entity_id):
        raise Http404("No entity has had this id.")
    context = {
        "entity_id": entity_id,
        "restored": restored_entity(clusters, entity_id),
        "history": history(project, entity_id)[::-1],
    }
    return TemplateResponse(request, "entities/absent_id.html", context)
