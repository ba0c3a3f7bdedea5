"""The API's one shape of error: `detail`, a sentence that names the cause, and `fields`."""

import re
from collections.abc import Iterator
from typing import IO, Any

import msgspec
from rest_framework.exceptions import ParseError, ValidationError
from rest_framework.parsers import JSONParser
from rest_framework.response import Response
from rest_framework.views import exception_handler

from mastering.engine.core.errors import InputError

_MAX_BODY_BYTES = 2**24
_DEEPEST = 30
_FIELDS_NAMED = 5
_ESCAPED_NUL = re.compile(rb"(?<!\\)(?:\\\\)*+\\u0000")


def error_json(detail: str, fields: dict[str, str] | None = None) -> dict[str, Any]:
    return {"detail": detail, "fields": fields or {}}


def refuse(error: Exception, context: dict[str, Any]) -> Response | None:
    refusal = ParseError(str(error)) if isinstance(error, InputError) else error
    response = exception_handler(refusal, context)
    if response and isinstance(error, ValidationError):
        fields = dict(_by_field(response.data, ""))
        named = [f"{name}: {fault}".removeprefix(": ") for name, fault in fields.items()]
        fields.pop("", None)
        response.data = error_json(" ".join(named[:_FIELDS_NAMED]), fields)
    elif response:
        response.data = error_json(str(response.data["detail"]))
    return response


def _by_field(faults: Any, path: str) -> Iterator[tuple[str, str]]:
    if isinstance(faults, dict):
        for name, inner in faults.items():
            is_whole = name in ("non_field_errors", "__all__")
            yield from _by_field(inner, path if is_whole else f"{path}.{name}".lstrip("."))
    else:
        yield path, " ".join(map(str, faults))


class StorableJson(JSONParser):
    """Refuses at the door what Postgres could not store, or what is too large or deep to walk."""

    def parse(self, stream: IO[Any], media_type: Any = None, parser_context: Any = None) -> Any:
        content = stream.read(_MAX_BODY_BYTES + 1)
        if len(content) > _MAX_BODY_BYTES:
            raise ParseError(f"A JSON body may have {_MAX_BODY_BYTES // 2**20} MiB at most.")
        if _ESCAPED_NUL.search(content):
            raise ParseError("The body holds a NUL character, which cannot be stored.")
        too_deep = ParseError(f"The body may nest {_DEEPEST} levels deep at most.")
        try:
            data = msgspec.json.decode(content)
        except RecursionError:
            raise too_deep from None
        except (msgspec.DecodeError, UnicodeError) as error:
            raise ParseError(f"The body is not valid JSON in UTF-8: {error}.") from error
        level = [data]
        for _ in range(_DEEPEST):
            held = (
                x.values() if isinstance(x, dict) else x for x in level if type(x) in (dict, list)
            )
            if not (level := [each for values in held for each in values]):
                return data
        raise too_deep
