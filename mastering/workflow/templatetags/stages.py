from collections.abc import Sequence

from django import template

from mastering.entities.queries.freshness import Freshness
from mastering.projects.models import Project
from mastering.workflow.places import places_for
from mastering.workflow.queries.stages import Status, stages

_HAVE_THE_BUTTON = ("results/", "downloads/", "overview/")

register = template.Library()


@register.simple_tag(takes_context=True)
def side_bar(context: template.Context) -> dict[str, object]:
    member, address = context["member"], context["request"].path.split("/", 3)[-1]
    listed = [stage for stage, _ in stages(member)]
    is_stale = any(x.title == "Clusters" and x.status is Status.STALE for x in listed)
    return {
        "places": [*places_for(member, listed, address)],
        "offers_update": is_stale and member.is_verifier and address not in _HAVE_THE_BUTTON,
    }


@register.filter
def percent_of_longest(bars: Sequence[tuple[str, int, bool]], count: int) -> str:
    """Gives the length of a chart's bar. One that counts anything is long enough to see."""
    longest = max(each[1] for each in bars)
    return f"{max(100 * count / longest, 1) if count else 0:.1f}"


@register.simple_tag
def why_clusters_are_stale(project: Project) -> str:
    freshness = Freshness.of(project)
    return freshness.why_stale if freshness else ""
