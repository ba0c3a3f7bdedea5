"""The API's one shape of error: `detail`, a sentence that names the cause, and `fields`."""

from collections.abc import Iterator
from typing import Any

from rest_framework.exceptions import ParseError, ValidationError
from rest_framework.response import Response
from rest_framework.views import exception_handler

from mastering.engine.core.errors import InputError
from mastering.projects.confirmations import UnconfirmedError
from mastering.projects.submissions import NotRepeatableError
from mastering.projects.versions import StaleError

_FIELDS_NAMED = 5


def error_json(detail: str, fields: dict[str, str] | None = None) -> dict[str, Any]:
    return {"detail": detail, "fields": fields or {}}


def refuse(error: Exception, context: dict[str, Any]) -> Response | None:
    refusal = ParseError(str(error)) if isinstance(error, InputError) else error
    response = exception_handler(refusal, context)
    if response and isinstance(error, StaleError | NotRepeatableError | UnconfirmedError):
        response.status_code = 409
    if response and isinstance(error, ValidationError):
        fields = dict(_by_field(response.data, ""))
        named = [f"{name}: {fault}".removeprefix(": ") for name, fault in fields.items()]
        fields.pop("", None)
        response.data = error_json(" ".join(named[:_FIELDS_NAMED]), fields)
    elif response and isinstance(error, UnconfirmedError):
        how = f"To go ahead, send the request again with ?confirm={error.confirmation}"
        response.data = error_json(str(error), {"confirm": how}) | {"losses": error.losses}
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
