"""Holds what every app's pages share: who may see them, and how they show an error."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import wraps
from http import HTTPStatus
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.models import User
from django.core.files import File
from django.core.paginator import Page, Paginator
from django.forms import BaseForm
from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from mastering.engine.core.errors import InputError
from mastering.projects.confirmations import UnconfirmedError
from mastering.projects.models import Member, Role
from mastering.projects.queries import member_or_404
from mastering.projects.versions import LOOK_AGAIN, Sight, Subject

View = Callable[..., HttpResponseBase]

_SAVE_AGAIN = (
    "What you entered is still here. To see the change, open this page in another tab. "
    "To go ahead in spite of it, send this again."
)


class SignedInRequest(HttpRequest):
    user: User


def member_page(
    role: Role,
    *,
    subject: Subject | None = None,
    also_shows: Collection[Subject] = (),
    changes_archived: bool = False,
    advice: str = _SAVE_AGAIN,
) -> Callable[[View], View]:
    """Guards a page.

    The view, and its template, get the visitor as a `member` in place of the project's id.

    What it saves is refused if its `subject` has changed since the page was drawn. It `also_shows`
    the subjects of the other views that its forms post to.
    """

    def decorate(view: View) -> View:
        @wraps(view)
        def page(request: HttpRequest, project_id: int, **address: Any) -> HttpResponseBase:
            member = member_or_404(request.user, project_id)
            project = member.project
            member.require(role)
            if request.method == "POST" and not changes_archived:
                project.require_open()
            # Before the view reads, so that no version is newer than what is drawn with it.
            versions = {x.field: x.state(project, address).version for x in also_shows}
            seen = request.POST.get(subject.field) if subject else None
            sight = subject and Sight(subject, project, address, seen, advice)
            response = view(request, member, **address)
            if isinstance(response, TemplateResponse):
                if subject and sight:
                    is_saved = response.status_code == HTTPStatus.CREATED
                    versions[subject.field] = sight.now() if is_saved else sight.version
                ours = {"member": member, "project": project, "versions_shown": versions}
                response.context_data = {**ours, **(response.context_data or {})}
            return response

        page.subject = subject  # type: ignore[attr-defined]
        return page

    return decorate


def member_action(
    role: Role, *, subject: Subject | None = None, changes_archived: bool = False
) -> Callable[[View], View]:
    """Guards a button with nothing typed to keep: a refusal returns to its page as a message."""

    def decorate(view: View) -> View:
        @wraps(view)
        def action(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
            try:
                return view(request, *args, **kwargs)
            except InputError as error:
                messages.error(request, str(error))
                return back(request)

        guard = member_page(
            role, subject=subject, changes_archived=changes_archived, advice=LOOK_AGAIN
        )
        return guard(require_POST(action))

    return decorate


def back(request: HttpRequest) -> HttpResponseBase:
    came_from = request.headers.get("Referer", "")
    is_ours = url_has_allowed_host_and_scheme(came_from, {request.get_host()})
    return redirect(came_from if is_ours else "projects")


def public_url(request: HttpRequest, path: str) -> str:
    return request.build_absolute_uri(settings.PUBLIC_URL + path)


@contextmanager
def errors_shown_on(form: BaseForm) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        form.add_error(None, str(error))


@contextmanager
def error_shown_in(context: dict[str, Any]) -> Iterator[None]:
    """Shows an error on a page with no form object.

    Its template shows `error`, beside what was typed.
    """
    try:
        yield
    except UnconfirmedError as question:
        context["unconfirmed"] = question  # for components/losses.html
    except InputError as error:
        context["error"] = str(error)


def done(request: HttpRequest, member: Member, message: str, page: str) -> HttpResponseBase:
    messages.success(request, message)
    return redirect(page, member.project_id)


def posted_file(request: HttpRequest) -> "File[bytes]":
    for file in request.FILES.getlist("file"):
        return file
    raise InputError("Choose a file first.")


@contextmanager
def or_404() -> Iterator[None]:
    """Turns an error in what an address names into a 404."""
    try:
        yield
    except InputError as error:
        raise Http404(str(error)) from error


def page_of(request: HttpRequest, items: Any, size: int) -> Page[Any]:
    """Gives one page of items, which need only a length and slices."""
    return Paginator(items, size).get_page(request.GET.get("page"))


def searched_text(request: HttpRequest) -> str:
    return request.POST.get("q", request.GET.get("q", "")).replace("\0", "").strip()[:200]
