"""Serves Undo and Redo on the pages of clusters. Each is offered on one page only."""

from collections.abc import Callable
from functools import wraps
from typing import Any
from urllib.parse import urlsplit

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse

from labeling.clusters import queries
from labeling.clusters.inputs import EditToRetrace
from labeling.clusters.models import Edit
from labeling.clusters.services.undo import note_pages, redo_edit, undo_edit
from labeling.pairs.queries.steps import Offer
from mastering.engine.core.errors import InputError
from mastering.projects.models import Member, Role
from mastering.projects.pages import View, back, member_action
from mastering.projects.shapes.parsing import parse_posted


def undoable(view: View) -> Callable[..., HttpResponseBase]:
    """Wraps an action on clusters, to note where its edit was made and where it led."""

    @wraps(view)
    def action(request: HttpRequest, member: Member, **address: Any) -> HttpResponseBase:
        earlier = queries.last_edit_by(member)
        response = view(request, member, **address)
        if "Location" in response and (edit := queries.last_edit_by(member)) and edit != earlier:
            page = reverse(
                "cluster" if address else "clusters", args=[edit.project_id, *address.values()]
            )
            note_pages(edit, page, urlsplit(response["Location"]).path)
        return response

    return action


def offers(request: HttpRequest, member: Member) -> dict[str, Offer | None]:
    """Gives what Undo and Redo offer.

    An approval that led on to this page can be undone here until the next edit.
    """
    mine = queries.edits(member.project).filter(user=member.user)
    undo = mine.filter(undone_by=None, led_to=request.path).first()
    if undo and undo.made_on != request.path and undo != queries.last_edit_by(member):
        undo = None
    redo = mine.filter(undone_by=member.user, made_on=request.path).last()
    return {
        move: Offer(str(edit.pk), f"you {edit.summary}") if edit else None
        for move, edit in (("undo", undo), ("redo", redo))
    }


@member_action(Role.VERIFIER)
def undo_or_redo(request: HttpRequest, member: Member) -> HttpResponseBase:
    asked = parse_posted(request, EditToRetrace)
    if asked.redo:
        edit = redo_edit(member, asked.redo)
        messages.success(request, f"Redone: {edit.user.username} {edit.summary}.")
        return _go_to(request, edit, edit.led_to)
    if not asked.undo:
        raise InputError("There is nothing to undo.")
    edit, is_restored = undo_edit(member, asked.undo)
    messages.success(request, f"Undone: {edit.user.username} {edit.summary}.")
    if not is_restored:
        messages.warning(
            request, "Those groups have changed since, so this takes effect at the next update."
        )
    return _go_to(request, edit, edit.made_on)


def _go_to(request: HttpRequest, edit: Edit, page: str) -> HttpResponseBase:
    """Redirects to an edit's page, with the queue's filter in the address."""
    if not edit.before and len(edit.entity_ids) > 1:
        return back(request)
    page = page or reverse("cluster", args=[edit.project_id, edit.entity_ids[0]])
    return redirect(f"{page}?{request.GET.urlencode()}")
