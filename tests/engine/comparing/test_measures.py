from dataclasses import replace
from math import isnan

import numpy as np
import pytest
from msgspec import structs

from mastering.engine.comparing import dates, names
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.comparing.measures import Measure
from mastering.engine.comparing.similarities import Feature, compare
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.schema import Similarity, Tag, Tokenizer
from tests.engine.made_up import index_of

TWO_VALUES = {
    "a nickname": (Tag.GIVEN_NAME, "Bill", "William", Measure.GIVEN_NAME, names.NICKNAME),
    "an initial": (Tag.GIVEN_NAME, "W.", "William", Measure.GIVEN_NAME, names.INITIAL),
    "another initial": (Tag.GIVEN_NAME, "B.", "William", Measure.GIVEN_NAME, 0),
    "a full name turned": (Tag.FULL_NAME, "Ada Tern", "Tern Ada", Measure.FULL_NAME, names.SWAPPED),
    "two letters turned": (Tag.SURNAME, "Marsh", "Masrh", Measure.EDITS, 0.8),
    "a new provider": (Tag.EMAIL, "ada@one.example", "ada@two.example", Measure.LOCAL_PART, 1),
    "only the provider": (Tag.EMAIL, "ada@one.example", "bob@one.example", Measure.LOCAL_PART, 0),
    "no area code": (Tag.PHONE, "202 555 0147", "555 0147", Measure.PHONE, 0.95),
    "a neighbour's street": (Tag.ADDRESS, "12 Elm St", "14 Elm Street Apt 2", Measure.STREET, 1),
    "a neighbour's number": (Tag.ADDRESS, "12 Elm St", "14 Elm St", Measure.HOUSE_NUMBER, 0),
    "day for month": (Tag.BIRTHDATE, "1980-03-12", "1980-12-03", Measure.DATE, dates.TRANSPOSED),
    "a year alone": (Tag.BIRTHDATE, "1980-03-12", "1980", Measure.DATE, dates.PARTLY_KNOWN),
    "amounts": (Tag.NUMBER, "$80.00", "100", Measure.RATIO, 0.8),
    "fewer words": (Tag.TEXT, "steel kettle", "large steel kettle", Measure.CONTAINMENT, 1),
}


def measured(index, attribute, measure, left=0, right=1):
    pair = Pairs.of(np.array([left]), np.array([right]))
    return float(compare(index, pair).values[Feature(attribute, measure)][0])


@pytest.mark.parametrize("case", TWO_VALUES)
def test_each_tag_has_comparisons_that_suit_it(case):
    tag, one, other, measure, expected = TWO_VALUES[case]
    index = index_of(tags={"x": tag}, a={"x": [one, other]})

    assert measured(index, "x", measure) == pytest.approx(expected, abs=1e-4)


def test_a_given_name_and_surname_in_each_others_place_agree():
    index = index_of(a={"first_name": ["Ada", "Quill"], "surname": ["Quill", "Ada"]})

    assert measured(index, "first_name", Measure.GIVEN_NAME) == pytest.approx(names.SWAPPED)
    assert measured(index, "surname", Measure.EDITS) == pytest.approx(names.SWAPPED)


def test_a_rare_name_in_common_says_more_than_a_common_one():
    index = index_of(a={"surname": ["Quill"] * 2 + ["Smith"] * 20})

    rare, common = (measured(index, "surname", Measure.RARITY, n, n + 1) for n in (0, 2))

    assert rare > common > measured(index, "surname", Measure.RARITY, 1, 2) == 0


def test_model_numbers_are_compared_whatever_their_hyphens():
    index = index_of(a={"title": ["Phone KX-TG1032", "Cordless KXTG1032", "Phone ZR-500"]})

    assert measured(index, None, Measure.CODES, 0, 1) == pytest.approx(1)
    assert measured(index, None, Measure.CODES, 0, 2) == 0


def test_several_values_compare_by_their_best_pair():
    emails = {"email": ["ada@a.example", "zzz@a.example"], "email2": ["bob@a.example", "ada@b.org"]}

    assert measured(index_of(a=emails), "email", Measure.LOCAL_PART) == 1


def test_a_missing_value_has_no_similarity():
    index = index_of(a={"surname": ["Quill", None], "city": ["Leeds", "Leeds"]})

    assert isnan(measured(index, "surname", Measure.EDITS))
    assert isnan(measured(index, "surname", Measure.RARITY))


@pytest.mark.parametrize(
    ("tokenizer", "similarity", "expected"),
    [
        (None, Similarity.JACCARD, 1 / 3),
        (Tokenizer.STEMS, Similarity.JACCARD, 1),
        (Tokenizer.STEMS, None, 1),
        (None, Similarity.EDIT_DISTANCE, 0.9),
        (None, Similarity.EXACT, 0),
    ],
)
def test_a_chosen_comparison_takes_the_place_of_the_tags(tokenizer, similarity, expected):
    records = index_of(a={"title": ["red spoon", "red spoons"]}).records
    chosen = structs.replace(
        records.schema.attributes[0], tokenizer=tokenizer, similarity=similarity
    )
    schema = structs.replace(records.schema, attributes=(chosen,))
    index = RecordIndex(replace(records, schema=schema))

    assert measured(index, "title", Measure.CHOSEN) == pytest.approx(expected, abs=1e-4)
    with pytest.raises(KeyError):
        measured(index, "title", Measure.TRIGRAMS)
