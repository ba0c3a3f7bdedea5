"""Tells what a project knows of an outside record: its published entities, or else its list."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from mastering.engine.core.schema import Schema
from mastering.engine.linking.links import Candidate, Status
from mastering.entities.models import Publication
from mastering.entities.queries.arrivals import match_record
from mastering.linking.models import MasterList
from mastering.linking.queries.finding import find_in_list
from mastering.projects.models import Project

Values = Mapping[str, str | None]


class Found(NamedTuple):
    candidates: list[Candidate]
    is_match: bool
    """It tells whether the first candidate is sure enough to be taken."""


def match_values(project: Project, values: Values) -> dict[str, Any]:
    """Gives the answer of `POST match/`."""
    if not (listed := _served_list(project)):
        return match_record(project, values)
    links, paired = find_in_list(listed, [values])
    matches = [
        {
            "entity_id": each.id,
            "score": each.score,
            "record": {"source": listed.name, "id": each.id},
            "reasons": [],
            "golden": each.columns,
        }
        for each in links.candidates_of(0)[:1]
        if links.status_of(0) is Status.MATCH
    ]
    return {"matches": matches, "near_misses": [], "unused_columns": paired.unused}


def candidates_for(project: Project, rows: Sequence[Values]) -> list[Found]:
    if listed := _served_list(project):
        links, _ = find_in_list(listed, rows)
        return [
            Found(links.candidates_of(row), links.status_of(row) is Status.MATCH)
            for row in range(len(rows))
        ]
    matches = (match_record(project, row)["matches"] for row in rows)
    return [
        Found([Candidate(x["entity_id"], x["score"], x["golden"]) for x in each], len(each) == 1)
        for each in matches
    ]


def served_schema(project: Project) -> Schema | None:
    if listed := _served_list(project):
        return listed.reference.schema
    publication = Publication.current(project)
    return publication.records.schema if publication else None


def _served_list(project: Project) -> MasterList | None:
    listed = MasterList.current(project)
    return listed if listed and not Publication.current(project) else None
