import numpy as np
import pytest

from benchmarks.evaluation.calibration import Calibration
from benchmarks.evaluation.pair_counts import PairCounts
from benchmarks.evaluation.pairwise import pairwise_accuracy


@pytest.mark.parametrize("groups", [1, 20, 100_000])
def test_counting_with_arrays_agrees_with_counting_one_by_one(groups):
    found, truth = np.random.default_rng(0).integers(groups, size=(2, 200))
    counts = PairCounts.of(found, truth)
    expected = pairwise_accuracy(found.tolist(), truth.tolist())
    assert (counts.precision, counts.recall, counts.f1) == expected


def test_pooling_adds_pairs_and_does_not_average_figures():
    pooled = PairCounts.pooled([PairCounts(100, 9, 9, 9), PairCounts(100, 0, 1, 1)])
    assert (pooled.f1, pooled.errors, pooled.false_per_thousand) == (0.9, 2, 5)


def test_calibration_leaves_out_low_scores_even_of_matches():
    calibration = Calibration.of(np.array([0.05, 0.1, 0.75, 0.75]), np.array([1, 0, 1, 0], bool))
    assert (calibration.pairs, calibration.error) == (2, 0.25)


def test_calibration_is_pooled_bin_by_bin():
    parts = [Calibration.of(np.array([0.5]), np.array([is_match])) for is_match in (True, False)]
    nothing = Calibration.of(np.empty(0), np.empty(0, bool))
    assert [each.error for each in (*parts, nothing)] == [0.5, 0.5, 0]
    assert Calibration.pooled([*parts, nothing]).error == 0
