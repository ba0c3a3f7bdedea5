"""Makes the JSON schemas of what the routes take and give."""

import re
from collections.abc import Iterable
from typing import Any

import msgspec
from msgspec.inspect import CustomType

from mastering.jobs.api import JobOut
from mastering.jobs.models import Kind
from mastering.jobs.results import RESULTS
from mastering.projects.shapes import File, Input
from mastering.projects.shapes.fields import fields_of
from mastering.upkeep.models import ColumnQuestion

FILE = {"type": "string", "format": "binary"}

_REFERENCE = "#/components/schemas/{name}"
_JSON, _MULTIPART = "application/json", "multipart/form-data"
_NULL = {"type": "null"}


class Schemas:
    def __init__(self, types: Iterable[Any]) -> None:
        distinct = [*dict.fromkeys([*types, *RESULTS.values(), ColumnQuestion])]
        schemas, components = msgspec.json.schema_components(
            distinct, ref_template=_REFERENCE, schema_hook=_file_schema
        )
        self.of = dict(zip(distinct, map(_for_generators, schemas), strict=True))
        self.components: dict[str, Any] = {}
        for name, each in components.items():
            self._add(_plain(name), _for_generators(each))
        assert len(self.components) == len(components), "Two classes need different names."
        self._tell_jobs_apart()

    def component_of(self, kind: type) -> dict[str, Any]:
        component: dict[str, Any] = self.components[self.of[kind]["$ref"].rpartition("/")[2]]
        return component

    def body_of(self, spec: type) -> dict[str, Any]:
        """Gives its schema by media type. If its file may be left out, it can also be JSON."""
        fields = fields_of(spec) if issubclass(spec, Input) else {}
        files = [name for name, each in fields.items() if each.kind == CustomType(File)]
        if not files:
            return {_JSON: {"schema": self.of[spec]}}
        if all(fields[name].is_required for name in files):
            return {_MULTIPART: {"schema": self.of[spec]}}
        whole = self.component_of(spec)
        others = {name: each for name, each in whole["properties"].items() if name not in files}
        with_file = whole | {
            "properties": others | dict.fromkeys(files, FILE),
            "required": [*whole["required"], *files],
        }
        return {
            _MULTIPART: {"schema": self._add(f"{spec.__name__}WithFile", with_file)},
            _JSON: {"schema": self._add(spec.__name__, whole | {"properties": others})},
        }

    def _add(self, name: str, schema: dict[str, Any]) -> dict[str, str]:
        """Gives the reference to it. Generators name a class by its title."""
        self.components[name] = schema | {"title": name}
        return {"$ref": _REFERENCE.format(name=name)}

    def _tell_jobs_apart(self) -> None:
        """Makes a job one of several schemas, each with the result of its kind."""
        job, references = self.component_of(JobOut), {}
        for kind in Kind:
            result = self.component_of(RESULTS[kind])
            # An erasure removes the lists from earlier results, since they may quote values.
            lists = {x for x, each in result["properties"].items() if each.get("type") == "array"}
            result["required"] = [x for x in result["required"] if x not in lists]
            own = {
                "kind": {"type": "string", "const": kind.value},
                "result": {"anyOf": [self.of[RESULTS[kind]], _NULL]},
                "question": {"anyOf": [self.of[ColumnQuestion], _NULL]},
            }
            name = f"{kind.value.title().replace(' ', '')}Job"
            references[kind.value] = self._add(name, job | {"properties": job["properties"] | own})
        mapping = {kind: each["$ref"] for kind, each in references.items()}
        by_kind = {"propertyName": "kind", "mapping": mapping}
        self._add(JobOut.__name__, {"oneOf": [*references.values()], "discriminator": by_kind})


def _file_schema(kind: type) -> dict[str, Any]:
    assert kind is File, f"JSON has no {kind}"
    return FILE


def _for_generators(schema: Any) -> Any:
    """Gives msgspec's schema as plain data, in the spelling that generators of clients read."""
    match schema:
        case {"$ref": reference}:
            name = _plain(reference.rpartition("/")[2])
            return msgspec.to_builtins(schema) | {"$ref": _REFERENCE.format(name=name)}
        case dict():
            # A tuple's `maxItems` says the same as `"items": false`.
            return {x: _for_generators(y) for x, y in schema.items() if (x, y) != ("items", False)}
        case list():
            return [*map(_for_generators, schema)]
    return msgspec.to_builtins(schema)


def _plain(name: str) -> str:
    """Names a page of X `XPage`, and a class that shares its name after its module or app."""
    if page := re.fullmatch(r"Page_(\w+)_", name):
        return f"{page[1]}Page"
    *modules, own = (each for each in name.split(".") if each not in ("models", "queries"))
    return "".join(modules[-1:]).title() + own
