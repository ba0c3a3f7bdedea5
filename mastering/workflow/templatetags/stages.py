from django import template
from django.http import HttpRequest

from mastering.entities.queries.freshness import Freshness
from mastering.projects.models import Project
from mastering.workflow.queries.stages import stages

register = template.Library()
register.simple_tag(stages, name="stages_for")


@register.filter
def is_in(request: HttpRequest, section: str) -> bool:
    """By what follows /projects/<id>/ in the address."""
    return request.path.split("/", 3)[-1].startswith(section)


@register.simple_tag
def why_clusters_are_stale(project: Project) -> str:
    freshness = Freshness.of(project)
    return freshness.why_stale if freshness else ""
