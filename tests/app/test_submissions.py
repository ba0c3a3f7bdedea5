"""What test_writes.py cannot show of repeats and versions: races, secrets, age and queued jobs."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from django.core import serializers
from django.db import connection
from django.test import Client
from django.utils import timezone

from mastering.jobs.models import Job
from mastering.projects.models import AuditEntry, Project, Submission
from mastering.projects.submissions import KEPT_FOR
from tests.app.forms import form_in
from tests.app.people import run_jobs

RED, GREEN = "E0000001", "E0000003"


def at_once(*works):
    start = Barrier(len(works))

    def run(work):
        start.wait()
        try:
            return work()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(works)) as pool:
        return [*pool.map(run, works)]


def keyed(person, route, body=None, key="1"):
    return person.api.post(f"/api/v1/{route}", body, "json", headers={"Idempotency-Key": key})


def form_for(person, page, target=None):
    """Returns a function that sends the form as it is drawn now."""
    shown = person.page(page)
    path = f"/projects/{person.project.pk}/{target or page}"
    form = form_in(shown, path)

    def send(**typed):
        browser = Client(headers={"Referer": shown.request["PATH_INFO"]})
        browser.cookies.update(person.browser.cookies)
        return browser.post(path, form | typed, follow=True)

    return send


def test_of_two_at_the_same_moment_one_is_done(manager):
    answers = at_once(*[lambda: keyed(manager, "projects/", {"name": "Twice"})] * 4)
    assert {(each.status_code, each.json()["id"]) for each in answers} == {
        (201, Project.objects.get(name="Twice").pk)
    }

    saves = AuditEntry.objects.filter(action="team settings changed")
    send = form_for(manager, "dashboard/team/")
    assert all("Saved." in x.text for x in at_once(*[lambda: send(guidelines="Same")] * 4))
    assert saves.count() == 1

    send = form_for(manager, "dashboard/team/")
    pages = at_once(*(lambda text=text: send(guidelines=text) for text in "abcd"))
    assert sum("since you saw it: the guidelines" in each.text for each in pages) == 3
    assert saves.count() == 2


def test_a_key_is_for_one_persons_one_request_that_was_done(manager, curator):
    assert keyed(manager, "projects/", {"name": ""}).status_code == 400
    first = keyed(manager, "projects/", {"name": "A"})
    assert (first.status_code, first.get("Idempotent-Replayed")) == (201, None)
    assert keyed(manager, "projects/", {"name": "A"})["Idempotent-Replayed"] == "true"
    assert keyed(manager, "projects/", {"name": "B"}).status_code == 409
    assert keyed(manager, "tokens/", {"name": "A"}).status_code == 409
    assert keyed(curator, "projects/", {"name": "A"}).json()["id"] != first.json()["id"]

    manager.user.is_active = False
    manager.user.save()
    assert keyed(manager, "projects/", {"name": "A"}).status_code == 401


def test_what_is_kept_holds_no_secret_and_goes_with_age(admin):
    password = "a long enough phrase"
    secret = keyed(admin, "tokens/", {"name": "Nightly"}).json()["token"]
    keyed(admin, "accounts/", {"username": "new", "password": password}, key="2")
    kept = serializers.serialize("json", Submission.objects.all())
    assert not any(text in kept for text in (secret, password, "Nightly"))

    assert Submission.objects.update(created_at=timezone.now() - KEPT_FOR) == 2
    keyed(admin, "tokens/", {"name": "Later"}, key="3")
    assert Submission.objects.count() == 1


def test_an_erasure_takes_the_answers_that_were_kept(manager, with_teams):
    project = f"projects/{manager.project.pk}/"
    override = (f"{project}entities/{GREEN}/overrides/", {"attribute": "name", "value": "Cyrus"})
    assert "Cyrus" in keyed(manager, *override).text
    manager.job("erasures/", {"entity_id": GREEN})
    assert [each.outcome for each in Submission.objects.all()] == [""]
    repeat = keyed(manager, *override)
    assert (repeat.status_code, "Cyrus" in repeat.text) == (409, False)


def test_publish_takes_only_the_run_that_it_names_and_only_once(manager, verifier, with_teams):
    publish = form_for(manager, "publish/", "publish/now/")
    manager.set_rules(matching={"method": "rules", "rules": ["master"]})
    verifier.call("post", "cluster-runs/")
    publish()  # while the new run waits in the queue
    run_jobs()
    assert "since you saw it: the run" in Job.objects.latest("pk").error
    assert "since you saw it: the run" in publish(submission="another").text
    assert manager.results("publications/") == []

    first = manager.job("publications/")["result"]
    assert manager.job("publications/")["result"] == first
    assert len(manager.results("publications/")) == 1
    assert len(manager.export("published/changes.csv")) == 6


def test_replace_them_replaces_only_what_it_listed(manager, verifier, with_teams):
    def replacing(asked):
        form = form_in(asked, asked.request["PATH_INFO"]) | {"replace": asked.context["version"]}
        return lambda: verifier.page(f"clusters/{RED}/edit/", form)

    manager.answer((("p", "1"), ("p", "3")), "match", verified=True)
    split = form_for(verifier, f"clusters/{RED}/", f"clusters/{RED}/edit/")
    replace = replacing(split(action="split", record='["p", "3"]'))
    manager.answer((("p", "2"), ("p", "3")), "match", verified=True)
    asked = replace()
    assert (asked.status_code, len(asked.context["states"])) == (409, 2)

    manager.edit(GREEN, "merge", target=RED)
    refused = replacing(asked)()
    assert f"the records of {RED} (last by manager)" in refused.text
    assert refused.context["cluster"].size == 4


def test_the_api_describes_its_headers():
    paths = Client().get("/api/openapi.json").json()["paths"]
    schema = paths["/api/v1/projects/{project_id}/schema/"]
    assert {"Idempotency-Key", "If-Match"} < {each["name"] for each in schema["put"]["parameters"]}
    assert "ETag" in schema["get"]["responses"]["200"]["headers"]
