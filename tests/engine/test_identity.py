from collections import Counter

import numpy as np
import pyarrow as pa
import pytest

from mastering.engine.core.arrays import renumber
from mastering.engine.core.errors import InputError
from mastering.engine.identity.changes import changes
from mastering.engine.identity.entity_ids import assign_ids, highest_number_among
from mastering.engine.identity.fingerprints import fingerprint

NEW, NEWER = "E0000010", "E0000011"


def ids(letters):
    return pa.array([None if each == "-" else each for each in letters], pa.string())


@pytest.mark.parametrize(
    ("clusters", "earlier", "after"),
    [
        pytest.param([0, 0, 1], ["---"], [NEW, NEWER], id="new records get unused ids"),
        pytest.param([1, 1, 0], ["AAB"], ["B", "A"], id="nothing changed"),
        pytest.param([0, 1, 1], ["AAA"], [NEW, "A"], id="a split's larger part keeps the id"),
        pytest.param([0, 0, 0], ["ABB"], ["B"], id="a merge keeps the larger part's id"),
        pytest.param([0, 0, 0], ["A--"], ["A"], id="new records join an entity"),
        pytest.param([0, 1, 2], ["AB-", "CCD"], ["A", "B", "D"], id="published ids come first"),
        pytest.param([0, 1], ["A-", "BA"], ["A", NEW], id="no id goes to two clusters"),
        pytest.param([0] * 5 + [1], ["BBBAAA"], ["B", NEW], id="nor to the smaller part"),
        pytest.param([0, 1], ["AA", "-A"], [NEW, "A"], id="a later claim breaks a tie"),
        pytest.param([0, 1], ["BB", "A-"], ["A", "B"], id="so does having no other id"),
    ],
)
def test_entity_ids_follow_their_records(clusters, earlier, after):
    given, minted = assign_ids(np.array(clusters), [*map(ids, earlier)], minted=9)
    assert given.to_pylist() == after
    assert minted == 9 + sum(each.startswith("E") for each in after)


@pytest.mark.parametrize("seed", range(40))
def test_ids_go_where_brute_force_allows_and_stay_there(seed):
    chance = np.random.default_rng(seed)
    cluster_of = renumber(chance.integers(12, size=20))
    current, before = ([*chance.choice([*x], 20)] for x in ("ABCDEF-", "ABGHXY--"))
    retired = [[*chance.choice([*"GHIJ"], chance.integers(3), replace=False)] for _ in range(20)]
    claims = [ids(current), pa.array(retired, pa.list_(pa.string())), ids(before)]
    given, minted = assign_ids(cluster_of, claims, 9)

    chosen = given.to_pylist()
    assert len(set(chosen)) == len(chosen)
    for each in "ABCDEFGHIJXY":
        overlaps = (
            Counter(cluster_of[row] for row in range(20) if each in claim[row])
            for claim in (current, retired, before)
        )
        counts = next(filter(None, overlaps), {})
        homes = [cluster for cluster in counts if counts[cluster] == max(counts.values())]
        if each in chosen:
            assert chosen.index(each) in homes
        else:
            assert all(len(chosen[home]) == 1 for home in homes), "none needs a new id"

    claims[2] = given.take(cluster_of)
    assert assign_ids(cluster_of, claims, minted) == (given, minted)


def test_minted_ids_start_above_adopted_ones_that_look_like_them():
    assert highest_number_among(pa.array(["C-17", "E0000042", None])) == 42
    with pytest.raises(InputError, match="cannot be an entity id"):
        highest_number_among(pa.array(["=1+1"]))


def test_each_later_cluster_says_how_it_changed():
    before = np.array([0, 1, 2, 2, 3, 3, 4, -1, 5, 5])
    after = np.array([0, 0, 1, 2, 3, 4, 4, 5, 6, 6])
    expected = ["merged", "split", "split", "split", "moved", "new", "unchanged"]
    assert changes(before, after).to_pylist() == expected


def test_a_fingerprint_depends_on_the_records_and_not_on_their_order():
    ann, bo, cy = ("crm", "1"), ("crm", "2"), ("shop", "1")
    assert fingerprint([ann, bo]) == fingerprint([bo, ann]) != fingerprint([ann, cy])
