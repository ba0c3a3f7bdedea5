"""Holds what all API routes share: tokens, roles, and handlers that are typed functions."""

from collections.abc import Callable
from functools import partial
from http import HTTPStatus
from typing import Any, TypeVar, cast

import msgspec
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponseBase
from django.utils.http import quote_etag
from rest_framework import exceptions
from rest_framework.authentication import TokenAuthentication
from rest_framework.pagination import PageNumberPagination
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from mastering.projects import submissions
from mastering.projects.models import ApiToken, Member, Project, Role
from mastering.projects.queries import member_or_404
from mastering.projects.services.accounts import require_admin
from mastering.projects.services.tokens import use_token
from mastering.projects.shapes import Page
from mastering.projects.shapes.handlers import signature_of
from mastering.projects.shapes.parsing import parse
from mastering.projects.versions import LOOK_AGAIN, Sight, Subject

_Item = TypeVar("_Item")
_PAGE_SIZE = 100


def _from_numpy(value: Any) -> Any:
    return value.tolist()


class _HashedTokens(TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, ApiToken]:
        token = use_token(key)
        if token is None:
            raise exceptions.AuthenticationFailed("Invalid token.")
        return token.user, token


class Route(APIView):
    """A handler takes the values of its address, and inputs named `body` and `query`.

    It returns an output, a file's response, or None for 204. Its signature is all that the
    OpenAPI description knows of it.
    """

    authentication_classes = [_HashedTokens]
    takes_version = False
    """Tells whether it reads `If-Match` or gives an `ETag` itself, without a `subject`."""
    conflict: type | None = None
    """This is the type of its 409, if that says more than any refusal."""

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        method = str(request.method).lower()
        if method != "options" and method in self.http_method_names and hasattr(self, method):
            setattr(self, method, partial(self._answer, getattr(self, method)))
        return super().dispatch(request, *args, **kwargs)

    def _answer(self, handler: Any, request: Request, **arguments: Any) -> HttpResponseBase:
        takes = signature_of(handler.__func__)
        if takes.query:
            arguments["query"] = parse(takes.query, request.query_params)
        if takes.body:
            arguments["body"] = parse(takes.body, request.data)
        output = handler(**arguments)
        if output is None:
            return Response(status=HTTPStatus.NO_CONTENT)
        if isinstance(output, HttpResponseBase):
            return output
        return Response(msgspec.to_builtins(output, enc_hook=_from_numpy), takes.status)

    @property
    def user(self) -> User:
        return cast(User, self.request.user)

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        if request.method not in SAFE_METHODS and request.headers.get(submissions.HEADER):
            submissions.claim_key(request._request, request.data)

    @property
    def seen(self) -> str | None:
        """Gives the version in `If-Match`.

        A proxy that compresses an answer marks its tag as weak.
        """
        tag = self.request.headers.get("If-Match", "*").strip()
        return None if tag == "*" else tag.removeprefix("W/").strip('"')

    def give_version(self, version: str) -> None:
        self.headers["ETag"] = quote_etag(version)

    def paged(
        self, items: Any, describe: Callable[[Any], _Item] = lambda item: item
    ) -> Page[_Item]:
        """Gives the page that `?page=` asks for. The items need only a length and slices."""
        paginator = PageNumberPagination()
        paginator.page_size = _PAGE_SIZE
        page: list[Any] = paginator.paginate_queryset(items, self.request) or []
        return Page(**paginator.get_paginated_response([*map(describe, page)]).data)


class AdminRoute(Route):
    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        require_admin(self.user)


class ProjectRoute(Route):
    reads_need = Role.CURATOR
    writes_need = Role.MANAGER
    changes_archived = False
    subject: Subject | None = None
    """Its version is the `ETag` of each answer, and a write may require it with `If-Match`."""
    member: Member
    _sight: Sight | None = None

    @property
    def project(self) -> Project:
        return self.member.project

    def dispatch(self, request: Any, *args: Any, **kwargs: Any) -> Any:
        self._project_id = kwargs.pop("project_id")
        return super().dispatch(request, *args, **kwargs)

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        self.member = member_or_404(request.user, self._project_id)
        self.member.require(self.reads_need if request.method in SAFE_METHODS else self.writes_need)
        if request.method not in SAFE_METHODS and not self.changes_archived:
            self.member.project.require_open()
        if self.subject:
            seen = None
            if request.method not in SAFE_METHODS:
                seen = self.seen
                # The write's lock must last until its own version has been read.
                submissions.in_one_transaction(request._request)
            self._sight = Sight(self.subject, self.member.project, kwargs, seen, LOOK_AGAIN)

    def finalize_response(self, request: Request, response: Any, *args: Any, **kwargs: Any) -> Any:
        if self._sight and response.status_code in (200, 201, 202):
            version = self._sight.version if request.method in SAFE_METHODS else self._sight.now()
            self.give_version(version)
        return super().finalize_response(request, response, *args, **kwargs)


class VerifierRoute(ProjectRoute):
    reads_need = writes_need = Role.VERIFIER


class ManagerRoute(ProjectRoute):
    reads_need = Role.MANAGER
