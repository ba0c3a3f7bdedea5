"""Walks every page and route of a project as each kind of visitor."""

import re

import pytest
from django.core.files.base import ContentFile
from django.test import Client
from django.urls import get_resolver
from django.urls.resolvers import URLResolver

from labeling.clusters.models import Edit
from labeling.pairs.models import LabelImport
from labeling.upkeep.models import Recheck
from mastering.blocking.models import Estimate
from mastering.projects.models import AuditEntry, Role
from mastering.projects.services.projects import create_project
from mastering.sources.models import Source
from mastering.sources.services.uploads import add_upload
from tests.app.people import run_jobs

ANYONE, VERIFIER, MANAGER = Role.CURATOR, Role.VERIFIER, Role.MANAGER

PAGES = {
    "": {"get": ANYONE},
    "overview/": {"get": ANYONE},
    "downloads/": {"get": ANYONE, "post": MANAGER},
    "downloads/<file_name>": {"get": ANYONE},
    "dashboard/": {"get": MANAGER},
    "dashboard/team/": {"get": MANAGER, "post": MANAGER},
    "dashboard/audits/": {"get": MANAGER, "post": MANAGER},
    "settings/": {"get": MANAGER, "post": MANAGER},
    "jobs/<job_id>/": {"get": ANYONE},
    "jobs/<job_id>/cancel/": {"post": MANAGER},
    "members/": {"get": MANAGER, "post": MANAGER},
    "log/": {"get": MANAGER},
    "archive/": {"get": MANAGER, "post": MANAGER},
    "members/<member_id>/remove/": {"post": MANAGER},
    "sources/": {"get": MANAGER, "post": MANAGER},
    "sources/settings/": {"post": MANAGER},
    "sources/uploads/<upload_id>/": {"get": MANAGER, "post": MANAGER},
    "sources/uploads/<upload_id>/discard/": {"post": MANAGER},
    "sources/<source_id>/set-aside.csv": {"get": MANAGER},
    "sources/<source_id>/remove/": {"get": MANAGER, "post": MANAGER},
    "attributes/": {"get": MANAGER, "post": MANAGER},
    "cleaning/": {"get": MANAGER},
    "cleaning/bad-values/": {"get": MANAGER},
    "cleaning/lookups/": {"get": MANAGER, "post": MANAGER},
    "cleaning/rules/": {"post": MANAGER},
    "cleaning/run/": {"post": MANAGER},
    "blocking/": {"get": MANAGER, "post": MANAGER},
    "blocking/suggest/": {"post": MANAGER},
    "blocking/mark-as-bad/": {"post": MANAGER},
    "blocking/estimates/": {"get": MANAGER},
    "blocking/estimates/<estimate_id>/": {"get": MANAGER},
    "blocking/versions/": {"get": MANAGER},
    "blocking/versions/<number>/restore/": {"post": MANAGER},
    "label/": {"get": ANYONE},
    "label/answer/": {"post": ANYONE},
    "verify/": {"get": VERIFIER},
    "verify/pair/": {"get": VERIFIER},
    "label/opinion/": {"get": ANYONE},
    "verify/label/": {"post": VERIFIER},
    "verify/ticked/": {"post": VERIFIER},
    "verify/contradictions/": {"get": VERIFIER},
    "verify/pairs/": {"get": VERIFIER},
    "verify/pairs/assign/": {"post": MANAGER},
    "verify/import/": {"get": VERIFIER, "post": VERIFIER},
    "verify/import/<import_id>/": {"get": VERIFIER, "post": VERIFIER},
    "cluster-runs/": {"post": VERIFIER},
    "clusters/": {"get": VERIFIER},
    "clusters/<entity_id>/": {"get": VERIFIER},
    "clusters/<entity_id>/approve/": {"post": VERIFIER},
    "clusters/<entity_id>/withdraw/": {"post": VERIFIER},
    "clusters/<entity_id>/edit/": {"post": VERIFIER},
    "clustering/approve/": {"post": VERIFIER},
    "clustering/edits/<edit_id>/undo/": {"post": VERIFIER},
    "clustering/why/": {"get": VERIFIER},
    "clustering/threshold/": {"get": VERIFIER},
    "clustering/runs/": {"get": VERIFIER},
    "clustering/model/": {"get": VERIFIER},
    "clustering/comparisons/": {"get": MANAGER, "post": MANAGER},
    "clustering/rules/": {"get": MANAGER, "post": MANAGER},
    "clustering/rules/preview/": {"post": MANAGER},
    "clustering/graded/": {"get": MANAGER, "post": MANAGER},
    "clustering/graded/check/": {"post": MANAGER},
    "clustering/graded/try/": {"post": MANAGER},
    "clustering/graded/pairs/": {"get": VERIFIER},
    "clustering/groups/": {"get": VERIFIER},
    "merge-list/": {"get": VERIFIER},
    "merge-list/suppressed/": {"get": VERIFIER},
    "merge-list/patterns/": {"get": VERIFIER},
    "merge-list/settings/": {"get": MANAGER, "post": MANAGER},
    "merge-list/exact-passes/": {"post": MANAGER},
    "merge-list/files/": {"get": VERIFIER},
    "merge-list/relationships/": {"post": MANAGER},
    "merge-list/past-merges/": {"post": VERIFIER},
    "golden/": {"get": MANAGER, "post": MANAGER},
    "golden/overrides/": {"get": VERIFIER},
    "golden/overrides/<entity_id>/": {"post": VERIFIER},
    "look-up/": {"get": VERIFIER, "post": VERIFIER},
    "look-up/files/": {"post": VERIFIER},
    "look-up/files/<match_job_id>.csv": {"get": VERIFIER},
    "upkeep/": {"get": MANAGER, "post": MANAGER},
    "upkeep/refreshes/<refresh_job_id>/confirm/": {"post": MANAGER},
    "upkeep/sources/<source_id>/": {"get": MANAGER, "post": MANAGER},
    "upkeep/sources/<source_id>/fetch/": {"post": MANAGER},
    "upkeep/webhook/": {"get": MANAGER, "post": MANAGER},
    "upkeep/erasure/": {"get": MANAGER, "post": MANAGER},
    "verify/changed/": {"get": VERIFIER},
    "verify/changed/<recheck_id>/": {"post": VERIFIER},
    "publish/": {"get": MANAGER},
    "publish/now/": {"post": MANAGER},
    "publish/adopt/": {"post": MANAGER},
    "publish/<number>/roll-back/": {"post": MANAGER},
}
ROUTES = {
    "": {"get": ANYONE, "delete": MANAGER},
    "archive/": {"post": MANAGER, "delete": MANAGER},
    "audit-log/": {"get": MANAGER},
    "members/<member_id>/": {"delete": MANAGER},
    "jobs/": {"get": ANYONE},
    "stages/": {"get": ANYONE},
    "exports/": {"get": ANYONE},
    "prepared-values/": {"get": MANAGER},
    "opinion/": {"get": ANYONE},
    "rules/preview/": {"post": MANAGER},
    "golden-preview/": {"post": MANAGER},
    "overrides/": {"get": VERIFIER},
    "exports/<file_name>": {"get": ANYONE},
    "table-exports/": {"post": MANAGER},
    "settings-imports/": {"post": MANAGER},
    "members/": {"get": ANYONE, "post": MANAGER},
    "sources/": {"get": ANYONE, "post": MANAGER},
    "sources/<source_id>/": {"delete": MANAGER},
    "sources/<source_id>/set-aside.csv": {"get": MANAGER},
    "uploads/": {"get": MANAGER, "post": MANAGER},
    "uploads/<upload_id>/": {"get": MANAGER, "delete": MANAGER},
    "queries/": {"post": MANAGER},
    "schema/": {"get": ANYONE, "put": MANAGER},
    "cleanings/": {"post": MANAGER},
    "bad-values/": {"get": MANAGER},
    "blocking-model/": {"get": ANYONE, "put": MANAGER},
    "blocking-model/suggest/": {"post": MANAGER},
    "blocking-model/versions/": {"get": ANYONE},
    "estimates/": {"get": MANAGER, "post": MANAGER},
    "pair-runs/": {"post": MANAGER},
    "questions/next/": {"post": ANYONE},
    "labels/": {"post": ANYONE},
    "questions/skip/": {"post": ANYONE},
    "labels/history/": {"get": VERIFIER},
    "labels/contradictions/": {"get": VERIFIER},
    "label-imports/": {"post": VERIFIER},
    "label-imports/<import_id>/": {"post": VERIFIER},
    "answers/unverified/": {"get": VERIFIER},
    "answers/undo/": {"post": ANYONE},
    "answers/return/": {"post": VERIFIER},
    "pairs/": {"get": VERIFIER},
    "assignments/": {"post": MANAGER},
    "team/": {"get": MANAGER, "put": MANAGER},
    "audits/": {"get": MANAGER, "post": MANAGER},
    "cluster-runs/": {"get": VERIFIER, "post": VERIFIER},
    "cluster-runs/<number>/changes/<earlier>/": {"get": VERIFIER},
    "model/": {"get": VERIFIER},
    "rules/": {"get": ANYONE, "put": MANAGER},
    "graded-rules/": {"get": ANYONE, "put": MANAGER},
    "graded-rules/patterns/": {"get": VERIFIER},
    "graded-rules/pairs/": {"get": VERIFIER},
    "graded-rules/score/": {"get": ANYONE},
    "grades/": {"get": VERIFIER},
    "groups/": {"get": VERIFIER},
    "merge-list/": {"get": VERIFIER},
    "merge-list/suppressed/": {"get": VERIFIER},
    "merge-list/patterns/": {"get": VERIFIER},
    "exact-passes/": {"post": MANAGER},
    "relationships/": {"get": ANYONE, "post": MANAGER, "delete": MANAGER},
    "past-merges/": {"post": VERIFIER},
    "entities/<entity_id>/": {"get": ANYONE},
    "entities/<entity_id>/overrides/": {"post": VERIFIER},
    "publications/": {"get": ANYONE, "post": MANAGER},
    "publications/<number>/rollback/": {"post": MANAGER},
    "clusters/<entity_id>/split/": {"post": VERIFIER},
    "clusters/<entity_id>/move/": {"post": VERIFIER},
    "clusters/<entity_id>/merge/": {"post": VERIFIER},
    "refreshes/": {"get": MANAGER, "post": MANAGER},
    "refreshes/<refresh_job_id>/confirm/": {"post": MANAGER},
    "sources/<source_id>/feed/": {"get": MANAGER, "put": MANAGER},
    "rechecks/": {"get": VERIFIER},
    "rechecks/<recheck_id>/": {"delete": VERIFIER},
    "match/": {"post": ANYONE},
    "match-files/": {"post": VERIFIER},
    "match-files/<match_job_id>.csv": {"get": VERIFIER},
    "lookup/": {"get": ANYONE},
    "erasures/": {"post": MANAGER},
    "webhook/": {"get": MANAGER, "put": MANAGER},
    "approvals/": {"post": VERIFIER},
    "edits/": {"get": VERIFIER},
    "edits/<edit_id>/undo/": {"post": VERIFIER},
    "why/": {"get": VERIFIER},
    "threshold-preview/": {"get": VERIFIER},
    "clusters/": {"get": VERIFIER},
    "clusters/<entity_id>/": {"get": VERIFIER},
    "clusters/<entity_id>/approval/": {"post": VERIFIER, "delete": VERIFIER},
}
RULES = {
    **{f"projects/<project_id>/{path}": rule for path, rule in PAGES.items()},
    **{f"api/v1/projects/<project_id>/{path}": rule for path, rule in ROUTES.items()},
    "api/v1/jobs/<job_id>/": {"get": ANYONE},
    "api/v1/jobs/<job_id>/cancel/": {"post": MANAGER},
}
PUBLIC, SIGNED_IN, ADMIN = "public", "signed in", "administrator"
OUTSIDE_PROJECTS = {
    "healthz": {"get": PUBLIC},
    "metrics": {"get": PUBLIC},
    "api/docs/": {"get": PUBLIC},
    "api/openapi.json": {"get": PUBLIC},
    "sign-in/": {"get": PUBLIC, "post": PUBLIC},
    "sign-in/oidc/": {"get": PUBLIC},
    "sign-in/oidc/back/": {"get": PUBLIC},
    "password/forgot/": {"get": PUBLIC, "post": PUBLIC},
    "password/<uidb64>/<token>/": {"get": PUBLIC, "post": PUBLIC},
    "": {"get": SIGNED_IN, "post": SIGNED_IN},
    "password/": {"get": SIGNED_IN, "post": SIGNED_IN},
    "tokens/": {"get": SIGNED_IN, "post": SIGNED_IN},
    "tokens/<token_id>/revoke/": {"post": SIGNED_IN},
    "accounts/": {"get": ADMIN, "post": ADMIN},
    "accounts/<user_id>/": {"get": ADMIN, "post": ADMIN},
    "accounts/log/": {"get": ADMIN},
    "api/v1/projects/": {"get": SIGNED_IN, "post": SIGNED_IN},
    "api/v1/password/": {"post": SIGNED_IN},
    "api/v1/tokens/": {"get": SIGNED_IN, "post": SIGNED_IN},
    "api/v1/tokens/<token_id>/": {"delete": SIGNED_IN},
    "api/v1/accounts/": {"get": ADMIN, "post": ADMIN},
    "api/v1/accounts/<user_id>/": {"patch": ADMIN},
    "api/v1/accounts/<user_id>/password-link/": {"post": ADMIN},
    "api/v1/audit-log/": {"get": ADMIN},
    "sign-out/": {"post": SIGNED_IN},
}


def all_paths(patterns, prefix=""):
    for each in patterns:
        path = prefix + re.sub(r"<\w+:", "<", str(each.pattern))
        if isinstance(each, URLResolver):
            yield from all_paths(each.url_patterns, path)
        else:
            yield path, each.callback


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
    ids["edit_id"] = Edit.objects.get().pk

    def url(path):
        # New ones each time, because some requests remove them.
        if "<upload_id>" in path:
            ids["upload_id"] = add_upload(manager.member, ContentFile(b"name\nAda\n"), "more").pk
        if "<import_id>" in path:
            ids["import_id"] = LabelImport.objects.create(project=manager.project, entries=[]).pk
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


@pytest.mark.slow
def test_an_archived_project_takes_no_change_but_to_its_members(requests_to_try, manager):
    changes = [each[:2] for each in requests_to_try() if each[0] != "get"]
    run_jobs()
    assert manager.call("post", "archive/").json()["is_archived"]
    for method, url in changes:
        if not re.search(r"/(archive|members|v1/jobs)/|/projects/\d+/\?", url):
            assert status(manager, method, url) == 403, (method, url)
    assert manager.export("clusters.csv")


def test_each_role_may_do_what_the_rules_say_and_no_more(
    requests_to_try, curator, verifier, manager
):
    for person in (curator, verifier, manager):
        for method, url, role in requests_to_try():
            allowed = {200, 201, 202, 204, 302, 400} if person.member.has(role) else {403}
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
