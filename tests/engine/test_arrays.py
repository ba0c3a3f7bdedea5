import numpy as np
import pytest

from mastering.engine.core.arrays import ranks, renumber, repeated_rows


@pytest.mark.parametrize("highest", [1, 50, 1 << 40, 1 << 62])
@pytest.mark.parametrize("count", [0, 1, 200])
def test_ranks_number_the_distinct_values_in_rising_order(count, highest):
    values = np.random.default_rng(0).integers(highest, size=count)

    assert ranks(values).tolist() == np.unique(values, return_inverse=True)[1].tolist()


def test_renumbering_goes_by_first_appearance():
    assert renumber(np.array([7, 3, 7, 9, 3])).tolist() == [0, 1, 0, 2, 1]


@pytest.mark.parametrize(("counts", "rows"), [([1, 0, 1], [0, 2]), ([2, 0, 1], [0, 0, 2])])
def test_a_row_is_repeated_by_its_count(counts, rows):
    assert repeated_rows(np.array(counts)).tolist() == rows
