"""What every app's pages share: who may see them, and how they show an error."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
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
from mastering.projects.models import Member, Role
from mastering.projects.queries import member_or_404

View = Callable[..., HttpResponseBase]


class SignedInRequest(HttpRequest):
    user: User


def member_page(role: Role, *, changes_archived: bool = False) -> Callable[[View], View]:
    """The view, and its template, get the visitor as a `member` in place of the project's id."""

    def decorate(view: View) -> View:
        @wraps(view)
        def page(request: HttpRequest, project_id: int, **kwargs: Any) -> HttpResponseBase:
            member = member_or_404(request.user, project_id)
            member.require(role)
            if request.method == "POST" and not changes_archived:
                member.project.require_open()
            response = view(request, member, **kwargs)
            if isinstance(response, TemplateResponse):
                given = response.context_data or {}
                response.context_data = {"member": member, "project": member.project, **given}
            return response

        return page

    return decorate


def member_action(role: Role, *, changes_archived: bool = False) -> Callable[[View], View]:
    """For a button with nothing typed to keep: a refusal goes back to its page as a message."""

    def decorate(view: View) -> View:
        @wraps(view)
        def action(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
            try:
                return view(request, *args, **kwargs)
            except InputError as error:
                messages.error(request, str(error))
                return back(request)

        return member_page(role, changes_archived=changes_archived)(require_POST(action))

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
    """For a page with no form object. Its template shows `error`, beside what was typed."""
    try:
        yield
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
    """For what an address names."""
    try:
        yield
    except InputError as error:
        raise Http404(str(error)) from error


def page_of(request: HttpRequest, items: Any, size: int) -> Page[Any]:
    """The items need only a length and slices."""
    return Paginator(items, size).get_page(request.GET.get("page"))


def searched_text(request: HttpRequest) -> str:
    return request.POST.get("q", request.GET.get("q", "")).replace("\0", "").strip()[:200]
