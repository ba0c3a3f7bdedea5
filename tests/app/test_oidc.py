"""Against a small provider that the test serves on the loopback address."""

import json
import re
import threading
import time
from base64 import b64encode
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import rsa
from django.test import Client

from mastering.projects.services.accounts import change_account, create_user
from mastering.projects.services.password_links import password_link
from mastering.site.logs import Formatter

KEY, OTHER_KEY = (rsa.generate_private_key(65537, 2048) for _ in range(2))
BASIC = f"Basic {b64encode(b'samewise:a%2Fb').decode()}"


class Provider(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(self.server.answers[self.path]).encode())

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        shown = {"basic": self.headers["Authorization"] == BASIC, "post": "client_secret" in form}
        if [method for method in shown if shown[method]] == [self.server.method]:
            self.do_GET()
        else:
            self.send_error(401)

    def log_message(self, *_):
        pass


@pytest.fixture
def provider(settings):
    server = HTTPServer(("127.0.0.1", 0), Provider)
    threading.Thread(target=server.serve_forever, args=[0.01]).start()
    url = server.url = f"http://127.0.0.1:{server.server_port}"
    settings.OIDC_ISSUER, server.method = f"{url}/", "basic"
    settings.OIDC_RP_CLIENT_ID, settings.OIDC_RP_CLIENT_SECRET = "samewise", "a/b"
    names = ("authorization_endpoint", "token_endpoint", "userinfo_endpoint", "jwks_uri")
    public = jwt.algorithms.RSAAlgorithm.to_jwk(KEY.public_key(), as_dict=True)
    server.answers = {
        "/.well-known/openid-configuration": {"issuer": url} | {x: f"{url}/{x}" for x in names},
        "/jwks_uri": {"keys": [public | {"kid": "1", "alg": "RS256"}]},
    }
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def signed_in_with(provider):
    """Gives the name of the account that a token with these claims signs in to, if any."""

    def signed_in_with(browser=None, start="/sign-in/oidc/", key=KEY, userinfo=None, **changes):
        browser = browser or Client()
        asked = dict(parse_qsl(urlsplit(browser.get(start)["Location"]).query))
        claims = {"iss": provider.url, "aud": "samewise", "exp": time.time() + 600, "sub": "1"}
        claims |= {"nonce": asked["nonce"], "email": "Ann@example.com", "email_verified": True}
        token = jwt.encode(claims | changes, key, "RS256", {"kid": "1"})
        provider.answers["/token_endpoint"] = {"id_token": token, "access_token": "a"}
        provider.answers["/userinfo_endpoint"] = claims | changes | (userinfo or {})
        browser.get(asked["redirect_uri"], {"state": asked["state"], "code": "c"})
        return browser.get("/").wsgi_request.user.username

    return signed_in_with


def connect_link(page):
    return re.search(r'href="(/sign-in/oidc/[^"]+)', page.text)[1]


def test_only_a_sound_token_signs_in_and_refusals_lock_nobody_out(
    provider, signed_in_with, caplog, monkeypatch
):
    monkeypatch.setattr(caplog.handler, "formatter", Formatter())
    create_user("ann", None, "ann@example.com")
    for cause, change in {
        "InvalidSignature": {"key": OTHER_KEY},
        "InvalidAudience": {"aud": "another app"},
        "InvalidIssuer": {"iss": "another issuer"},
        "Nonce": {"nonce": "another"},
        "ExpiredSignature": {"exp": 1},
        "another subject": {"userinfo": {"sub": "2"}},
        "no verified address": {"email_verified": False},
        "gave no verified": {"email": ""},
        "no active account": {"email": "bob@example.com"},
    }.items():
        caplog.clear()
        assert not signed_in_with(**change), change
        assert cause in caplog.text
        assert "example.com" not in caplog.text
    assert signed_in_with(iat=time.time() + 30) == "ann"
    provider.method = "post"
    assert signed_in_with() == "ann"


def test_a_person_is_known_by_subject_and_not_by_an_address_that_is_reused(signed_in_with, admin):
    ann = create_user("ann", None, "ann@example.com")
    assert signed_in_with(email_verified=None, xms_edov=True) == "ann"
    assert signed_in_with(email="renamed@example.com") == "ann"
    assert not signed_in_with(sub="her successor")
    change_account(admin.user, ann, is_active=False)
    assert not signed_in_with()


def test_with_no_verified_address_an_account_is_connected_by_its_link_or_its_owner(
    signed_in_with, admin
):
    ann, browser = create_user("ann", None), Client()
    cancelled = connect_link(browser.get(password_link(admin.user, ann), follow=True))
    invitation = password_link(admin.user, ann)
    assert not signed_in_with(browser, cancelled, email_verified=None)
    link = connect_link(browser.get(invitation, follow=True))
    assert signed_in_with(browser, link, email_verified=None) == "ann"
    assert signed_in_with(email_verified=None) == "ann"

    admin.browser.get("/password/")
    signed_in_with(admin.browser, "/sign-in/oidc/?connect=guessed", sub="2", email=None)
    assert not signed_in_with(sub="2", email=None)
    signed_in_with(admin.browser, connect_link(admin.browser.get("/password/")), sub="2")
    assert signed_in_with(sub="2", email=None) == "admin"
