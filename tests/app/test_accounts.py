import re
from datetime import timedelta

import pytest
from axes.models import AccessAttempt
from django.core.cache import cache
from django.core.management import call_command
from django.db.models import F
from django.test import Client

from mastering.projects.services.accounts import create_first_admin, create_user
from mastering.projects.services.tokens import issue_token

PASSWORD, OTHER = "a long enough phrase", "another long phrase"


def sign_in(username, password, **request):
    return Client(**request).post("/sign-in/", {"username": username, "password": password})


def can_sign_in(*arguments, **request):
    return sign_in(*arguments, **request).status_code == 302


def choose_password(link, password):
    browser = Client()
    form = browser.get(link, follow=True).request["PATH_INFO"]
    return browser.post(form, {"new_password1": password, "new_password2": password}, follow=True)


def change(admin, user, **body):
    return admin.api.patch(f"/api/v1/accounts/{user.pk}/", body, format="json")


def link_for(admin, user):
    return admin.api.post(f"/api/v1/accounts/{user.pk}/password-link/").json()["url"]


@pytest.fixture
def ann():
    cache.clear()  # of when she was last sent a mail
    return create_user("ann", PASSWORD, "ann@example.com")


def test_the_first_administrator_is_made_once_and_adds_accounts():
    admin = Client()
    admin.post("/sign-in/", {"username": "admin", "password": create_first_admin()})
    assert "too short" in admin.post("/accounts/", {"username": "new", "password": "abc"}).text
    admin.post("/accounts/", {"username": "new", "password": PASSWORD})
    assert can_sign_in("new", PASSWORD)
    assert create_first_admin() is None


def test_an_invitation_sets_a_password_once(admin):
    page = admin.browser.post("/accounts/", {"username": "new"}).text
    link = re.search(r'value="(http[^"]+)"', page)[1]
    assert "Sign in as new" in choose_password(link, PASSWORD).text
    assert "has been used" in choose_password(link, OTHER).text
    assert (can_sign_in("new", PASSWORD), can_sign_in("new", OTHER)) == (True, False)


def test_a_link_runs_out(admin, ann, settings):
    link = link_for(admin, ann)
    settings.PASSWORD_RESET_TIMEOUT = -1
    assert "has run out" in choose_password(link, OTHER).text


def test_a_new_link_cancels_the_earlier_ones_however_they_were_made(
    admin, ann, curator, settings, mailoutbox
):
    settings.SENDS_MAIL = True
    first, someone_elses = link_for(admin, ann), link_for(admin, curator.user)
    opened = Client()
    form = opened.get(first, follow=True).request["PATH_INFO"]
    Client().post("/password/forgot/", {"email": ann.email})
    assert "newer one" in opened.post(form, {"new_password1": OTHER, "new_password2": OTHER}).text
    mailed = re.search(r"/password/\S+", mailoutbox[0].body)[0]
    earlier, newest = link_for(admin, ann), link_for(admin, ann)
    for link in (mailed, earlier):
        assert "newer one" in choose_password(link, OTHER).text
    for link in (newest, someone_elses):
        assert "Your password is set" in choose_password(link, OTHER).text


def test_the_log_has_every_change_to_an_account_under_its_username(admin, ann, monkeypatch):
    def logged(username):
        found = admin.api.get(f"/api/v1/audit-log/?username={username}").json()["results"]
        return [(each["username"], each["action"]) for each in reversed(found)]

    monkeypatch.setattr("getpass.getpass", lambda prompt: OTHER)
    call_command("changepassword", "ann")
    call_command("axes_reset_username", "ann", "nobody")
    assert can_sign_in("ann", OTHER)
    token, _ = issue_token(ann, "Nightly", by=ann)
    assert f">{token.pk}</td>" in admin.browser.get("/tokens/").text
    change(admin, ann, email="new@example.com", is_active=False)
    assert logged("ANN") == [
        (None, "user created"),
        (None, "password set"),
        (None, "wrong passwords forgiven"),
        ("ann", "signed in"),
        ("ann", "token created"),
        ("admin", "token revoked"),
        ("admin", "user changed"),
    ]
    page = admin.browser.get("/accounts/log/?username=ann").text
    assert page.count(f"name: Nightly, token: {token.pk}") == 2
    assert "email: new@example.com" in page

    call_command("createsuperuser", username="root", email="", interactive=False)
    assert logged("root") == [(None, "user created")]


def test_a_reset_by_mail_goes_once_and_names_the_configured_address(ann, settings, mailoutbox):
    settings.SENDS_MAIL, settings.PUBLIC_URL = True, "https://samewise.example"
    for address in ("ANN@example.com", "ann@example.com", "nobody@example.com"):
        page = Client().post("/password/forgot/", {"email": address}, follow=True)
        assert "a link is on its way" in page.text
    (mail,) = mailoutbox
    choose_password(re.search(r"https://samewise.example(\S+)", mail.body)[1], OTHER)
    assert can_sign_in("ann", OTHER)


def test_someone_who_was_invited_and_set_no_password_gets_a_reset_too(settings, mailoutbox):
    settings.SENDS_MAIL, settings.PUBLIC_URL = True, "https://samewise.example"
    create_user("bo", None, "bo@example.com")
    Client().post("/password/forgot/", {"email": "bo@example.com"})
    assert [mail.to for mail in mailoutbox] == [["bo@example.com"]]


def test_a_new_password_needs_the_old_one_and_ends_other_sessions(curator):
    curator.user.set_password(PASSWORD)
    curator.user.save()
    curator.browser.force_login(curator.user)
    for old, status in (("wrong", 400), (PASSWORD, 204)):
        body = {"old_password": old, "new_password": OTHER}
        assert curator.api.post("/api/v1/password/", body).status_code == status
    assert can_sign_in("curator", OTHER)
    assert curator.browser.get("/").status_code == 302


def test_five_wrong_passwords_stop_that_address_for_a_while(ann):
    assert [sign_in("ann", "wrong").status_code for _ in range(5)] == [200] * 4 + [429]
    assert "Too many attempts" in sign_in("ann", PASSWORD).text
    assert "wrong" not in str(list(AccessAttempt.objects.values()))
    assert can_sign_in("ann", PASSWORD, REMOTE_ADDR="192.0.2.1")
    AccessAttempt.objects.update(attempt_time=F("attempt_time") - timedelta(minutes=16))
    assert can_sign_in("ann", PASSWORD)


def test_a_new_password_ends_the_wait(admin, ann):
    for _ in range(5):
        sign_in("ann", "wrong")
    choose_password(link_for(admin, ann), OTHER)
    assert can_sign_in("ann", OTHER)


def test_deactivation_ends_sessions_tokens_and_links_for_good(admin, manager, project):
    link = link_for(admin, manager.user)
    for is_active in (False, True):
        assert change(admin, manager.user, is_active=is_active).json()["is_active"] == is_active
        assert manager.call("get", "").status_code == 401
        assert manager.browser.get("/").status_code == 302
        assert "has run out" in choose_password(link, OTHER).text
    assert admin.api.get(f"/api/v1/projects/{project.pk}/").json()["role"] == "manager"


def test_an_administrator_cannot_lock_themselves_out_or_give_an_address_twice(admin, ann):
    for body in ({"is_active": False}, {"is_admin": False}, {"email": "ANN@example.com"}):
        assert change(admin, admin.user, **body).status_code == 400


def test_a_token_is_revoked_by_its_owner_or_an_administrator(admin, manager, curator):
    for revoker in (manager, admin):
        made = manager.api.post("/api/v1/tokens/", {"name": "Nightly"}).json()
        program = Client(headers={"Authorization": f"Token {made['token']}"})
        assert program.get("/api/v1/tokens/").json()["results"][0]["last_used_on"]
        assert made["token"] not in manager.browser.get("/tokens/").text
        assert curator.api.delete(f"/api/v1/tokens/{made['id']}/").status_code == 404
        revoker.browser.post(f"/tokens/{made['id']}/revoke/")
        assert program.get("/api/v1/tokens/").status_code == 401
