"""Requests that meet an erasure. None may fail, and none may leave the record's id behind."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from labeling.clusters import api as clusters_api
from labeling.pairs.models import Answer, Label, Question
from labeling.pairs.services.queue import offer_questions
from mastering.engine.core.decisions import RefPair
from mastering.engine.core.records import RecordRef
from mastering.entities import api as entities_api
from mastering.entities.models import Override
from mastering.upkeep import erasing
from tests.app.people import pair_form, record_json, run_jobs

ERASED, B, C = (("people", str(number)) for number in range(1, 4))
ERASURE = record_json(ERASED)
pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("with_four_records")]


def elsewhere(work):
    """On another connection, which sees only what is committed."""

    def run():
        try:
            with connection.cursor() as cursor:
                cursor.execute("SET lock_timeout = '5s'")  # or waiting for the job would hang
            return work()
        finally:
            connection.close()

    with ThreadPoolExecutor(1) as pool:
        return pool.submit(run).result()


def test_decisions_on_a_record_are_refused_while_it_is_being_erased(
    manager, verifier, curator, monkeypatch
):
    for other in (B, C):
        verifier.answer((ERASED, other), "match", verified=True)
    manager.job("cluster-runs/")
    entity, rework, replies = manager.entities()[ERASED], erasing.rework, []
    pairs = [{"left": ERASURE, "right": record_json(B), "verdict": "match"}]

    def requests():
        assert curator.answer((B, C), "match").status_code == 201
        return [
            curator.answer((ERASED, B), "match"),
            curator.about("questions/skip/", (ERASED, B)),
            verifier.about("answers/return/", (ERASED, B)),
            verifier.call("post", "labels/bulk/", {"labels": pairs}),
            manager.call("post", "assignments/", {"username": "curator", "pairs": pairs}),
            manager.call("post", "audits/"),
            verifier.call(
                "post", f"entities/{entity}/overrides/", {"attribute": "city", "value": "Rome"}
            ),
        ]

    def rework_after_the_requests(*arguments, **options):
        replies.extend(elsewhere(requests))
        return rework(*arguments, **options)

    monkeypatch.setattr(erasing, "rework", rework_after_the_requests)
    manager.job("erasures/", ERASURE)
    assert verifier.page("verify/").status_code == curator.page("label/").status_code == 200
    assert [(x.status_code, "being erased" in x.text) for x in replies] == [(400, True)] * 7
    for model in (Answer, Label, Question):
        assert not model.objects.filter(left_id=ERASED[1]).exists()
    assert not Override.objects.exists()


def test_a_question_that_the_learner_ranked_too_late_is_never_asked(manager, curator):
    manager.job("erasures/", ERASURE)
    late = RefPair.of(RecordRef(*ERASED), RecordRef(*B))
    offer_questions(manager.project, {late: None}, replace=True)
    form = {**pair_form((B, C)), "verdict": "match"}
    url = f"/projects/{manager.project.pk}/label/answer/"
    assert (
        curator.browser.post(url, form, follow=True, headers={"HX-Request": "true"}).status_code
        == 200
    )
    assert ERASED not in curator.question()


def erase_once_the_run_is_found(manager, monkeypatch, module):
    find = module.run_or_404
    manager.job("cluster-runs/")
    manager.call("post", "erasures/", ERASURE)

    def find_then_erase(project):
        run = find(project)
        elsewhere(run_jobs)
        return run

    monkeypatch.setattr(module, "run_or_404", find_then_erase)


def test_a_post_whose_run_vanishes_is_told_to_try_again(manager, monkeypatch):
    erase_once_the_run_is_found(manager, monkeypatch, entities_api)
    refused = manager.call("post", "golden-preview/", {})
    assert (refused.status_code, "Try again" in refused.json()["detail"]) == (409, True)
    assert manager.call("post", "golden-preview/", {}).status_code == 200


def test_a_read_whose_run_vanishes_gets_the_new_one(manager, monkeypatch):
    erase_once_the_run_is_found(manager, monkeypatch, clusters_api)
    assert sum(each["size"] for each in manager.results("clusters/")) == 3


def test_a_page_that_meets_a_record_just_erased_names_it(manager, monkeypatch):
    """The erasure has committed, and has not yet removed the files of the run before."""
    manager.job("cluster-runs/")
    monkeypatch.setattr("mastering.sources.queries.records.known_records", lambda *_: {})
    refused = manager.page("clusters/E0000001/")
    assert (refused.status_code, "There is no record" in refused.text) == (400, True)


def test_an_answer_on_a_record_that_a_refresh_removed_can_still_be_verified(manager, curator):
    curator.answer((("people", "4"), B), "distinct")
    halted = manager.refresh("people", "name,city\nAnn Lee,Oslo\nAnn Lea,Oslo\n", expect="failed")
    manager.job(f"refreshes/{halted['id']}/confirm/")
    assert "Bo Lee" in manager.page("verify/").text
