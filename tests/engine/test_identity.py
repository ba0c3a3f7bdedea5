import numpy as np
import pyarrow as pa
import pytest

from mastering.engine.core.errors import InputError
from mastering.engine.identity.changes import changes
from mastering.engine.identity.entity_ids import assign_ids, highest_number_among, succession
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
    ],
)
def test_entity_ids_follow_their_records(clusters, earlier, after):
    given, minted = assign_ids(np.array(clusters), [*map(ids, earlier)], minted=9)
    assert given.to_pylist() == after
    assert minted == 9 + sum(each.startswith("E") for each in after)


def test_a_gone_id_leads_to_where_most_of_its_records_went():
    assert succession(ids("AAABBC-"), ids("BBCBBCD")) == ({"A": "B"}, {})
    assert succession(ids("AAA"), ids("AAB")) == ({}, {"B": "A"})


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
