from itertools import islice

import numpy as np
import pytest

from benchmarks.evaluation import steps
from benchmarks.evaluation.pairwise import pairwise_accuracy
from mastering.engine import plan
from mastering.engine.comparing.similarities import WHOLE_RECORD, compare
from mastering.engine.core.decisions import Decisions
from mastering.engine.learning import sampling
from mastering.engine.learning.explanations import explain
from tests.engine.made_up import candidates_of


@pytest.fixture(scope="module")
def large(town):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(plan, "MANY_RECORDS", 0)
        patch.setattr(sampling, "SAMPLED_PAIRS", 2_000)
        return candidates_of(town.candidates.index)


@pytest.mark.parametrize("labels", [0, 100])
def test_fewer_comparisons_and_a_sample_still_resolve_customers(town, answers, large, labels):
    resolution = steps.resolve(large, Decisions(dict(islice(answers.items(), labels))), seed=0)

    assert WHOLE_RECORD not in large.similarities.values
    assert pairwise_accuracy(resolution.clustering.cluster_of.tolist(), town.truth).f1 >= 0.97


def test_a_model_keeps_its_comparisons_when_the_data_is_no_longer_large(large, answers):
    model = steps.resolve(large, Decisions(answers), seed=0).model

    again = compare(large.index, large.pairs, features=large.unsupervised.features)
    names = [each.name for each in explain(large, model, next(iter(answers))).contributions]

    np.testing.assert_equal(again.values, large.similarities.values)
    assert "email" in names
    assert "Whole record" not in names
