"""A form or a keyed API request that comes twice is done once, and answered alike both times.

The first claims a row in the transaction of its work, so a second waits for it and then finds its
outcome. An outcome may hold a secret or a record's values, so it is sealed with a key that is made
from the request and kept nowhere: only the same request, sent again, opens it.
"""

from base64 import urlsafe_b64encode
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from datetime import timedelta
from hashlib import sha256
from typing import Any

import msgspec
from cryptography.fernet import Fernet
from django.contrib import messages
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.cache import add_never_cache_headers
from django.utils.crypto import salted_hmac
from django.utils.datastructures import MultiValueDict

from mastering.engine.core.errors import InputError
from mastering.projects.models import Project, Submission

FIELD = "submission"
HEADER = "Idempotency-Key"
KEPT_FOR = timedelta(days=7)

_META_KEY = "samewise.submission"
_KEPT_HEADERS = ("Content-Type", "Location", "ETag")


class NotRepeatableError(InputError):
    """The key has been used, and its answer cannot be given to this request."""


class RepeatedError(Exception):
    """Ends a request before its view, with the answer that the first one got."""

    def __init__(self, response: HttpResponse) -> None:
        self.response = response


class _Outcome(msgspec.Struct):
    status: int
    headers: dict[str, str]
    content: bytes
    notices: list[tuple[int, str]]


class _Claim:
    def __init__(self, request: HttpRequest, stack: ExitStack) -> None:
        self._request, self._stack = request, stack
        self._row: Submission | None = None
        self._has_begun = False

    def begin(self) -> None:
        if not self._has_begun:
            self._stack.enter_context(transaction.atomic())
            self._has_begun = True

    def make(self, secret: object, content: object, project_id: int | None) -> None:
        request = self._request
        asked = _digest("request", [secret, request.method, request.get_full_path(), content])
        self._cipher = Fernet(urlsafe_b64encode(_digest("cipher", [secret, asked])))
        self._user, self._earlier_notices = request.user.pk, _notices(request)
        self.begin()
        row, is_first = Submission.objects.get_or_create(
            key=_digest("key", secret).hex(),
            defaults={"request": asked.hex(), "project_id": project_id},
        )
        if is_first:
            self._row = row
        elif row.request != asked.hex():
            raise NotRepeatableError(f"That {HEADER} was used for another request.")
        elif not row.outcome:
            raise NotRepeatableError("That was done already. An erasure has removed its answer.")
        else:
            raise RepeatedError(self._replay(row.outcome))

    def settle(self, response: HttpResponse) -> None:
        """Keeps the answer only if the work was done, so that a refusal may be tried again."""
        if self._has_begun and (response.status_code >= 500 or transaction.get_rollback()):
            transaction.set_rollback(True)
            return
        if self._row is None:
            return
        notices = _notices(self._request)[len(self._earlier_notices) :]
        if not self._was_done(response, notices):
            self._row.delete()
            return
        headers = {name: response[name] for name in _KEPT_HEADERS if name in response}
        outcome = _Outcome(response.status_code, headers, response.content, notices)
        self._row.outcome = self._cipher.encrypt(msgspec.json.encode(outcome)).decode()
        self._row.save()
        transaction.on_commit(_forget_old, robust=True)

    def _was_done(self, response: HttpResponse, notices: list[tuple[int, str]]) -> bool:
        if self._request.path.startswith("/api/"):
            return response.status_code < 300
        # Signing in or out ends in a cookie, which a repeat could not be given.
        is_same_user = self._request.user.pk == self._user
        is_refused = any(level == messages.ERROR for level, _ in notices)
        return response.status_code in (201, 302) and is_same_user and not is_refused

    def _replay(self, sealed: str) -> HttpResponse:
        outcome = msgspec.json.decode(self._cipher.decrypt(sealed), type=_Outcome)
        headers = outcome.headers | {"Idempotent-Replayed": "true"}
        if outcome.status != 302:
            response = HttpResponse(outcome.content, status=outcome.status, headers=headers)
        else:
            response = HttpResponseRedirect(headers["Location"], headers=headers)
            repeated = (messages.INFO, "That was sent more than once, and done once.")
            for notice in (*outcome.notices, repeated):
                if notice not in self._earlier_notices:
                    messages.add_message(self._request, *notice)
        add_never_cache_headers(response)
        return response


class Once:
    """Does each submission once.

    Pages are claimed here, and API routes once their token is known.
    """

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        with ExitStack() as stack:
            claim = request.META[_META_KEY] = _Claim(request, stack)
            response = self._get_response(request)
            claim.settle(response)
            return response

    def process_view(
        self, request: HttpRequest, view: object, args: object, address: Mapping[str, Any]
    ) -> HttpResponse | None:
        """A form that is changed and sent again, after Back, is another submission."""
        if request.path.startswith("/api/") or FIELD not in request.POST:
            return None
        typed = request.POST.copy()
        typed.pop("csrfmiddlewaretoken", None)  # it differs each time that a page is fetched
        content = [_plain(typed), _plain(request.FILES)]
        try:
            secret = [request.user.pk, request.path, content]
            request.META[_META_KEY].make(secret, None, address.get("project_id"))
        except RepeatedError as repeated:
            return repeated.response
        except NotRepeatableError as refusal:
            page = render_to_string("refusal.html", {"detail": str(refusal)})
            return HttpResponse(page, status=409)
        return None

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return error.response if isinstance(error, RepeatedError) else None


def claim_key(request: HttpRequest, body: object) -> None:
    """Claims a request's key. That may be easy to guess, so the token is part of the secret."""
    assert request.resolver_match
    secret = [request.headers["Authorization"].split()[-1], request.headers[HEADER]]
    project_id = request.resolver_match.kwargs.get("project_id")
    request.META[_META_KEY].make(secret, _plain(body), project_id)


def in_one_transaction(request: HttpRequest) -> None:
    """Opens a transaction that lasts until the request is answered."""
    request.META[_META_KEY].begin()


def forget_outcomes(project: Project) -> None:
    """Forgets the stored answers, for an erasure. A repeat is still not done again."""
    Submission.objects.filter(project_id=project.pk).update(outcome="")


def _forget_old() -> None:
    Submission.objects.filter(created_at__lt=timezone.now() - KEPT_FOR).delete()


def _digest(purpose: str, value: object) -> bytes:
    encoded = msgspec.json.encode(value, order="sorted")
    return salted_hmac(f"{__name__}.{purpose}", encoded, algorithm="sha256").digest()


def _plain(given: Any) -> object:
    """Gives a body's fields, since a multipart body differs each time that it is sent."""
    if isinstance(given, MultiValueDict):
        return {name: [*map(_plain, values)] for name, values in given.lists()}
    if isinstance(given, UploadedFile):
        digest = sha256()
        for chunk in given.chunks():
            digest.update(chunk)
        given.seek(0)
        return [given.name, digest.hexdigest()]
    return given


def _notices(request: HttpRequest) -> list[tuple[int, str]]:
    """Gives the messages that wait to be shown. Reading them here leaves them waiting."""
    storage: Any = messages.get_messages(request)
    was_used, notices = storage.used, [(each.level, str(each)) for each in storage]
    storage.used = was_used
    return notices
