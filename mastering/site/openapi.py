"""The OpenAPI description, and its page.

A handler is not annotated a second time. The names and status codes that its code uses say what
it takes and gives: a body's serializer or spec, a filter's form, `page_of`, `job_response`.
"""

import inspect
import re
from collections.abc import Iterator
from functools import cache
from typing import Any

import msgspec
from csp.decorators import csp_update
from django import forms
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from drf_spectacular import openapi
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.utils import OpenApiParameter
from rest_framework import serializers
from rest_framework.permissions import SAFE_METHODS

from mastering.engine.blocking.model import BlockingModel
from mastering.engine.reading.labels import PAIR_COLUMNS
from mastering.engine.reading.options import ReadOptions
from mastering.jobs.models import State
from mastering.projects import submissions
from mastering.projects.downloads import DownloadRoute
from mastering.projects.routes import AdminRoute, ProjectRoute

_Json = dict[str, Any]

_QUERY_OF_HELPER = {
    "page_of": ["page"],
    "searched": ["q"],
    "confirmation": ["confirm"],
    "named_pair": PAIR_COLUMNS,
    "named_threshold": ["threshold"],
    "asked_score": ["routine", "left", "right"],
    "asked_pairs": ["level", "pattern", "disagreeing"],
    "_read_options": ReadOptions.__struct_fields__,
    "current_entity": ["source", "id", "entity_id"],
    "report_of": ["likely"],
    "response": ["for"],
}
_REFERENCE = "#/components/schemas/{name}"
_ETAG = {"description": "The version, for `If-Match`.", "schema": {"type": "string"}}
_SPECS: dict[str, Any] = {}


def _object(**types: Any) -> _Json:
    properties = {x: {"type": y} if isinstance(y, str | list) else y for x, y in types.items()}
    return {"type": "object", "properties": properties, "required": [*types]}


_TEXT_OR_NULL = ["string", "null"]
_SHAPES = {
    "Error": _object(detail="string", fields="object"),
    "Job": _object(
        id="integer", state={"enum": State.values}, error=_TEXT_OR_NULL, result=["object", "null"]
    ),
    "Page": _object(count="integer", next=_TEXT_OR_NULL, previous=_TEXT_OR_NULL, results="array"),
}


class Schema(openapi.AutoSchema):
    def get_tags(self) -> list[str]:
        return [type(self.view).__module__.split(".")[1]]

    def get_operation_id(self) -> str:
        return "_".join([self.method.lower(), *re.findall(r"\w+", self.path)[2:]])

    def get_summary(self) -> str:
        if isinstance(self.view, ProjectRoute):
            role = self.view.reads_need if self.method in SAFE_METHODS else self.view.writes_need
            return f"Takes a {role}"
        return "Takes an administrator" if isinstance(self.view, AdminRoute) else ""

    def get_description(self) -> str:  # type: ignore[override]
        return inspect.cleandoc(self._handler.__doc__ or "")

    def get_auth(self) -> list[_Json]:
        return [{"Token": []}]

    def get_override_parameters(self) -> list[Any]:
        names = [x for helper in self._names for x in _QUERY_OF_HELPER.get(helper, ())]
        if self.method == "GET" or "query_params" in self._names:
            names += [x for form in self._classes(forms.Form) for x in form.base_fields]
        elif "_read_options" in self._names:
            names = []
        return [
            *(OpenApiParameter(x, int if x == "page" else str) for x in names),
            *self._headers(),
        ]

    def _headers(self) -> Iterator[OpenApiParameter]:
        if self.method in SAFE_METHODS:
            return
        about = "A request that is sent again with it is not done again, and gets the same answer."
        yield OpenApiParameter(submissions.HEADER, str, "header", description=about)
        if self._has_subject or "seen" in self._names:
            about = "The version that you read. If it has changed, the answer is 409."
            yield OpenApiParameter("If-Match", str, "header", description=about)

    def get_request_serializer(self) -> Any:
        if "parsed" in self._names:
            bodies = [*self._classes(serializers.Serializer)] or [self.view.takes]  # type: ignore[attr-defined]
            if "_read_options" in self._names:
                options = self._handler.__globals__["OptionsBody"]
                return type(bodies[0].__name__, (bodies[0], options), {})
            return bodies[0]
        specs = [*self._classes(msgspec.Struct)]
        if specs := [BlockingModel] if "parse_blocking_model" in self._names else specs:
            _SPECS[specs[0].__name__] = specs[0]
            return {"application/json": {"$ref": _REFERENCE.format(name=specs[0].__name__)}}
        return None

    def map_parsers(self) -> list[str]:
        body = self.get_request_serializer()
        fields = body().fields.values() if isinstance(body, type) else ()
        files = [each for each in fields if isinstance(each, serializers.FileField)]
        json = [] if any(each.required for each in files) else ["application/json"]
        return ["multipart/form-data"] * bool(files) + json

    def _get_serializer(self) -> None:
        """Only generic views have one."""

    def _get_response_bodies(self, direction: Any = "response") -> _Json:
        stated = [x for x in (200, 201, 204) if x in self._handler.__code__.co_consts]
        answers: _Json = {}
        if isinstance(self.view, DownloadRoute):
            answers["200"] = {"description": "The file", "content": {"*/*": {}}}
        elif "page_of" in self._names:
            answers["200"] = _answer("A hundred results a page", "Page")
        elif "job_response" in self._names:
            answers[str(stated[0] if stated else 202)] = _answer("The job", "Job")
        else:
            # Only the next question has both an answer and none.
            for status in [200, 204] if "lease_questions" in self._names else stated or [200]:
                answers[str(status)] = _answer("Done") if status != 204 else {"description": "Done"}
        for code in answers.keys() - {"204"} if self._has_subject else ():
            answers[code]["headers"] = {"ETag": _ETAG}
        return answers | {"default": _answer("A refusal", "Error")}

    @property
    def _has_subject(self) -> bool:
        return isinstance(self.view, ProjectRoute) and self.view.subject is not None

    @property
    def _handler(self) -> Any:
        return getattr(self.view, self.method.lower())

    @property
    def _names(self) -> Any:
        return self._handler.__code__.co_names

    def _classes(self, kind: type) -> Iterator[Any]:
        named = map(self._handler.__globals__.get, self._names)
        return (each for each in named if isinstance(each, type) and issubclass(each, kind))


def _answer(description: str, shape: str = "") -> _Json:
    schema = {"$ref": _REFERENCE.format(name=shape)} if shape else {"type": "object"}
    return {"description": description, "content": {"application/json": {"schema": schema}}}


def add_components(result: _Json, **_: object) -> _Json:
    specs = msgspec.json.schema_components(_SPECS.values(), ref_template=_REFERENCE)[1]
    result["components"]["schemas"] |= _SHAPES | msgspec.to_builtins(specs)
    token = {"type": "apiKey", "in": "header", "name": "Authorization", "description": "Token …"}
    result["components"]["securitySchemes"] = {"Token": token}
    return result


@login_not_required
def description(request: HttpRequest) -> HttpResponse:
    return JsonResponse(_description())


@cache
def _description() -> Any:
    generator: Any = SchemaGenerator
    return generator().get_schema(public=True)


@login_not_required
@csp_update({"img-src": ["'self'", "data:"]})  # Swagger UI's icons
def docs(request: HttpRequest) -> HttpResponse:
    return render(request, "api_docs.html")
