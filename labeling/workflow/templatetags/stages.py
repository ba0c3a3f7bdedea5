from django import template

from labeling.workflow import queries

register = template.Library()
register.simple_tag(queries.stages, name="stages_for")
