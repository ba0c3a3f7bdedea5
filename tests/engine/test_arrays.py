import networkx as nx
import numpy as np
import pytest
from scipy import special

from mastering.engine.core.arrays import ranks, renumber, repeated_rows
from mastering.engine.core.odds import expit, logit
from mastering.engine.core.pairs import directed_keys
from mastering.engine.kernels.pair_keys import components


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


@pytest.mark.parametrize("links", [0, 100, 300, 1_000])
def test_components_are_those_of_networkx_in_the_order_of_their_lowest_rows(links):
    ends = np.random.default_rng(links).integers(400, size=(2, links), dtype=np.int32)
    graph, expected = nx.empty_graph(400), np.empty(400, int)
    graph.add_edges_from(ends.T.tolist())
    for number, rows in enumerate(sorted(nx.connected_components(graph), key=min)):
        expected[[*rows]] = number

    assert components(directed_keys(*ends), 400).tolist() == expected.tolist()


@pytest.mark.parametrize("kind", [np.float32, np.float64])
def test_chances_and_log_odds_are_those_of_scipy(kind):
    log_odds = np.array([-np.inf, -1_000, -30, -1, 0, 2, 1_000, np.inf], kind)
    chances = np.array([1e-6, 0.2, 0.5, 0.999], kind)

    np.testing.assert_allclose(expit(log_odds), special.expit(log_odds), 1e-6, strict=True)
    np.testing.assert_allclose(logit(chances), special.logit(chances), 1e-6, strict=True)
