from django import template
from django.http import HttpRequest

from labeling.workflow.queries.stages import stages

register = template.Library()
register.simple_tag(stages, name="stages_for")


@register.filter
def is_in(request: HttpRequest, section: str) -> bool:
    """By what follows /projects/<id>/ in the address."""
    return request.path.split("/", 3)[-1].startswith(section)
