"""Provides tags for the editor, and for what graded rules add to the pages of lower apps."""

from collections.abc import Sequence
from typing import Any

from django import template

from mastering.engine.core.decisions import RefPair
from mastering.engine.core.errors import InputError
from mastering.entities.models import ClusterRun
from mastering.entities.queries.clusters import Clusters
from mastering.entities.queries.groups import Groups
from mastering.graded.queries import grades_of
from mastering.projects.models import Project

register = template.Library()


@register.filter
def beside(these: Sequence[object], those: Sequence[object]) -> list[tuple[object, object]]:
    return [*zip(these, those, strict=True)]


@register.inclusion_tag("graded/pair_grades.html")
def pair_grades(project: Project, pair: RefPair) -> dict[str, Any]:
    try:
        return {"graded": grades_of(project, pair)}
    except InputError:
        return {}  # no rules, or none that can grade these records


@register.inclusion_tag("graded/group_link.html")
def group_link(project: Project, entity_id: str) -> dict[str, Any]:
    run = ClusterRun.current(project)
    if run is None or (groups := Groups.of(Clusters(run))) is None:
        return {}
    group_id = groups.of_entities([entity_id]).get(entity_id)
    return {"project": project, "kind": groups.kind, "group_id": group_id}
