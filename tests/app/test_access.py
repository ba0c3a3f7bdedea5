"""Walks every page and route of a project as each kind of visitor."""

import re
from uuid import uuid4

import pytest
from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.test import Client
from django.urls import get_resolver
from django.urls.resolvers import URLResolver

from labeling.clusters.models import Edit
from labeling.pairs.models import LabelImport
from mastering.blocking.models import Estimate
from mastering.linking.models import LinkAnswer
from mastering.projects.models import AuditEntry
from mastering.projects.services.projects import create_project
from mastering.sources.models import Source
from mastering.sources.services.uploads import add_upload
from mastering.upkeep.models import Recheck
from tests.app.access_rules import ADMIN, OUTSIDE_PROJECTS, PUBLIC, RULES
from tests.app.people import run_jobs

pytestmark = pytest.mark.slow


def all_paths(patterns, prefix=""):
    for each in patterns:
        path = prefix + re.sub(r"<\w+:", "<", str(each.pattern))
        if isinstance(each, URLResolver):
            yield from all_paths(each.url_patterns, path)
        else:
            yield path, each.callback


def related_table(source_id):
    source, empty = Source.objects.get(pk=source_id), {"sums": [], "latest": [], "notes": []}
    shape = {"column": "who", "columns": ["who"], "formats": {}, "row_count": 0, **empty}
    return source.related_tables.get_or_create(project=source.project, name="gifts", **shape)[0]


@pytest.fixture
def requests_to_try(manager, with_clusters):
    left, right = list(manager.entities())[:2]
    query = f"?left_source={left[0]}&left_id={left[1]}&right_source={right[0]}&right_id={right[1]}"
    ids = {
        "project_id": manager.project.pk,
        "member_id": manager.member.pk,
        "source_id": Source.objects.earliest("pk").pk,
        "job_id": manager.job("estimates/")["id"],
        "estimate_id": Estimate.objects.get().pk,
        "number": 1,
        "earlier": 1,
        "entity_id": manager.entities()[left],
        "file_name": "clusters.csv",
    }
    manager.call("post", f"clusters/{ids['entity_id']}/approval/")
    ids["refresh_job_id"] = manager.refresh(left[0], "", expect="failed")["id"]
    ids["recheck_id"] = Recheck.objects.create(source_id=ids["source_id"], key="1", changes=[]).pk
    manager.job("publications/")
    file = ContentFile(b"first_name\nAda\n", "new.csv")
    ids["match_job_id"] = manager.job("match-files/", {"file": file}, "multipart")["id"]
    query += f"&entity_id={ids['entity_id']}"
    ids["audit_id"] = manager.call("post", "audits/", {"size": 50}).json()["id"]
    ids["edit_id"] = Edit.objects.get().pk

    manager.link("name\nAda\n", "id,name\nA,Ada\n")

    def url(path):
        # New ones each time, because some requests remove them.
        if "<upload_id>" in path:
            ids["upload_id"] = add_upload(manager.member, ContentFile(b"name\nAda\n"), "more").pk
        if "<import_id>" in path:
            ids["import_id"] = LabelImport.objects.create(project=manager.project, entries=[]).pk
        if "<answer_id>" in path:
            curator = User.objects.filter(username="curator").first() or manager.user
            own = {"values": {"name": ["Ada"]}, "key": uuid4().hex, "user": curator}
            ids["answer_id"] = LinkAnswer.objects.create(project=manager.project, **own).pk
        if "<table_id>" in path:
            ids["table_id"] = related_table(ids["source_id"]).pk
        return "/" + re.sub(r"<(\w+)>", lambda name: str(ids[name[1]]), path) + query

    return lambda: (
        (method, url(path), role) for path, rule in RULES.items() for method, role in rule.items()
    )


def status(person, method, url):
    response = getattr(person.api if url.startswith("/api/") else person.browser, method)(url)
    response.getvalue()
    return response.status_code


def test_every_path_has_a_stated_rule():
    rules, views = RULES | OUTSIDE_PROJECTS, dict(all_paths(get_resolver().url_patterns))
    assert views.keys() == rules.keys()
    for path, view in views.items():
        if path.startswith("api/v1/"):
            assert {x.lower() for x in view.cls().allowed_methods} - {"options"} == {*rules[path]}


def test_outside_projects_a_stranger_and_a_member_get_what_the_rules_say(manager):
    for path, rule in OUTSIDE_PROJECTS.items():
        url = "/" + re.sub(r"<\w+>", "0", path)
        for method, who in rule.items():
            stranger = getattr(Client(), method)(url)
            must_sign_in = stranger.status_code == 401 or "?next=" in stranger.get("Location", "")
            assert must_sign_in == (who != PUBLIC), (method, url)
            assert (status(manager, method, url) == 403) == (who == ADMIN), (method, url)


def test_another_projects_ids_find_nothing_in_ones_own(requests_to_try, manager):
    """Even for a manager of both."""
    theirs, own = manager.project.pk, create_project(manager.user, "Own").project_id
    for method, url, _ in requests_to_try():
        moved = url.replace(f"/projects/{theirs}/", f"/projects/{own}/")
        if moved != url and re.search(r"\d", moved.partition(f"/{own}/")[2].partition("?")[0]):
            before = AuditEntry.objects.count()
            assert status(manager, method, moved) in {302, 400, 404}, (method, moved)
            assert AuditEntry.objects.count() == before, (method, moved)


def test_an_archived_project_takes_no_change_but_to_its_members(requests_to_try, manager):
    changes = [each[:2] for each in requests_to_try() if each[0] != "get"]
    run_jobs()
    assert manager.call("post", "archive/").json()["is_archived"]
    for method, url in changes:
        if not re.search(r"/(archive|members|copy|copies|v1/jobs)/|/projects/\d+/\?", url):
            assert status(manager, method, url) == 403, (method, url)
    assert manager.export("clusters.csv")


def test_each_role_may_do_what_the_rules_say_and_no_more(
    requests_to_try, curator, verifier, manager
):
    for person in (curator, verifier, manager):
        for method, url, role in requests_to_try():
            allowed = {200, 201, 202, 204, 286, 302, 400} if person.member.has(role) else {403}
            assert status(person, method, url) in allowed, (person.user, method, url)


def test_an_outsider_finds_nothing_and_a_stranger_must_sign_in(requests_to_try, outsider):
    for method, url, _ in requests_to_try():
        assert status(outsider, method, url) == 404, (method, url)
        response = getattr(Client(), method)(url)
        if url.startswith("/api/"):
            assert response.status_code == 401, (method, url)
        else:
            assert response["Location"].startswith("/sign-in/"), (method, url)


def test_a_form_without_its_csrf_token_changes_nothing(manager):
    browser = Client(enforce_csrf_checks=True)
    browser.force_login(manager.user)
    assert browser.post("/", {"name": "Forged"}).status_code == 403
    assert manager.api.get("/api/v1/projects/").json()["count"] == 1


def test_the_api_takes_tokens_and_not_a_browsers_cookie(manager):
    assert manager.browser.get("/api/v1/projects/").status_code == 401
    assert (
        Client().get("/api/v1/projects/", headers={"Authorization": "Token x"}).status_code == 401
    )


def test_pages_allow_only_their_own_scripts_and_styles(manager):
    policy = manager.page("overview/")["Content-Security-Policy"]
    assert "default-src 'self'" in policy
    assert "unsafe" not in policy


def test_htmx_is_told_of_an_ended_session_and_not_shown_the_sign_in_page(project):
    response = Client().post(
        f"/projects/{project.pk}/label/answer/", headers={"HX-Request": "true"}
    )
    assert response.status_code == 401
