import numpy as np
import pytest

from mastering.engine.identity.entity_ids import assign_entities


@pytest.mark.parametrize(
    ("clusters", "before", "after"),
    [
        pytest.param([0, 0, 1], [0, 0, 0], [10, 10, 11], id="new records get unused ids"),
        pytest.param([1, 1, 0], [4, 4, 7], [4, 4, 7], id="nothing changed"),
        pytest.param(
            [0, 1, 1], [4, 4, 4], [10, 4, 4], id="the larger part of a split keeps the id"
        ),
        pytest.param([0, 0, 0], [4, 7, 7], [7, 7, 7], id="a merge keeps the larger part's id"),
        pytest.param([0, 0, 0], [4, 0, 0], [4, 4, 4], id="new records join an entity"),
    ],
)
def test_entity_ids_follow_their_records(clusters, before, after):
    entity_of, minted = assign_entities(np.array(clusters), np.array(before), minted=9)
    assert entity_of.tolist() == after
    assert minted == max(9, *after)
