"""Leads to a provider of single sign-on, and back. It creates no account."""

import logging
import secrets
from typing import Any

import jwt
import requests
from django.conf import settings
from django.contrib import auth, messages
from django.contrib.auth.backends import ModelBackend
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.contrib.auth.views import INTERNAL_RESET_SESSION_TOKEN
from django.core.exceptions import SuspiciousOperation
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from mozilla_django_oidc import views

from mastering.projects.oidc import Exchange, setting
from mastering.projects.services.audit import audit_account
from mastering.projects.services.identities import RefusedError, UnknownPersonError, account_for
from mastering.projects.services.password_links import LinkTokens

_OFFERED, _CONNECTING = "oidc_offered", "oidc_connecting"
_FAILED = "Single sign-on failed. Try again, or tell an administrator."
_UNKNOWN = (
    "No account is connected to that sign-in yet. Connect yours on the Password page, "
    "or ask an administrator for a link."
)

logger = logging.getLogger(__name__)


def link_to_connect(request: HttpRequest, user: User) -> str:
    """Gives a link that connects this account. Its secret keeps other sites from following it."""
    if not settings.OIDC_ISSUER:
        return ""
    secret = secrets.token_urlsafe(16)
    request.session[_OFFERED] = {secret: user.pk}
    return f"{reverse('oidc')}?connect={secret}"


@login_not_required
def step(request: HttpRequest, is_back: bool) -> HttpResponse:
    if not settings.OIDC_ISSUER:
        raise Http404
    try:
        response: HttpResponse = (_Callback if is_back else _Start).as_view()(request)
        return response
    except RefusedError as refusal:
        logger.warning("Single sign-on was refused: %s", str(refusal))
        messages.error(request, _UNKNOWN if isinstance(refusal, UnknownPersonError) else _FAILED)
    except (jwt.PyJWTError, SuspiciousOperation) as fault:
        # The log hides an error's own words, but these libraries' words name no person.
        logger.warning("Single sign-on was refused: %r", f"{type(fault).__name__}: {fault}"[:200])
        messages.error(request, _FAILED)
    except (requests.RequestException, KeyError):
        logger.exception("Single sign-on failed")
        messages.error(request, _FAILED)
    return redirect("sign-in")


class Backend(ModelBackend):
    """It refuses by raising. Returning None would count toward a lock-out of the whole address."""

    def authenticate(  # type: ignore[override]  # Django picks backends by their parameters
        self, request: HttpRequest, nonce: str, code_verifier: str
    ) -> User:
        if claims := Exchange().authenticate(request, nonce=nonce, code_verifier=code_verifier):
            return account_for(claims, _connecting(request))
        raise RefusedError("the provider sent no code")


def _connecting(request: HttpRequest) -> User | None:
    """Gives the account to connect, if the visitor is still signed in to it or holds its link."""
    user = User.objects.filter(pk=request.session.pop(_CONNECTING, None), is_active=True).first()
    link = request.session.get(INTERNAL_RESET_SESSION_TOKEN)
    is_theirs = user == auth.get_user(request) or LinkTokens().check_token(user, link)
    return user if is_theirs else None


class _Start(views.OIDCAuthenticationRequestView):  # type: ignore[misc]
    get_settings = staticmethod(setting)

    def get(self, request: HttpRequest) -> Any:
        offered = request.session.pop(_OFFERED, {})
        request.session[_CONNECTING] = offered.get(request.GET.get("connect"))
        return super().get(request)


class _Callback(views.OIDCAuthenticationCallbackView):  # type: ignore[misc]
    def login_success(self) -> Any:
        audit_account(self.user, "signed in", self.user, through="OIDC")
        return super().login_success()

    def login_failure(self) -> HttpResponse:
        told = self.request.GET.get("error", "")[:50]
        raise RefusedError(f"the provider answered {told!r}" if told else "none was under way")
