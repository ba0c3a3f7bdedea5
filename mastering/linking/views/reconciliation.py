"""Serves version 0.2 of the W3C Reconciliation Service API, which OpenRefine speaks."""

from collections import defaultdict
from http import HTTPStatus
from typing import Any

import msgspec
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, JsonResponse
from django.urls import reverse
from django.views.decorators.csrf import csrf_exempt
from msgspec import Struct

from mastering.engine.core.errors import InputError
from mastering.engine.core.schema import CARRIED_TAGS, Schema, Tag
from mastering.engine.linking.links import Candidate
from mastering.engine.pairing.attributes import choices
from mastering.linking.queries.matches import Values, candidates_for, served_schema
from mastering.linking.services.addresses import holder_or_404
from mastering.projects.models import Project
from mastering.projects.pages import public_url

_MOST_QUERIES = 100
_TYPE = {"id": "record", "name": "Record"}


class _Entity(Struct):
    id: str
    name: str = ""


_Value = str | int | float | bool | _Entity


class _Property(Struct):
    pid: str
    v: _Value | list[_Value]

    @property
    def text(self) -> str:
        first = next(iter(self.v), "") if isinstance(self.v, list) else self.v
        return first.name or first.id if isinstance(first, _Entity) else str(first)


class _Query(Struct):
    query: str = ""
    properties: list[_Property] = []
    limit: float | None = None


@csrf_exempt
@login_not_required
def reconcile(request: HttpRequest, project_id: int, token_id: int, key: str) -> JsonResponse:
    project, given = holder_or_404(project_id, token_id, key).project, request.POST or request.GET
    try:
        project.require_open()
        if not (schema := served_schema(project)):
            raise InputError("The project has neither a master list nor published results.")
        if "queries" in given:
            answer = _results(project, schema, _queries(given["queries"]))
        elif "prefix" in given:
            answer = _properties(schema, given["prefix"])
        else:
            answer = _manifest(request, project)
        response = JsonResponse(answer)
    except InputError as refusal:
        response = JsonResponse({"detail": str(refusal)}, status=HTTPStatus.BAD_REQUEST)
    response["Access-Control-Allow-Origin"] = "*"  # the address is the credential, and no cookie
    return response


def _manifest(request: HttpRequest, project: Project) -> dict[str, Any]:
    space = public_url(request, reverse("project", args=[project.pk]))
    service = {"service_url": public_url(request, request.path), "service_path": ""}
    return {
        "versions": ["0.2"],
        "name": f"Samewise: {project.name}",
        "identifierSpace": space,
        "schemaSpace": space,
        "defaultTypes": [_TYPE],
        "suggest": {"property": service},
    }


def _properties(schema: Schema, prefix: str) -> dict[str, Any]:
    names = (name for name, each in choices(schema).items() if each.tag not in CARRIED_TAGS)
    return {"result": [{"id": x, "name": x} for x in names if prefix.casefold() in x.casefold()]}


def _queries(text: str) -> dict[str, _Query]:
    try:
        queries = msgspec.json.decode(text, type=dict[str, _Query])
    except (msgspec.MsgspecError, RecursionError, UnicodeError) as error:
        raise InputError(f"The queries cannot be read: {error}.") from error
    if len(queries) > _MOST_QUERIES:
        raise InputError(f"A batch may have {_MOST_QUERIES} queries at most.")
    return queries


def _results(project: Project, schema: Schema, queries: dict[str, _Query]) -> dict[str, Any]:
    """Queries with the same properties go together, so that none depends on the others."""
    name, batches = _naming_attribute(schema), defaultdict[frozenset[str], dict[str, Values]](dict)
    for key, query in queries.items():
        row = {name: query.query} | {each.pid: each.text for each in query.properties}
        batches[frozenset(row)][key] = row
    results = {}
    for rows in batches.values():
        for key, found in zip(rows, candidates_for(project, [*rows.values()]), strict=True):
            listed = [
                _candidate(each, name) | {"match": found.is_match and not place}
                for place, each in enumerate(found.candidates)
            ]
            results[key] = {"result": listed[: max(int(queries[key].limit or 0), 0) or None]}
    return results


def _naming_attribute(schema: Schema) -> str:
    """Gives the attribute that a query's own text is compared with: a person's name comes first."""
    offered = choices(schema)
    tags = (Tag.FULL_NAME, Tag.COMPANY, Tag.TEXT)
    named = (name for tag in tags for name, each in offered.items() if each.tag is tag)
    return next(named, next(iter(offered)))


def _candidate(candidate: Candidate, name: str) -> dict[str, Any]:
    texts = [text for text in candidate.columns.values() if text]
    return {
        "id": candidate.id,
        "name": candidate.columns.get(name) or " ".join(texts[:2]),
        "description": ", ".join(texts),
        "score": round(100 * candidate.score, 2),
        "type": [_TYPE],
    }
