"""Sends every page and route that writes a stale submission, a good one, and that one again."""

import os
import re
import shutil
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urljoin

import pytest
from django.core.files.base import ContentFile
from django.db import connection, transaction
from django.test import Client, TestCase
from django.urls import get_resolver

from labeling.clusters.models import Edit
from labeling.pairs.models import Step
from mastering.blocking.services import carry_model
from mastering.entities.models import ClusterRun
from mastering.entities.queries.scores import trained_model
from mastering.jobs.models import Job
from mastering.projects.models import ApiToken
from mastering.projects.services.password_links import password_link
from mastering.projects.subjects import account_state
from mastering.sources.models import RelatedTable, Source
from mastering.upkeep.models import Recheck
from mastering.workflow.services.settings import keep_waiting
from tests.app.access_rules import OUTSIDE_PROJECTS, RULES
from tests.app.forms import form_in
from tests.app.people import pair_form, pair_of, run_jobs
from tests.app.test_access import all_paths
from tests.app.write_rules import HOOKS, MASTER, PASSWORD, Guard, file, pairs_file, writes

pytestmark = pytest.mark.slow

_NOT_SHARED = ("django_", "axes_", "pgmq", "projects_submission")
_VERSIONED = (Guard.VERSION, Guard.VERSION_FOR_A_JOB)
_OLD = "0"


@cache
def _digests_sql():
    tables = [x for x in connection.introspection.table_names() if not x.startswith(_NOT_SHARED)]
    each = "SELECT '{0}', sum(hashtext(t::text)) FROM {0} t"
    return " UNION ALL ".join(map(each.format, tables))


def everything():
    with connection.cursor() as cursor:
        cursor.execute(_digests_sql())
        return dict(cursor.fetchall())


@pytest.fixture
def at(manager, curator, with_clusters, settings, url):
    """A project in which every write has something to act on, and the names of those things."""
    settings.WEBHOOK_TARGETS, settings.SPARK_MASTERS = [HOOKS], [MASTER]
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]  # for speed
    manager.user.is_superuser = True
    manager.user.set_password(PASSWORD)
    manager.user.save()
    manager.browser.force_login(manager.user)
    groups = [each for each in manager.groups().items() if len(each[1]) > 1]
    (entity_id, (record, *_)), (other_id, _) = groups[:2]
    gifts = f"crm_id,amount\n{next(key for x, key in manager.entities() if x == 'crm')},5\n"
    manager.job("related-tables/", {"file": file(gifts), "name": "gifts"}, "multipart")
    manager.job("publications/")
    manager.link("name\nAcme Tool\n", "id,name\nA,Acme Tools\nB,Acme Toys\n")
    linked = manager.call("post", "links/answers/", {"values": {"name": ["Other"]}}).json()["id"]
    run_jobs()
    manager.call("post", f"entities/{other_id}/overrides/", {"attribute": "city", "value": "Rome"})
    manager.call("post", f"clusters/{entity_id}/approval/")
    manager.page("verify/label/", {**pair_form(curator.question()), "verdict": "unsure"})
    answered = manager.question()
    answer = manager.answer(answered, "unsure", verified=False)
    waiting = curator.question()
    curator.answer(waiting, "match")
    asked = manager.call("post", "questions/next/")
    pair = pair_of(asked.json())
    halted = manager.refresh("crm", "id,city\nC1,Oslo\n", expect="failed")
    blocking = manager.call("get", "blocking-model/").json()
    same_city = {"clauses": [{"terms": [{"kind": "equal", "attribute": "city"}]}]}
    settings_file = manager.download("settings.yaml")
    keep_waiting(manager.member, "Earlier", settings_file.encode())
    carry_model(manager.member, trained_model(ClusterRun.current(manager.project)), "Earlier")
    manager.call("put", "blocking-model/", same_city)
    manager.upload("spare", "city\nOslo\n")
    manager.job("estimates/")
    source = Source.objects.get(name="spare")

    def made(route, **body):
        return manager.call("post", route, body, "multipart").json()["id"]

    labels = {"file": pairs_file(pair, verdict="match")}
    imported = manager.call("post", "label-imports/", labels, "multipart")
    bad_value = {"attribute": None, "value": "Boston"}
    link = password_link(manager.user, curator.user)
    return SimpleNamespace(
        project_id=manager.project.pk,
        member_id=curator.member.pk,
        user_id=curator.user.pk,
        account_version=account_state(curator.user).version,
        token_id=ApiToken.objects.get(user=curator.user).pk,
        password_link=link,
        uidb64=link.split("/")[2],
        token="set-password",
        source_id=source.pk,
        gifts=gifts,
        answer_id=linked,
        table_id=RelatedTable.objects.get().pk,
        upload_id=made("uploads/", name="more", file=file("city\nOslo\n")),
        import_id=imported.json()["id"],
        import_version=imported["ETag"],
        audit_id=made("audits/", size=50),
        recheck_id=Recheck.objects.create(source=source, key="1", changes=[]).pk,
        refresh_job_id=halted["id"],
        edit_id=Edit.objects.get().pk,
        step=Step.objects.earliest("pk").key,
        number=1,
        entity_id=entity_id,
        other_id=other_id,
        record=record,
        pair=pair,
        pair_version=asked["ETag"],
        answered=answered,
        answered_version=answer["ETag"],
        waiting=waiting,
        waiting_version=next(
            x["version"] for x in manager.results("answers/unverified/") if pair_of(x) == waiting
        ),
        unverified={"verdict": "match", "verified": False},
        database=url,
        feed={"query": "SELECT 1", "url": url},
        other_schema=manager.call("get", "schema/").json() | {"value_rules": [bad_value]},
        blocking=blocking,
        settings=settings_file,
    )


class Sender:
    def __init__(self, manager, method, url, write):
        self.manager, self.method, self.url, self.write = manager, method, url, write
        project = re.match(r".*/projects/\d+/|/", url)[0]
        self.source = url if write.on is None else urljoin(project, write.on)

    def send(self, **changes):
        """Returns the answer, and the tables that it changed."""
        for each in self.write.body.values():
            if isinstance(each, ContentFile):
                each.seek(0)
        before = everything()
        with TestCase.captureOnCommitCallbacks(execute=True):
            response = self._send(**changes)
        assert response.status_code < 500
        return response, [
            table for table, digest in everything().items() if digest != before[table]
        ]


class Program(Sender):
    def look(self):
        tag = self.write.version or self.manager.api.get(self.source).get("ETag")
        assert tag or self.write.stale or self.write.guard not in _VERSIONED, (
            "nothing gives a version"
        )
        self.headers = {"If-Match": tag} if tag else {}

    def _send(self, is_stale=False, key="first"):
        body = self.write.body | (self.write.stale if is_stale else {})
        headers = self.headers | {"Idempotency-Key": key} | ({"If-Match": _OLD} if is_stale else {})
        format = "multipart" if body.keys() & {"file", "files"} else "json"
        url = self.url + self.write.query
        return getattr(self.manager.api, self.method)(url, body, format, headers=headers)

    def check_refusal(self, response):
        assert response.status_code == 409 or self.write.stale, response.text


class Browser(Sender):
    def look(self):
        self.client = Client(headers={"Referer": self.source})
        self.client.force_login(self.manager.user)
        self.form = {}
        if self.write.guard is not Guard.READS:
            page = self.client.get(self.source, follow=True)
            self.form = form_in(page, self.url, self.write.body)

    def _send(self, is_stale=False, key=""):
        form = self.form | self.write.body | ({"submission": key} if key else {})
        if is_stale:
            form |= {x: _OLD for x in form if x.startswith("version")} | self.write.stale
        return self.client.post(self.url, form)

    def check_refusal(self, response):
        page = self.client.get(self.source) if response.status_code == 302 else response
        assert "since you saw it" in page.text
        if page is response:
            redrawn = form_in(page, self.url, self.write.body)
            for name, typed in self.write.body.items():
                assert redrawn.get(name, [typed]) == [typed], f"{name} is not kept"


def check(sender):
    guard = sender.write.guard
    sender.look()
    if guard in _VERSIONED:
        refusal, changed = sender.send(is_stale=True, key="stale")
        assert not changed, f"with an old version it changed {changed}"
        sender.check_refusal(refusal)

    first, changed = sender.send()
    assert first.status_code < 400, first.text[:500]
    assert bool(changed) == (guard is not Guard.READS), f"it changed {changed or 'nothing'}"
    if guard is Guard.READS:
        return
    second, changed = sender.send()
    assert not changed, f"sent again, it changed {changed}"
    assert (second.status_code, second.get("Location"), second.content) == (
        first.status_code,
        first.get("Location"),
        first.content,
    ), "sent again, it gave another answer"

    if guard in (Guard.VERSION, Guard.ADDRESS):
        _, changed = sender.send(key="from another tab")
        assert not changed, f"from an older tab it changed {changed}"


@contextmanager
def undone(home, copy):
    """So that one costly project serves every write."""

    def restore(source, target):
        if not Path(target).exists():
            os.link(source, target)

    with transaction.atomic():
        yield
        transaction.set_rollback(True)
    shutil.copytree(copy, home, copy_function=restore, dirs_exist_ok=True)


def test_a_stale_and_a_repeated_submission_change_nothing(manager, at, home, tmp_path):
    rules, views = RULES | OUTSIDE_PROJECTS, dict(all_paths(get_resolver().url_patterns))
    found = {(method, path) for path in views for method in rules[path] if method != "get"}
    assert writes(at).keys() == found

    faults, copy = [], shutil.copytree(home, tmp_path / "copy")
    for (method, path), write in writes(at).items():
        if write.guard is Guard.SESSION:
            continue
        with undone(home, copy):
            for call in write.after:
                assert manager.call(*call).status_code < 300, call
            at.job_id = Job.objects.latest("pk").pk
            url = "/" + re.sub(r"<(\w+)>", lambda name: str(getattr(at, name[1])), path)
            try:
                check(
                    (Program if path.startswith("api/") else Browser)(manager, method, url, write)
                )
            except AssertionError as fault:
                faults.append(f"{method} {path}: {str(fault)[:200]}")
    assert not faults, "\n".join(faults)
