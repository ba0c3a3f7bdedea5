"""Makes the OpenAPI description from the signatures of the routes' handlers."""

import inspect
import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, get_origin

from csp.decorators import csp_update
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import render
from django.urls import URLPattern, URLResolver, get_resolver

from mastering.projects import submissions
from mastering.projects.refusals import Refusal
from mastering.projects.routes import AdminRoute, ProjectRoute, Route
from mastering.projects.shapes import Page
from mastering.projects.shapes.handlers import Signature, signature_of
from mastering.site.openapi.schemas import FILE, Schemas

_Json = dict[str, Any]

_IN_PATH = re.compile(r"<(\w+):(\w+)>")
_TEXT = {"type": "string"}
_TOKEN = {"type": "apiKey", "in": "header", "name": "Authorization", "description": "Token …"}
_ETAG = {"description": "The version, for `If-Match`.", "schema": _TEXT}
_PAGE = {"name": "page", "in": "query", "schema": {"type": "integer", "minimum": 1}}
_FOR_SPREADSHEET = {"name": "for", "in": "query", "schema": {"enum": ["spreadsheet"]}}
_IDEMPOTENCY_KEY = {
    "name": submissions.HEADER,
    "in": "header",
    "schema": _TEXT,
    "description": "A request that is sent again with it is done once, and answered alike.",
}
_IF_MATCH = {
    "name": "If-Match",
    "in": "header",
    "schema": _TEXT,
    "description": "The version that you read. If it has changed, the answer is 409.",
}


@login_not_required
def description(request: HttpRequest) -> HttpResponse:
    return JsonResponse(describe())


@login_not_required
@csp_update({"img-src": ["'self'", "data:"]})  # Swagger UI's icons
def docs(request: HttpRequest) -> HttpResponse:
    return render(request, "api_docs.html")


@cache
def describe() -> _Json:
    handlers = [
        (path, route, method, signature_of(getattr(route, method)))
        for path, route in api_routes(get_resolver().url_patterns)
        for method in ("get", "post", "put", "patch", "delete")
        if hasattr(route, method)
    ]
    schemas = Schemas(
        kind
        for _, route, _, takes in handlers
        for kind in (takes.body, takes.query, takes.output, route.conflict, Refusal)
        if kind not in (None, HttpResponseBase)
    )
    paths: dict[str, _Json] = {}
    for path, route, method, takes in handlers:
        address = _IN_PATH.sub(r"{\2}", path)
        queried = schemas.component_of(takes.query) if takes.query else {}
        paths.setdefault(address, {})[method] = {
            "operationId": "_".join([method, *re.findall(r"\w+", address)[2:]]),
            "tags": [route.__module__.split(".")[1]],
            "summary": _who_may(route, method),
            "description": inspect.cleandoc(getattr(route, method).__doc__ or ""),
            "parameters": [
                *_path_parameters(path),
                *_query_parameters(queried, takes),
                *_headers(route, method),
            ],
            **(
                {"requestBody": {"required": True, "content": schemas.body_of(takes.body)}}
                if takes.body
                else {}
            ),
            "responses": _responses(route, takes, schemas),
        }
    return {
        "openapi": "3.1.0",
        "info": {"title": "Samewise", "version": "1"},
        "security": [{"Token": []}],
        "paths": dict(sorted(paths.items())),
        "components": {"schemas": schemas.components, "securitySchemes": {"Token": _TOKEN}},
    }


def api_routes(
    patterns: Iterable[URLPattern | URLResolver], prefix: str = "/"
) -> Iterator[tuple[str, type[Route]]]:
    for each in patterns:
        if isinstance(each, URLResolver):
            yield from api_routes(each.url_patterns, f"{prefix}{each.pattern}")
        elif (view := getattr(each.callback, "view_class", None)) and issubclass(view, Route):
            yield f"{prefix}{each.pattern}", view


def _who_may(route: type[Route], method: str) -> str:
    if issubclass(route, ProjectRoute):
        return f"Takes a {route.reads_need if method == 'get' else route.writes_need}"
    return "Takes an administrator" if issubclass(route, AdminRoute) else ""


def _path_parameters(path: str) -> Iterator[_Json]:
    for converter, name in _IN_PATH.findall(path):
        schema = {"type": "integer", "minimum": 0} if converter == "int" else _TEXT
        yield {"name": name, "in": "path", "required": True, "schema": schema}


def _query_parameters(queried: _Json, takes: Signature) -> Iterator[_Json]:
    for name, schema in queried.get("properties", {}).items():
        is_required = name in queried.get("required", ())
        yield {"name": name, "in": "query", "required": is_required, "schema": schema}
    output = get_origin(takes.output) or takes.output
    if isinstance(output, type) and issubclass(output, Page):
        yield _PAGE
    elif output is HttpResponseBase:
        yield _FOR_SPREADSHEET


def _headers(route: type[Route], method: str) -> list[_Json]:
    if method == "get":
        return []
    return [_IDEMPOTENCY_KEY, _IF_MATCH] if _is_versioned(route) else [_IDEMPOTENCY_KEY]


def _is_versioned(route: type[Route]) -> bool:
    return route.takes_version or getattr(route, "subject", None) is not None


def _responses(route: type[Route], takes: Signature, schemas: Schemas) -> _Json:
    def as_json(description: str, kind: Any) -> _Json:
        content = {"application/json": {"schema": schemas.of[kind]}}
        return {"description": description, "content": content}

    answers: _Json = {}
    if takes.output is HttpResponseBase:
        content = {each: {"schema": FILE} for each in ("application/octet-stream", "*/*")}
        answers["200"] = {"description": "The file", "content": content}
    elif takes.output:
        headers = {"headers": {"ETag": _ETAG}} if _is_versioned(route) else {}
        answers[str(takes.status.value)] = as_json(takes.status.phrase, takes.output) | headers
    if takes.may_be_empty:
        answers["204"] = {"description": "No Content"}
    if route.conflict:
        answers["409"] = as_json("A conflict", route.conflict)
    return answers | {"default": as_json("A refusal", Refusal)}
