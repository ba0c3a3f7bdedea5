"""Holds what the editors of survivorship and of the merge list share."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase, QueryDict
from django.shortcuts import redirect

from mastering.engine.core.schema import Schema
from mastering.engine.survivorship.rules import COMPARISONS, OF_WHOLE_RECORDS, Test
from mastering.entities.queries import current_outputs
from mastering.entities.services.settings import change_outputs
from mastering.projects.models import Member
from mastering.projects.pages import error_shown_in
from mastering.sources.queries import current_schema
from mastering.sources.queries.related import schema_for_rules


def edit_rules(
    request: HttpRequest,
    manager: Member,
    part: str,
    read: Callable[[QueryDict, Schema], object],
    context: dict[str, Any],
) -> HttpResponseBase | None:
    """Each change posts a whole `part` of the settings. This saves it, or fills `context`."""
    schema = schema_for_rules(manager.project, current_schema(manager.project))
    saved = getattr(current_outputs(manager.project), part)
    context |= {
        "schema": schema,
        "rules": saved,
        "saved": saved,
        "tests": [*Test],
        "comparisons": COMPARISONS,
        "of_whole_records": OF_WHOLE_RECORDS,
    }
    with error_shown_in(context):
        if request.method == "POST" and schema.attributes:
            context["rules"] = read(request.POST, schema)
        if "save" in request.POST:
            change_outputs(manager, **{part: context["rules"]})
            messages.success(request, "Saved. Pages and downloads follow these rules at once.")
            return redirect(request.path)
    return None
