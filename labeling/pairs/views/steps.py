from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase

from labeling.pairs.inputs import Retracing
from labeling.pairs.services.steps import retrace
from mastering.engine.core.errors import InputError
from mastering.projects.models import Member, Role
from mastering.projects.pages import back, member_action
from mastering.projects.shapes.parsing import parse_posted


@member_action(Role.VERIFIER)
def undo_or_redo(request: HttpRequest, member: Member) -> HttpResponseBase:
    if not retrace_if_asked(request, member):
        raise InputError("Choose Undo or Redo.")
    return back(request)


def retrace_if_asked(request: HttpRequest, member: Member) -> bool:
    if asked := parse_posted(request, Retracing).asked:
        move, key = asked
        messages.success(request, f"{move.capitalize()}ne: {retrace(member, move, key)}.")
    return asked is not None
