"""Reads and writes settings as YAML. A fault is named by its key and its line."""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec

from mastering.engine.core.errors import InputError, quoted

if TYPE_CHECKING:  # PyYAML is slow to import, and most runs have no settings file
    import yaml

MAX_BYTES = 2**21
_DEEPEST = 20

_T = TypeVar("_T")


class SettingError(InputError):
    """Reports a fault at a path, such as `levels[0].fields[2]`, in the checked settings."""

    def __init__(self, message: str, path: str) -> None:
        super().__init__(message)
        self.path = path


def write_yaml(settings: msgspec.Struct) -> str:
    import yaml

    data = msgspec.json.decode(msgspec.json.encode(settings))
    return yaml.safe_dump(
        data, sort_keys=False, allow_unicode=True, default_flow_style=None, width=100
    )


def read_yaml(content: bytes, kind: type[_T]) -> tuple[_T, dict[str, int]]:
    """Reads a file into a spec, and also gives the line of each key, by its path."""
    import yaml

    if len(content) > MAX_BYTES:
        raise InputError(f"A settings file may have {MAX_BYTES // 2**20} MiB at most.")
    lines: dict[str, int] = {}
    try:
        _check_shape(content)
        data = _plain(yaml.compose(content, yaml.SafeLoader), "", lines)
        return msgspec.convert(data, kind, strict=False), lines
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
        elif message.startswith("Invalid enum value") and (choices := _choices(kind, path)):
            message = f"It must be one of: {', '.join(choices)}"
        raise error_at(path, lines, f"{message.replace('`', '')}.") from error


def _choices(kind: type, path: str) -> list[str]:
    """Gives the values of the enum or literal at a path, by the type's JSON schema."""
    root = msgspec.json.schema(kind)

    def within(schema: dict[str, Any]) -> list[dict[str, Any]]:
        if "$ref" in schema:
            return within(root["$defs"][schema["$ref"].rpartition("/")[2]])
        inner = [*schema.get("anyOf", ()), schema.get("items"), schema.get("additionalProperties")]
        return [schema, *(x for each in inner if isinstance(each, dict) for x in within(each))]

    found = within(root)
    for key in re.sub(r"\[.*?\]", "", path).split("."):
        keyed = (each["properties"][key] for each in found if key in each.get("properties", ()))
        found = [x for each in keyed for x in within(each)]
    return sorted({str(value) for each in found for value in each.get("enum", ())})


def _check_shape(content: bytes) -> None:
    """Checks the file before it is built, since aliases can multiply it without end."""
    import yaml

    depth = 0
    for event in yaml.parse(content, yaml.SafeLoader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(
            event, yaml.CollectionEndEvent
        )
        line = event.start_mark.line + 1 if event.start_mark else 1
        if isinstance(event, yaml.ScalarEvent) and re.search("[\0\ud800-\udfff]", event.value):
            raise InputError(f"Line {line}: an escape stands for a character that is not text.")
        if depth > _DEEPEST or isinstance(event, yaml.AliasEvent):
            raise InputError(
                f"Line {line}: aliases, and nesting past {_DEEPEST} levels, are not allowed."
            )


def _plain(node: "yaml.Node | None", path: str, lines: dict[str, int]) -> Any:
    """Scalars stay text, so that `no` and `007` are what the key's type says they are."""
    import yaml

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
            raise error_at(inner, lines, "The key is there twice.")
        data[str(key.value)] = _plain(value, inner, lines)
    return data


def error_at(path: str, lines: Mapping[str, int], message: str) -> InputError:
    """Makes an error that names the key and its line.

    As msgspec writes `[...]` for a dictionary's key, the nearest known path gives the line.
    """
    known = max((each for each in lines if path.startswith(each)), key=len, default="")
    return InputError(f"Line {lines.get(known, 1)}, {quoted(path or 'the file', 120)}: {message}")
