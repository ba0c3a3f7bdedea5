from itertools import islice

import numpy as np
import pytest

from benchmarks.evaluation import steps
from benchmarks.evaluation.calibration import calibration_error
from mastering.engine.comparing.levels import Level
from mastering.engine.comparing.similarities import Feature
from mastering.engine.core.decisions import Decisions, Verdict
from mastering.engine.core.measures import Measure
from tests.engine.made_up import candidates_of, index_of


def test_customers_are_resolved_with_no_labels(town):
    assert town.f1({}) >= 0.95


def test_a_hundred_labels_do_better(town, answers):
    assert town.f1(answers) > max(0.98, town.f1({}) + 0.005)


@pytest.mark.parametrize("count", [1, 2, 5, 10])
def test_the_first_labels_do_no_harm(town, answers, count):
    assert town.f1(dict(islice(answers.items(), count))) >= town.f1({}) - 0.002


@pytest.mark.parametrize("kind", [Verdict.MATCH, Verdict.DISTINCT])
def test_labels_of_one_kind_do_little_harm(town, answers, kind):
    assert town.f1({pair: kind for pair in answers if answers[pair] is kind}) >= town.f1({}) - 0.01


def test_five_wrong_answers_in_a_hundred_cost_little(town, answers):
    assert town.f1(town.answers(100, error_rate=0.05)) >= town.f1(answers) - 0.02


def test_scores_are_calibrated(town, answers):
    for matches in (town.matches({}), town.matches(answers)):
        assert calibration_error(matches.pairs, matches.scores, town.truth) < 0.05


def test_the_members_of_a_household_stay_apart_with_no_labels(town):
    pairs, values = town.candidates.pairs, town.candidates.similarities.values
    shares = [
        values[Feature(name, Measure.LEVEL)] == Level.EQUAL for name in ("last_name", "address")
    ]
    are_relatives = np.all(shares, axis=0) & ~pairs.share(np.array(town.truth))

    merged = pairs.share(town.matches({}).clustering.cluster_of)[are_relatives]

    assert len(merged) > 300
    assert merged.mean() < 0.05


def test_the_order_of_rows_and_files_does_not_change_the_clusters(town):
    random = np.random.default_rng(0)
    shuffled = {
        name: table.take(random.permutation(len(table))).to_pydict()
        for name, table in reversed(town.customers.sources.items())
    }
    candidates = candidates_of(index_of(**shuffled))

    again, first = (steps.resolve(x, Decisions({}), 0) for x in (candidates, town.candidates))

    assert candidates.records.ids == town.records.ids
    assert again.clustering.cluster_of.tolist() == first.clustering.cluster_of.tolist()
