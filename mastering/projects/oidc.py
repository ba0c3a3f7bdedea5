"""Single sign-on. It creates no account: a verified address signs in to the one that has it."""

import logging
from functools import cache
from typing import Any

import jwt
import requests
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.backends import ModelBackend
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.core.exceptions import SuspiciousOperation
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from mozilla_django_oidc import auth, utils, views

from mastering.projects.services.audit import audit_account

_DISCOVERED = {
    "OIDC_OP_AUTHORIZATION_ENDPOINT": "authorization_endpoint",
    "OIDC_OP_TOKEN_ENDPOINT": "token_endpoint",
    "OIDC_OP_USER_ENDPOINT": "userinfo_endpoint",
    "OIDC_OP_JWKS_ENDPOINT": "jwks_uri",
}
_FAULTS = (requests.RequestException, jwt.PyJWTError, SuspiciousOperation, KeyError)

logger = logging.getLogger(__name__)


@cache
def _provider(issuer: str) -> Any:
    url = f"{issuer.rstrip('/')}/.well-known/openid-configuration"
    response = requests.get(url, timeout=settings.OIDC_TIMEOUT)
    response.raise_for_status()
    return response.json()


def _setting(name: str, *default: object) -> Any:
    if name in _DISCOVERED:
        return _provider(settings.OIDC_ISSUER)[_DISCOVERED[name]]
    return utils.import_from_settings(name, *default)


class _Exchange(auth.OIDCAuthenticationBackend):  # type: ignore[misc]
    get_settings = staticmethod(_setting)

    def verify_token(self, token: str, **given: Any) -> Any:
        """The library checks the signature and the nonce, but not whose token it is."""
        claims = super().verify_token(token, **given)
        audience = claims["aud"] if isinstance(claims["aud"], list) else [claims["aud"]]
        if claims["iss"] != settings.OIDC_ISSUER or settings.OIDC_RP_CLIENT_ID not in audience:
            raise SuspiciousOperation
        return claims

    def verify_claims(self, claims: dict[str, Any]) -> bool:
        return claims.get("email_verified") in (True, "true")


class Backend(ModelBackend):
    """Apart from `_Exchange`, so that sessions and passwords work while the provider is down."""

    def authenticate(  # type: ignore[override]  # Django picks backends by their parameters
        self, request: HttpRequest, nonce: str, code_verifier: str
    ) -> User | None:
        user: User | None = _Exchange().authenticate(
            request, nonce=nonce, code_verifier=code_verifier
        )
        return user


class _Start(views.OIDCAuthenticationRequestView):  # type: ignore[misc]
    get_settings = staticmethod(_setting)


class _Callback(views.OIDCAuthenticationCallbackView):  # type: ignore[misc]
    def login_success(self) -> Any:
        audit_account(self.user, "signed in", self.user, through="OIDC")
        return super().login_success()

    def login_failure(self) -> HttpResponse:
        return _refusal(self.request, "The provider gave no verified address of an active account.")


@login_not_required
def step(request: HttpRequest, is_back: bool) -> HttpResponse:
    if not settings.OIDC_ISSUER:
        raise Http404
    try:
        response: HttpResponse = (_Callback if is_back else _Start).as_view()(request)
    except _FAULTS:
        logger.exception("Single sign-on failed")
        return _refusal(request, "Single sign-on failed. Try again, or tell an administrator.")
    return response


def _refusal(request: HttpRequest, reason: str) -> HttpResponse:
    messages.error(request, reason)
    return redirect("sign-in")
