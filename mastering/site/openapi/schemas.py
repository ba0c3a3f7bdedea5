"""The JSON schemas of what the routes take and give."""

from collections.abc import Iterable
from typing import Any

import msgspec

from mastering.jobs.api import JobOut
from mastering.jobs.models import Kind
from mastering.jobs.results import RESULTS
from mastering.projects.shapes import File
from mastering.upkeep.models import ColumnQuestion

FILE = {"type": "string", "format": "binary"}

_REFERENCE = "#/components/schemas/{name}"
_NULL = {"type": "null"}


class Schemas:
    def __init__(self, types: Iterable[Any]) -> None:
        distinct = [*dict.fromkeys([*types, *RESULTS.values(), ColumnQuestion])]
        schemas, components = msgspec.json.schema_components(
            distinct, ref_template=_REFERENCE, schema_hook=_file_schema
        )
        self.of = dict(zip(distinct, schemas, strict=True))
        self.components: dict[str, Any] = msgspec.to_builtins(components)
        self._tell_jobs_apart()
        for name, each in self.components.items():
            each["title"] = name  # generators name classes by it, and two classes may share a name

    def component_of(self, kind: type) -> dict[str, Any]:
        component: dict[str, Any] = self.components[self.of[kind]["$ref"].rpartition("/")[2]]
        return component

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
            self.components[name] = job | {"properties": job["properties"] | own}
            references[kind.value] = _REFERENCE.format(name=name)
        self.components[JobOut.__name__] = {
            "oneOf": [{"$ref": each} for each in references.values()],
            "discriminator": {"propertyName": "kind", "mapping": references},
        }


def _file_schema(kind: type) -> dict[str, Any]:
    assert kind is File, f"JSON has no {kind}"
    return FILE
