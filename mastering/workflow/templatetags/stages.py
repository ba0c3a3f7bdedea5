from django import template

from mastering.entities.queries.freshness import Freshness
from mastering.projects.models import Project
from mastering.workflow.places import places_for
from mastering.workflow.queries.stages import stages

register = template.Library()


@register.simple_tag(takes_context=True)
def side_bar(context: template.Context) -> dict[str, object]:
    member, address = context["member"], context["request"].path.split("/", 3)[-1]
    listed = [stage for stage, _ in stages(member)]
    return {"places": [*places_for(member, listed, address)]}


@register.simple_tag
def why_clusters_are_stale(project: Project) -> str:
    freshness = Freshness.of(project)
    return freshness.why_stale if freshness else ""
