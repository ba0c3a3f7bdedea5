"""Against a small provider that the test serves on the loopback address."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import rsa
from django.test import Client

from mastering.projects.services.accounts import create_user

KEY, OTHER_KEY = (rsa.generate_private_key(65537, 2048) for _ in range(2))


class Provider(BaseHTTPRequestHandler):
    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(self.server.answers[self.path]).encode())

    def do_POST(self):
        self.do_GET()

    def log_message(self, *_):
        pass


@pytest.fixture
def signed_in_with(settings):
    server = HTTPServer(("127.0.0.1", 0), Provider)
    threading.Thread(target=server.serve_forever, args=[0.01]).start()
    url = settings.OIDC_ISSUER = f"http://127.0.0.1:{server.server_port}"
    settings.OIDC_RP_CLIENT_ID = "samewise"
    names = ("authorization_endpoint", "token_endpoint", "userinfo_endpoint", "jwks_uri")
    public = jwt.algorithms.RSAAlgorithm.to_jwk(KEY.public_key(), as_dict=True)
    server.answers = {
        "/.well-known/openid-configuration": {name: f"{url}/{name}" for name in names},
        "/jwks_uri": {"keys": [public | {"kid": "1", "alg": "RS256"}]},
    }

    def signed_in_with(key=KEY, **changes):
        browser = Client()
        asked = dict(parse_qsl(urlsplit(browser.get("/sign-in/oidc/")["Location"]).query))
        claims = {"iss": url, "aud": "samewise", "exp": time.time() + 600, "nonce": asked["nonce"]}
        claims |= {"sub": "1", "email": "Ann@example.com", "email_verified": True, **changes}
        token = jwt.encode(claims, key, "RS256", {"kid": "1"})
        server.answers["/token_endpoint"] = {"id_token": token, "access_token": "a"}
        server.answers["/userinfo_endpoint"] = claims
        browser.get(asked["redirect_uri"], {"state": asked["state"], "code": "c"})
        return browser.get("/").status_code == 200

    yield signed_in_with
    server.shutdown()
    server.server_close()


def test_only_a_sound_token_for_a_verified_address_of_an_active_account_signs_in(signed_in_with):
    ann = create_user("ann", None, "ann@example.com")
    assert signed_in_with()
    for change in (
        {"key": OTHER_KEY},
        {"aud": "another app"},
        {"iss": "another issuer"},
        {"nonce": "another"},
        {"exp": 1},
        {"email_verified": False},
        {"email": "bob@example.com"},
        {"email": ""},
    ):
        assert not signed_in_with(**change), change
    ann.is_active = False
    ann.save()
    assert not signed_in_with()
