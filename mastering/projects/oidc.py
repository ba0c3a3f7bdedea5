"""Runs the OpenID Connect exchange, which ends in what the provider says of a person."""

from collections.abc import Iterator
from functools import cache
from http import HTTPStatus
from typing import Any
from urllib.parse import quote_plus

import jwt
import requests
from django.conf import settings
from mozilla_django_oidc import auth, utils
from requests.auth import HTTPBasicAuth

from mastering.projects.services.identities import Claims, RefusedError

_DISCOVERED = {
    "OIDC_OP_AUTHORIZATION_ENDPOINT": "authorization_endpoint",
    "OIDC_OP_TOKEN_ENDPOINT": "token_endpoint",
    "OIDC_OP_USER_ENDPOINT": "userinfo_endpoint",
    "OIDC_OP_JWKS_ENDPOINT": "jwks_uri",
}
_CLOCK_SKEW_SECONDS = 120
_BASIC, _POST = "client_secret_basic", "client_secret_post"


def setting(name: str, *default: object) -> Any:
    """Gives the library a setting, from the provider's own description where that has it."""
    if name in _DISCOVERED:
        return _provider(settings.OIDC_ISSUER)[_DISCOVERED[name]]
    return utils.import_from_settings(name, *default)


@cache
def _provider(configured: str) -> Any:
    issuer = configured.rstrip("/")
    url = f"{issuer}/.well-known/openid-configuration"
    response = requests.get(url, timeout=settings.OIDC_TIMEOUT)
    response.raise_for_status()
    described = response.json()
    if described["issuer"].rstrip("/") != issuer:
        raise RefusedError(f"SAMEWISE_OIDC_ISSUER should be {described['issuer']!r}")
    return described


class Exchange(auth.OIDCAuthenticationBackend):  # type: ignore[misc]
    """Its `authenticate` trades the code that a browser brings back for the person's `Claims`."""

    get_settings = staticmethod(setting)

    def get_token(self, payload: dict[str, str]) -> Any:
        """Tries each way to show the secret, as only the provider knows the registered one."""
        for form, client in _ways_to_authenticate(payload):
            url = self.OIDC_OP_TOKEN_ENDPOINT
            answer = requests.post(url, form, auth=client, timeout=settings.OIDC_TIMEOUT)
            if answer.ok:
                return answer.json()
            if answer.status_code != HTTPStatus.UNAUTHORIZED and "_client" not in answer.text:
                raise RefusedError(f"the token endpoint answered {answer.status_code}")
        raise RefusedError("the provider did not accept the client's id and secret")

    def get_payload_data(self, token: str, key: jwt.PyJWK) -> Any:
        """Decodes a token, and checks whose it is, which the library does not."""
        return jwt.decode(
            token,
            key,
            [self.OIDC_RP_SIGN_ALGO],
            {"require": ["exp", "sub"]},
            audience=self.OIDC_RP_CLIENT_ID,
            issuer=_provider(settings.OIDC_ISSUER)["issuer"],
            leeway=_CLOCK_SKEW_SECONDS,
        )

    def get_or_create_user(self, access_token: str, id_token: str, signed: Any) -> Claims:
        told = self.get_userinfo(access_token, id_token, signed)
        if told.get("sub") != signed["sub"]:
            raise RefusedError("the userinfo is of another subject than the ID token")
        verified = (x.get("email") for x in (told, signed) if _has_verified_email(x))
        return Claims(signed["iss"], signed["sub"], next(verified, None))


def _ways_to_authenticate(
    payload: dict[str, str],
) -> Iterator[tuple[dict[str, str], HTTPBasicAuth | None]]:
    """Yields the token request's form and its Basic credentials, in each way that is supported."""
    supported = _provider(settings.OIDC_ISSUER).get("token_endpoint_auth_methods_supported")
    if not supported or _BASIC in supported:
        form = dict(payload)
        name, secret = form.pop("client_id"), form.pop("client_secret")
        # The standard has them form-encoded, but some providers do not decode them.
        for client in dict.fromkeys([(quote_plus(name), quote_plus(secret)), (name, secret)]):
            yield form, HTTPBasicAuth(*(each.encode() for each in client))
    if not supported or _POST in supported:
        yield payload, None


def _has_verified_email(claims: dict[str, Any]) -> bool:
    # Microsoft Entra ID has a claim of its own for this.
    return any(claims.get(name) in (True, "true") for name in ("email_verified", "xms_edov"))
