from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase

from labeling.pairs.life import Move
from labeling.pairs.services.steps import retrace
from mastering.engine.core.errors import InputError
from mastering.projects.models import Member, Role
from mastering.projects.pages import back, member_action


@member_action(Role.VERIFIER)
def undo_or_redo(request: HttpRequest, member: Member) -> HttpResponseBase:
    if not retrace_if_asked(request, member):
        raise InputError("Choose Undo or Redo.")
    return back(request)


def retrace_if_asked(request: HttpRequest, member: Member) -> bool:
    for move in (Move.UNDO, Move.REDO):
        if move in request.POST:
            summary = retrace(member, move, request.POST.get(move, "").replace("\0", ""))
            messages.success(request, f"{move.capitalize()}ne: {summary}.")
            return True
    return False
