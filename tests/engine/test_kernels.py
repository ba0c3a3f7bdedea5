"""Each compiled loop gives what a library or plain Python gives."""

import re
from itertools import chain, product

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import OSA

from mastering.engine.comparing.edits import edit_similarities
from mastering.engine.core import values
from mastering.engine.core.hashes import hashes
from mastering.engine.core.values import dictionary_encode
from mastering.engine.kernels import integers, pair_keys, texts
from mastering.engine.kernels.line_up import LineUp

quickly = settings(max_examples=60, derandomize=True, deadline=None, database=None)
WORDS = st.text("ab1@ é\0", max_size=20)
# The first is sliced away, so that the array has an offset.
ARRAYS = st.lists(st.none() | WORDS).map(lambda x: pa.array(["cut", *x], pa.string())[1:])
LISTS = st.lists(st.lists(st.integers(0, 4), max_size=3), min_size=1, max_size=15)


def flattened(lists):
    return np.cumsum([0, *map(len, lists)]), np.array([x for each in lists for x in each], int)


@quickly
@given(ARRAYS)
def test_texts_are_encoded_as_arrow_encodes_them(array):
    assert dictionary_encode(array).equals(array.dictionary_encode())


def test_two_texts_with_one_hash_stay_two(monkeypatch):
    monkeypatch.setattr(values, "quick_hashes", lambda x, seed: texts.quick_hashes(x, 0) * seed)

    assert dictionary_encode(pa.array(["a", "b", "a"])).indices.to_pylist() == [0, 1, 0]


@pytest.mark.parametrize("lowest", [0, -5])
@pytest.mark.parametrize("highest", [3, 40_000, 1 << 62])
@pytest.mark.parametrize("count", [0, 1, 60_000])
def test_integers_are_numbered_as_arrow_numbers_them(count, highest, lowest):
    numbers = np.random.default_rng(0).integers(lowest, highest, count)
    codes, firsts = integers.numbered(numbers)
    expected = pa.array(numbers).dictionary_encode()

    assert codes.tolist() == expected.indices.to_pylist()
    assert firsts.tolist() == np.unique(codes, return_index=True)[1].tolist()


def test_stored_hashes_stay_what_they_were():
    assert hashes(pa.array(["", "a", "Zoë Lee"])).tolist() == [
        0,
        9154179218125042787,
        7949060580874652843,
    ]


@quickly
@given(ARRAYS)
def test_texts_are_cut_and_searched(array):
    listed = array.to_pylist()

    assert texts.before(array, "@").to_pylist() == [x and x.split("@")[0] for x in listed]
    assert texts.keeping(array, "a1").to_pylist() == [x and re.sub("[^a1]", "", x) for x in listed]
    assert texts.hold_any(array, "a1").tolist() == [bool({*(x or "")} & {*"a1"}) for x in listed]
    assert texts.hold_piece(array, "a1").tolist() == ["a1" in (x or "") for x in listed]
    assert texts.hold_other_than(array, "a1").tolist() == [
        bool({*(x or "")} - {*"a1"}) for x in listed
    ]


@pytest.mark.parametrize(("letters", "longest"), [("ab", 6), ("abc", 70), ("abé", 5)])
def test_edit_similarities_are_those_of_rapidfuzz(letters, longest):
    random = np.random.default_rng(0)
    words = ["".join(random.choice([*letters], n)) for n in random.integers(longest + 1, size=80)]
    left, right = np.array([*product(range(len(words)), repeat=2)]).T
    expected = [OSA.normalized_similarity(one, other) for one, other in product(words, repeat=2)]

    assert (edit_similarities(pa.array(words), left, right) == np.float32(expected)).all()


def test_a_place_past_the_end_is_an_error():
    with pytest.raises(IndexError):
        texts.short_edit_similarities(pa.array(["a"]), np.array([0]), np.array([1]))
    with pytest.raises(IndexError):
        pair_keys.components(np.array([2]), 2)


@quickly
@given(LISTS)
def test_each_value_of_a_record_is_added_to_each_of_its_others(lists):
    others = [[10 * x for x in each] for each in reversed(lists)]
    sums = [[*map(sum, product(*both))] for both in zip(lists, others, strict=True)]

    found = integers.crossed_sums(*flattened(lists), *flattened(others))
    assert [x.tolist() for x in found] == [x.tolist() for x in flattened(sums)]


@quickly
@given(LISTS, st.booleans())
def test_a_record_meets_all_of_a_small_block_and_the_nearest_of_a_crowd(lists, later_only):
    crowd, links, expected = 4, 2, []
    for block in range(5):
        rows = [row for row, blocks in enumerate(lists) if block in blocks]
        for (at, row), (to, other) in product(enumerate(rows), repeat=2):
            is_near = len(rows) <= crowd or abs(at - to) <= links
            if is_near and (row < other or (row > other and not later_only)):
                expected.append(row << 32 | other)

    found = LineUp(*flattened(lists), crowd, links).partners(np.arange(len(lists)), later_only)
    assert sorted(found) == sorted(expected)


@pytest.mark.parametrize("seed", range(20))
def test_the_keys_of_pairs_are_read_as_numpy_reads_their_rows(seed):
    random = np.random.default_rng(seed)
    left, right = random.integers(30, size=(2, 5 * seed))
    keys = left << 32 | right
    group_of, is_member = random.integers(-1, 3, 30), random.random(30) < 0.3
    assert np.array_equal(pair_keys.share(keys, group_of), group_of[left] == group_of[right])
    assert np.array_equal(pair_keys.touch(keys, is_member), is_member[left] | is_member[right])
    kept, places = pair_keys.renumbered(keys, group_of)
    assert np.array_equal(places, np.flatnonzero((group_of[left] >= 0) & (group_of[right] >= 0)))
    assert np.array_equal(kept, (group_of[left] << 32 | group_of[right])[places])


@given(st.sets(st.integers(-40, 40)), st.lists(st.integers(-45, 45)), st.booleans())
def test_keys_are_found_in_whatever_order_they_are_wanted(keys, wanted, is_in_order):
    keys, wanted = sorted(keys), sorted(wanted) if is_in_order else wanted
    found = pair_keys.places_among(np.array(keys, int), np.array(wanted, int))
    assert found.tolist() == [keys.index(each) if each in keys else -1 for each in wanted]


@given(st.lists(st.lists(st.integers(0, 99), max_size=3)))
def test_a_record_is_marked_by_its_first_value(lists):
    offsets, flat = np.cumsum([0, *map(len, lists)]), np.array([*chain(*lists)], int)
    firsts = np.array([each[0] if each else -1 for each in lists], int)
    assert np.array_equal(integers.firsts(offsets, flat), firsts)
    marks = np.where(firsts < 0, -1, integers.mixed(firsts - 7) & 255)
    assert np.array_equal(integers.marks(offsets, flat, -7, 255), marks)
