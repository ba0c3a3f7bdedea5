"""A project's settings as one YAML file. Errors name the key and the line."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import msgspec
import pyarrow as pa
import yaml
from msgspec import Meta, Struct
from msgspec.structs import replace

from mastering.engine.blocking.checking import check_model
from mastering.engine.blocking.model import BlockingModel
from mastering.engine.core.errors import InputError, quoted
from mastering.engine.core.schema import Schema
from mastering.engine.preparing.checking import checked_schema
from mastering.engine.preparing.mapping import with_source, without_source
from mastering.engine.reading.options import ReadOptions
from mastering.engine.settings import Matching, Outputs
from mastering.engine.survivorship.rules import Survivorship

MAX_BYTES = 2**21
_DEEPEST = 20
# Where the numbered thing that a message starts with is listed.
_LISTS = {
    "Clause": "blocking.clauses",
    "Rule": "matching.rules",
    "Base rule": "survivorship.base_rules",
    "Column rule": "survivorship.column_rules",
}


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    format: Literal[1]
    seed: Annotated[int, Meta(ge=0, lt=2**31)] = 0
    reading: dict[str, ReadOptions] = {}
    """How each source's file is read."""
    schema: Schema = msgspec.field(default_factory=Schema)
    blocking: BlockingModel | None = None
    matching: Matching = Matching()
    survivorship: Survivorship = Survivorship()
    first_ids_from: str = ""

    @property
    def outputs(self) -> Outputs:
        return Outputs(self.matching, self.survivorship, self.first_ids_from)


def write_settings(settings: Settings) -> str:
    data = msgspec.json.decode(msgspec.json.encode(settings))
    return yaml.safe_dump(
        data, sort_keys=False, allow_unicode=True, default_flow_style=None, width=100
    )


@dataclass(frozen=True)
class SettingsFile:
    settings: Settings
    lines: Mapping[str, int]
    """Of each key, by a path such as `blocking.clauses[0]`."""

    def fitted(self, sources: Mapping[str, pa.Table], otherwise: Schema | None = None) -> Settings:
        """Checked against these sources. Those that the file does not know are mapped as usual."""
        settings = self.settings
        schema = otherwise if otherwise and "schema" not in self.lines else settings.schema
        for spec in schema.sources:
            if spec.name not in sources:
                schema = without_source(schema, spec.name)
        if self.settings.schema.sources and not schema.sources:
            names = ", ".join(quoted(spec.name) for spec in self.settings.schema.sources)
            raise self._error("schema.sources", f"None of its sources is here. They are {names}.")
        for name in sorted(sources.keys() - {spec.name for spec in schema.sources}):
            schema = with_source(schema, name, sources[name], duplicate_free=False)
        with self._about("schema"):
            schema = checked_schema(schema, {name: sources[name].column_names for name in sources})
        with self._about("blocking"):
            if settings.blocking:
                check_model(settings.blocking, schema)
        with self._about("matching"):
            settings.matching.check(schema)
        with self._about("survivorship"):
            settings.survivorship.check(schema)
        with self._about("first_ids_from"):
            settings.outputs.check(schema)
        return replace(settings, schema=schema)

    @contextmanager
    def _about(self, section: str) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            numbered = re.match(rf"({'|'.join(_LISTS)}) (\d+)", str(error))
            path = f"{_LISTS[numbered[1]]}[{int(numbered[2]) - 1}]" if numbered else section
            raise self._error(path, str(error)) from error

    def _error(self, path: str, message: str) -> InputError:
        return _at(path, self.lines, message) if self.lines else InputError(message)


def read_settings(content: bytes) -> SettingsFile:
    if len(content) > MAX_BYTES:
        raise InputError(f"A settings file may have {MAX_BYTES // 2**20} MiB at most.")
    lines: dict[str, int] = {}
    try:
        _check_shape(content)
        data = _plain(yaml.compose(content, yaml.SafeLoader), "", lines)
        return SettingsFile(msgspec.convert(data, Settings, strict=False), lines)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(f"Line {line}: this is not valid YAML: {error.problem}.") from error
    except yaml.YAMLError as error:
        raise InputError("The file is not YAML text in UTF-8.") from error
    except msgspec.ValidationError as error:
        message, _, where = str(error).partition(" - at ")
        path = where.partition("$")[2].strip("`.")
        if unknown := re.search(r"unknown field `(.*)`", message, re.DOTALL):
            path, message = f"{path}.{unknown[1]}".lstrip("."), "There is no such key"
        raise _at(path, lines, f"{message.replace('`', '')}.") from error


def _check_shape(content: bytes) -> None:
    """Before anything is built, since aliases can multiply a small file without end."""
    depth = 0
    for event in yaml.parse(content, yaml.SafeLoader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(
            event, yaml.CollectionEndEvent
        )
        if depth > _DEEPEST or isinstance(event, yaml.AliasEvent):
            line = event.start_mark.line + 1 if event.start_mark else 1
            raise InputError(
                f"Line {line}: aliases, and nesting past {_DEEPEST} levels, are not allowed."
            )


def _plain(node: yaml.Node | None, path: str, lines: dict[str, int]) -> Any:
    """Scalars stay text, so that `no` and `007` are what the key's type says they are."""
    if node is None or (isinstance(node, yaml.ScalarNode) and node.tag.endswith(":null")):
        return None
    lines.setdefault(path, node.start_mark.line + 1)
    if isinstance(node, yaml.SequenceNode):
        return [_plain(each, f"{path}[{place}]", lines) for place, each in enumerate(node.value)]
    if not isinstance(node, yaml.MappingNode):
        return int(node.value) if path.endswith("format") and node.value == "1" else node.value
    data = {}
    for key, value in node.value:
        inner = f"{path}.{key.value}".lstrip(".")
        lines[inner] = key.start_mark.line + 1
        if str(key.value) in data:
            raise _at(inner, lines, "The key is there twice.")
        data[str(key.value)] = _plain(value, inner, lines)
    return data


def _at(path: str, lines: Mapping[str, int], message: str) -> InputError:
    """msgspec writes `[...]` for a dictionary's key, so the nearest known path gives the line."""
    known = max((each for each in lines if path.startswith(each)), key=len, default="")
    return InputError(f"Line {lines.get(known, 1)}, {quoted(path or 'the file', 120)}: {message}")
