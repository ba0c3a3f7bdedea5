"""On many records, what takes all of them is a job's work and never a request's."""

from concurrent.futures import ThreadPoolExecutor
from threading import Semaphore

import pytest
from django.db import connection

from mastering.jobs.models import Job, Kind
from mastering.jobs.services import cancel_job
from mastering.sources import derived
from mastering.sources.queries import sizes
from tests.app.people import run_jobs

pytestmark = pytest.mark.usefixtures("with_teams")


@pytest.fixture
def as_if_many(monkeypatch):
    monkeypatch.setattr(sizes, "MOST_RECORDS_IN_A_PAGE", 0)


def downloads(person):
    """Publishes, and gives every table that can be downloaded, less who decided."""
    person.job("publications/")
    files = (each["files"][0] for each in person.results("exports/") if not each["why_missing"])
    tables = [x for x in files if x.endswith(".csv") and x not in ("labels.csv", "evidence.csv")]
    evidence = [[*row.values()][:10] for row in person.export("evidence.csv")]
    return {name: person.export(name) for name in tables} | {"evidence.csv": evidence}


def derivations():
    return Job.objects.filter(kind=Kind.DERIVATION)


def test_a_download_waits_for_a_job_whose_file_serves_until_the_results_change(
    manager, with_a_worker, request
):
    expected = downloads(manager)
    assert not derivations().exists()
    request.getfixturevalue("as_if_many")
    assert downloads(manager) == expected
    made = derivations().count()
    assert manager.export("golden.csv") == expected["golden.csv"]
    assert derivations().count() == made > 5
    assert b"<h1" in b"".join(manager.call("get", "exports/report.html").streaming_content)

    manager.edit("E0000001", "split", [("p", "3")])
    assert len(manager.export("golden.csv")) == len(expected["golden.csv"]) + 1


def test_a_request_inside_a_transaction_can_wait_too(
    manager, as_if_many, with_a_worker, monkeypatch
):
    seen = []

    def work():
        with ThreadPoolExecutor(1) as worker:
            worker.submit(
                lambda: (seen.append(derivations().count()), run_jobs(), connection.close())
            )
        assert seen == [1]

    monkeypatch.setattr(derived, "_pause", work)
    url, keyed = f"/api/v1/projects/{manager.project.pk}/rules/preview/", {"Idempotency-Key": "1"}
    answer = manager.api.post(url, {"rules": ["team"]}, format="json", headers=keyed)
    assert answer.json()["rules"][0]["sets"] == 3


def test_a_request_says_so_if_its_job_is_cancelled(manager, as_if_many, monkeypatch):
    monkeypatch.setattr(derived, "_pause", lambda: cancel_job(manager.member, derivations().get()))
    assert "was cancelled" in manager.call("get", "merge-list/").json()["detail"]


def test_requests_that_wait_cannot_take_all_the_servers_threads(manager, as_if_many, monkeypatch):
    monkeypatch.setattr(derived, "_waiting", Semaphore(0))
    refusal = manager.call("get", "merge-list/").json()["detail"]
    assert f"once job {derivations().get().pk} ends" in refusal


@pytest.mark.parametrize("page", ["results/", "publish/", "golden/warnings/", "clustering/runs/"])
def test_a_page_offers_the_job_and_starts_none_by_itself(manager, as_if_many, page):
    manager.job("publications/")
    manager.edit("E0000001", "split", [("p", "3")])
    manager.job("cluster-runs/")
    assert 'name="work_out"' in manager.page(page).text
    assert not derivations().exists()
    for _ in range(2):
        assert "<progress" in manager.take_offer(page).text
    run_jobs()
    assert 'name="work_out"' not in manager.page(page).text
    assert derivations().get().state == "succeeded"
