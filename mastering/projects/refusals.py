"""Gives the API one shape of error: `detail`, a sentence that names the cause, and `fields`."""

from typing import Any, NotRequired, TypedDict

from rest_framework.exceptions import ParseError
from rest_framework.response import Response
from rest_framework.views import exception_handler

from mastering.engine.core.errors import InputError
from mastering.projects.confirmations import UnconfirmedError
from mastering.projects.shapes.parsing import FieldsError
from mastering.projects.submissions import NotRepeatableError
from mastering.projects.versions import StaleError


class Refusal(TypedDict):
    """Says why nothing was done. A change that needs confirming also lists its `losses`."""

    detail: str
    fields: dict[str, str]
    losses: NotRequired[list[str]]


def error_json(detail: str) -> Refusal:
    return {"detail": detail, "fields": {}}


def refuse(error: Exception, context: dict[str, Any]) -> Response | None:
    refusal = ParseError(str(error)) if isinstance(error, InputError) else error
    response = exception_handler(refusal, context)
    if response is None:
        return None
    if isinstance(error, StaleError | NotRepeatableError | UnconfirmedError):
        response.status_code = 409
    response.data = error_json(str(response.data["detail"]))
    if isinstance(error, FieldsError):
        response.data["fields"] = error.fields
    elif isinstance(error, UnconfirmedError):
        how = f"To go ahead, send the request again with ?confirm={error.confirmation}"
        response.data |= {"fields": {"confirm": how}, "losses": error.losses}
    return response
