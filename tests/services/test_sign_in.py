"""Single sign-on against Glewlwyd, and a reset by mail through Mailpit."""

import re
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
import requests
from django.test import Client

from mastering.projects.services.accounts import create_user
from mastering.projects.services.password_links import password_link
from tests.journeys.server import Server, free_port
from tests.services.programs import running

pytestmark = pytest.mark.long

SECRET = "a/b#c"
_SCHEMA = Path("/usr/share/dbconfig-common/data/glewlwyd/install/sqlite3")
_GLEWLWYD = """
port = {port}
bind_address = "127.0.0.1"
external_url = "http://127.0.0.1:{port}"
login_url = "login.html"
api_prefix = "api"
log_mode = "console"
cookie_secure = 0
admin_scope = "g_admin"
profile_scope = "g_profile"
user_module_path = "/usr/lib/glewlwyd/user"
user_middleware_module_path = "{folder}/none"
client_module_path = "/usr/lib/glewlwyd/client"
user_auth_scheme_module_path = "{folder}/none"
plugin_module_path = "/usr/lib/glewlwyd/plugin"
database = {{ type = "sqlite3"; path = "{folder}/glewlwyd.db"; }};
"""


@pytest.fixture
def keys(tmp_path):
    """Makes a private key, and a certificate for the loopback address that signs itself."""
    command = "openssl req -x509 -newkey rsa:2048 -noenc -keyout key.pem -out certificate.pem"
    names = "-subj /CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(f"{command} {names}".split(), cwd=tmp_path, check=True, capture_output=True)
    return tmp_path / "key.pem", tmp_path / "certificate.pem"


@pytest.fixture
def at_provider(settings, tmp_path, keys):
    """Gives a browser that is signed in at the provider, and has agreed to Samewise."""
    port, browser = free_port(), requests.Session()
    api = f"http://127.0.0.1:{port}/api"
    with closing(sqlite3.connect(tmp_path / "glewlwyd.db")) as database:
        database.executescript(_SCHEMA.read_text())
    (tmp_path / "none").mkdir()
    (tmp_path / "conf").write_text(_GLEWLWYD.format(port=port, folder=tmp_path))
    openid = {
        "iss": f"{api}/oidc",
        "jwt-type": "rsa",
        "jwt-key-size": "256",
        "key": keys[0].read_text(),
        "cert": subprocess.check_output(["openssl", "pkey", "-pubout", "-in", keys[0]], text=True),
        "auth-type-code-enabled": True,
        "pkce-allowed": True,
        "pkce-required": True,
        "jwks-show": True,
        "access-token-duration": 3600,
        "allowed-scope": ["openid"],
        "email-claim": "mandatory",
    }
    client = {
        "client_id": "samewise",
        "confidential": True,
        "client_secret": SECRET,
        "token_endpoint_auth_method": ["client_secret_basic"],
        "authorization_type": ["code"],
        "redirect_uri": ["http://testserver/sign-in/oidc/back/"],
    }
    ann = {"username": "ann", "password": "ann's password"}
    steps = [
        ("POST", "auth/", {"username": "admin", "password": "password"}),
        ("POST", "mod/plugin/", {"module": "oidc", "name": "oidc", "parameters": openid}),
        ("POST", "client/", client),
        ("POST", "user/", ann | {"email": "ann@example.com", "scope": ["openid", "g_profile"]}),
        ("POST", "auth/", ann),
        ("PUT", "auth/grant/samewise/", {"scope": "openid"}),
    ]
    settings.OIDC_ISSUER = f"{api}/oidc/"
    settings.OIDC_RP_CLIENT_ID, settings.OIDC_RP_CLIENT_SECRET = "samewise", SECRET
    with running(["glewlwyd", "--config-file=conf"], port, tmp_path), browser:
        for method, route, body in steps:
            answer = browser.request(method, f"{api}/{route}", json=body)
            assert answer.ok, (route, answer.text)
        yield browser


@pytest.mark.django_db
def test_someone_invited_connects_a_real_provider_and_then_signs_in_by_it(
    at_provider, settings, caplog
):
    def signed_in(browser, start="/sign-in/oidc/"):
        asking = browser.get(start)["Location"] + "&g_continue"  # as its consent page adds
        back = at_provider.get(asking, allow_redirects=False).headers["Location"]
        assert "code=" in back
        browser.get(back)
        return browser.get("/").wsgi_request.user.username

    admin = create_user("admin", None, is_admin=True)
    ann = create_user("ann", None, "ann@example.com")
    assert not signed_in(Client())
    assert "no verified address" in caplog.text  # Glewlwyd does not say that it is

    invited = (browser := Client()).get(password_link(admin, ann), follow=True)
    assert signed_in(browser, re.search(r'href="(/sign-in/oidc/[^"]+)', invited.text)[1]) == "ann"
    assert signed_in(Client()) == "ann"

    settings.OIDC_RP_CLIENT_SECRET = "wrong"
    assert not signed_in(Client())
    assert "did not accept the client's id and secret" in caplog.text


def test_a_reset_goes_through_a_mail_server_that_needs_tls_and_a_password(tmp_path, keys):
    smtp, inbox = free_port(), f"127.0.0.1:{free_port()}"
    (tmp_path / "passwords").write_text(f"mailer:{SECRET}\n")
    mailpit = (
        f"mailpit --smtp 127.0.0.1:{smtp} --listen {inbox} --smtp-auth-file passwords "
        "--smtp-tls-key key.pem --smtp-tls-cert certificate.pem --smtp-require-starttls "
        "--smtp-disable-rdns --disable-version-check"
    )
    server = Server(
        tmp_path,
        SAMEWISE_SMTP_URL=f"smtp+tls://mailer:{SECRET}@127.0.0.1:{smtp}",
        SAMEWISE_MAIL_FROM="samewise@example.com",
        SSL_CERT_FILE=str(keys[1]),
    )
    server.environment["SAMEWISE_URL"] = server.url
    with running(mailpit.split(), smtp, tmp_path), server, requests.Session() as browser:

        def post(url, **form):
            url = browser.get(url).url
            return browser.post(
                url, form | {"csrfmiddlewaretoken": browser.cookies["samewise_csrf"]}
            )

        invitation = {"username": "bo", "email": "bo@example.com"}
        server.start().api().call("POST", "accounts/", json=invitation)
        post(f"{server.url}/password/forgot/", email="bo@example.com")
        mail = requests.get(f"http://{inbox}/api/v1/message/latest").json()
        addresses = [x["Address"] for x in (mail["From"], *mail["To"])]
        assert addresses == ["samewise@example.com", "bo@example.com"]
        link, password = re.search(rf"{server.url}\S+", mail["Text"])[0], "a long new password"
        assert "Sign in as bo" in post(link, new_password1=password, new_password2=password).text
