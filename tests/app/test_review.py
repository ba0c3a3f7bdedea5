import pytest

from labeling.pairs.models import Question, Why
from mastering.engine.clustering import review
from mastering.engine.core.decisions import PAIR_COLUMNS
from mastering.workflow.services import review as asking
from tests.app.remembering import remembered

pytestmark = pytest.mark.slow

STRANGERS = "name,city\nAnn Lee,Oslo\nBo Young,Oslo\nCy Marsh,Bern\nDi Okafor,Bern\n"
NONE_FOUND = "No duplicates were found."


@pytest.fixture(autouse=True)
def every_score_is_likely(monkeypatch):
    """So that these tests do not depend on what the model makes of the records."""
    monkeypatch.setattr(review, "LOWEST_REVIEW_SCORE", 0)


@pytest.fixture
@remembered
def with_strangers(manager):
    manager.upload("p", STRANGERS)
    by_city = {"clauses": [{"terms": [{"kind": "equal", "attribute": "city"}]}]}
    assert manager.call("put", "blocking-model/", by_city).status_code == 200
    manager.job("pair-runs/")
    manager.set_rules(matching={"threshold": 0.99})
    manager.job("cluster-runs/")


def to_review(person):
    names = ([row[column] for column in PAIR_COLUMNS] for row in person.export("review.csv"))
    return [(tuple(each[:2]), tuple(each[2:])) for each in names]


def between(pairs, entities):
    return [frozenset(map(entities.get, pair)) for pair in pairs]


def test_the_export_follows_labels_edits_and_their_undoing(manager, with_clusters):
    assert "review.csv" in manager.page("downloads/").text
    scores = [float(row["score"]) for row in manager.export("review.csv")]
    assert scores == sorted(scores, reverse=True)
    before, entities = to_review(manager), manager.entities()
    assert {*map(len, between(before, entities))} == {2}

    def without_those_like(pair):
        return [x for x in before if between([x], entities) != between([pair], entities)]

    kept, absorbed = map(entities.get, before[0])
    edit = manager.edit(absorbed, "merge", target=kept)
    assert to_review(manager) == without_those_like(before[0])
    manager.call("post", f"edits/{edit['id']}/undo/")
    assert to_review(manager) == before
    manager.answer(before[0], "distinct", verified=True)
    assert to_review(manager) == without_those_like(before[0])
    manager.answer(before[0], "unsure", verified=True)
    assert to_review(manager) == before[1:]


def test_the_likeliest_come_first_on_the_desk_and_then_the_learners(
    manager, curator, with_pairs, monkeypatch
):
    monkeypatch.setattr(asking, "MOST_ASKED", 3)
    manager.job("cluster-runs/")
    assert "Answer the likeliest" in manager.page("clusters/").text
    assert NONE_FOUND not in manager.page("clusters/").text
    listed, entities = to_review(manager), manager.entities()
    best = {}
    for clusters, pair in zip(between(listed, entities), listed, strict=True):
        best.setdefault(clusters, pair)
    for pair in [*best.values()][:3]:
        assert {*curator.question()} == {*pair}
        curator.answer(pair, "distinct")
    curator.question()
    assert Question.objects.get(leased_to=curator.user).why == Why.LEARNER

    manager.job("cluster-runs/")
    sent = Question.objects.filter(is_open=True, why=Why.SUSPECT)
    assert sent
    assert not {*between([x.pair for x in sent], entities)} & {*[*best][:3]}


@pytest.mark.parametrize("page", ["overview/", "clusters/"])
def test_a_file_with_no_duplicates_is_told_so(manager, with_strangers, page):
    waiting = to_review(manager)
    text = manager.page(page).text
    assert NONE_FOUND in text
    assert "2 pairs might match" in text
    assert "Answer the likeliest" in text
    for pair in waiting:
        manager.answer(pair, "distinct")
    assert "No pair is left to review." in manager.page(page).text
    manager.edit("E0000002", "merge", target="E0000001", replace=True)
    assert NONE_FOUND not in manager.page(page).text


def test_rules_alone_leave_nothing_to_review(manager, with_teams):
    assert manager.download("review.csv") == "left_source,left_id,right_source,right_id,score\n"
