"""The one function that the command line and the Python API call."""

import msgspec
import pyarrow as pa
import pytest

from benchmarks.evaluation.pairwise import pairwise_accuracy
from mastering.engine.core.decisions import Decisions, RefPair, Verdict
from mastering.engine.core.errors import InputError
from mastering.engine.core.records import RecordRef
from mastering.engine.evaluation.customers import generate_customers
from mastering.engine.learning.trained import TrainedModel
from mastering.engine.pipeline import run
from tests.engine.made_up import inputs_of

NOTHING = Decisions({})


def rows(pieces):
    return pa.concat_tables(pieces).to_pylist()


@pytest.fixture(scope="module")
def customers():
    return generate_customers(300, seed=1)


@pytest.fixture(scope="module")
def result(customers):
    return run(*inputs_of(customers.sources), NOTHING)


def test_a_result_explains_its_own_scores(result):
    best = max(rows(result.scored_pairs()), key=lambda pair: pair["score"] * (pair["score"] < 0.99))
    left, right = (RecordRef(best[f"{x}_source"], best[f"{x}_id"]) for x in ("left", "right"))
    assert result.explain(RefPair.of(left, right)).score == pytest.approx(best["score"], abs=1e-3)
    assert len(rows(result.golden())) == result.entity_count < result.record_count
    assert result.plan.choices[0].choice == "by nearest neighbours"


def test_answered_questions_train_a_model_that_can_be_saved_and_applied(customers, result):
    person_of = customers.person_of
    answers = {
        pair: Verdict.MATCH if person_of[pair.left] == person_of[pair.right] else Verdict.DISTINCT
        for pair in result.questions(20)
    }
    taught = run(*inputs_of(customers.sources), Decisions(answers))
    assert taught.model.supervised.regression
    assert answers.keys().isdisjoint(taught.questions(20))

    saved = msgspec.json.decode(msgspec.json.encode(taught.model), type=TrainedModel)
    others = generate_customers(300, seed=2)
    applied = run(*inputs_of(others.sources), NOTHING, model=saved)
    assert applied.model == taught.model
    clusters = rows(applied.clusters())
    truth = [others.person_of[RecordRef(each["source"], each["id"])] for each in clusters]
    assert pairwise_accuracy([each["entity_id"] for each in clusters], truth).f1 > 0.95


def test_a_model_refuses_records_of_another_shape(customers, result):
    with pytest.raises(InputError, match=r"trained on, which is 3\. Here there are 1"):
        run(*inputs_of({"crm": customers.sources["crm"]}), NOTHING, model=result.model)
    bare = {name: table.select([0, 1, 2]) for name, table in customers.sources.items()}
    with pytest.raises(InputError, match='compares "email" as Email'):
        run(*inputs_of(bare), NOTHING, model=result.model)
