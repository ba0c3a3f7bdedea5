"""What every app's API routes share: tokens, roles, and one way to refuse."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import msgspec
from django.contrib.auth.models import User
from django.utils.http import quote_etag
from rest_framework import exceptions
from rest_framework.authentication import TokenAuthentication
from rest_framework.pagination import PageNumberPagination
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer
from rest_framework.views import APIView

from mastering.engine.core.errors import InputError
from mastering.projects import submissions
from mastering.projects.models import ApiToken, Member, Role
from mastering.projects.pages import searched_text
from mastering.projects.queries import member_or_404
from mastering.projects.services.accounts import require_admin
from mastering.projects.services.tokens import use_token
from mastering.projects.versions import LOOK_AGAIN, Sight, Subject

Body = Serializer[Any]

_Spec = TypeVar("_Spec")
_PAGE_SIZE = 100


def spec_from(given: object, kind: type[_Spec]) -> _Spec:
    try:
        return msgspec.convert(given, kind)
    except msgspec.ValidationError as error:
        raise InputError(f"{error}.") from error


class _HashedTokens(TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, ApiToken]:
        token = use_token(key)
        if token is None:
            raise exceptions.AuthenticationFailed("Invalid token.")
        return token.user, token


class Route(APIView):
    authentication_classes = [_HashedTokens]

    @property
    def user(self) -> User:
        return cast(User, self.request.user)

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        if request.method not in SAFE_METHODS and request.headers.get(submissions.HEADER):
            submissions.claim_key(request._request, request.data)

    @property
    def seen(self) -> str | None:
        """The version in `If-Match`. A proxy that compresses an answer marks its tag as weak."""
        tag = self.request.headers.get("If-Match", "*").strip()
        return None if tag == "*" else tag.removeprefix("W/").strip('"')

    def parsed(self, body: type[Body]) -> dict[str, Any]:
        serializer = body(data=self.request.data)
        serializer.is_valid(raise_exception=True)
        return dict(serializer.validated_data)

    @property
    def confirmation(self) -> str:
        return self.request.query_params.get("confirm", "")

    @property
    def searched(self) -> str:
        return searched_text(self.request._request)

    def page_of(self, items: Any, describe: Callable[[Any], object]) -> Response:
        """Lists answer with `count`, `next`, `previous` and `results`."""
        paginator = PageNumberPagination()
        paginator.page_size = _PAGE_SIZE
        page: list[Any] = paginator.paginate_queryset(items, self.request) or []
        return paginator.get_paginated_response([describe(item) for item in page])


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
            response["ETag"] = quote_etag(version)
        return super().finalize_response(request, response, *args, **kwargs)


class VerifierRoute(ProjectRoute):
    reads_need = writes_need = Role.VERIFIER


class ManagerRoute(ProjectRoute):
    reads_need = Role.MANAGER
