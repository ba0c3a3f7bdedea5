"""On large data, pages and the learner read few of a run's pairs."""

from random import Random

import pytest

from labeling.pairs.models import Question
from labeling.training.jobs import Ranker
from mastering.blocking.excerpts import Pool
from mastering.blocking.models import PairRun
from mastering.blocking.store import load_candidates
from mastering.engine.core.decisions import RefPair
from mastering.engine.evaluation.customers import generate_customers
from mastering.engine.learning.explanations import explain
from mastering.engine.learning.model import Model
from mastering.entities.queries.scores import explanation_in
from tests.app.test_refresh import as_csv

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def customers():
    return generate_customers(300, seed=4)


def pair_run(manager, customers, **options):
    for name, table in customers.sources.items():
        manager.upload(name, as_csv(table.to_pylist()), id_column="id", **options)
    for route in ("blocking-model/suggest/", "pair-runs/"):
        manager.job(route)
    return PairRun.current(manager.project)


@pytest.mark.parametrize("duplicate_free", [False, True])
def test_an_explanation_is_the_one_that_all_the_pairs_give(
    manager, customers, as_if_large, duplicate_free
):
    run = pair_run(manager, customers, duplicate_free=duplicate_free)
    whole, random = load_candidates(run), Random(0)
    records, doubtful = whole.records, abs(whole.unsupervised_scores - 0.5).argsort()[:8]
    cities = records.values["city"].to_pylist()
    # Townsfolk are seldom paired, and their score depends on how rare their town is.
    townsfolk = [(row, cities.index(cities[row])) for row in random.sample(range(400, 500), 8)]
    in_blocking = set()
    for ends in [
        *zip(whole.pairs.left[doubtful], whole.pairs.right[doubtful], strict=True),
        *townsfolk,
    ]:
        if ends[0] != ends[1]:
            pair = RefPair.of(*map(records.ref, ends))
            found, expected = explanation_in(run, pair), explain(whole, Model(), pair)
            assert [x.phrase for x in found.contributions] == [
                x.phrase for x in expected.contributions
            ]
            assert found.log_odds == pytest.approx(expected.log_odds)
            in_blocking.add(found.in_blocking)
    assert in_blocking == {True, False}


def test_the_learner_holds_a_sample_and_the_records_that_were_answered(
    manager, customers, as_if_large
):
    run = pair_run(manager, customers)
    pool, whole = Pool(run), load_candidates(run)
    drawn = pool.holding([])
    everyone = [*map(whole.records.ref, range(len(whole.records)))]
    outside = [
        x for x, row in zip(everyone, drawn.records.rows_of(everyone), strict=True) if row < 0
    ]

    assert 0 < len(drawn.pairs) < len(whole.pairs) * 0.75
    assert pool.holding([drawn.records.ref(0)]) is drawn
    assert (pool.holding(outside[:2]).records.rows_of(outside[:2]) >= 0).all()

    asked = manager.question()
    manager.answer(asked, "match")
    manager.answer(outside[:2], "distinct")
    Question.objects.all().delete()
    Ranker(run).rank()
    offered = {each.pair for each in Question.objects.all()}
    assert len(offered) > 20
    assert asked not in offered
