from dataclasses import replace
from math import isnan

import numpy as np
import pytest
from msgspec import structs

from mastering.engine.comparing.index import RecordIndex
from mastering.engine.comparing.levels import Level
from mastering.engine.comparing.similarities import Feature, compare, features_for
from mastering.engine.core.measures import Measure
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.schema import Similarity, Tag, Tokenizer
from mastering.engine.plan import Plan
from tests.engine.made_up import index_of

TWO_VALUES = {
    "a nickname": (Tag.GIVEN_NAME, "Bill", "William", Measure.GIVEN_NAME, 0.85),
    "an initial": (Tag.GIVEN_NAME, "W.", "William", Measure.GIVEN_NAME, 0.65),
    "another initial": (Tag.GIVEN_NAME, "B.", "William", Measure.GIVEN_NAME, 0),
    "a full name turned": (Tag.FULL_NAME, "Ada Tern", "Tern Ada", Measure.FULL_NAME, 0.9),
    "two letters turned": (Tag.SURNAME, "Marsh", "Masrh", Measure.EDITS, 0.8),
    "a new provider": (Tag.EMAIL, "ada@one.example", "ada@two.example", Measure.LOCAL_PART, 1),
    "only the provider": (Tag.EMAIL, "ada@one.example", "bob@one.example", Measure.LOCAL_PART, 0),
    "no area code": (Tag.PHONE, "202 555 0147", "555 0147", Measure.PHONE, 0.95),
    "a neighbour's street": (Tag.ADDRESS, "12 Elm St", "14 Elm Street Apt 2", Measure.STREET, 1),
    "a neighbour's number": (Tag.ADDRESS, "12 Elm St", "14 Elm St", Measure.HOUSE_NUMBER, 0),
    "day for month": (Tag.BIRTHDATE, "1980-03-12", "1980-12-03", Measure.DATE, 0.88),
    "a year alone": (Tag.BIRTHDATE, "1980-03-12", "1980", Measure.DATE, 0.76),
    "amounts": (Tag.NUMBER, "$80.00", "100", Measure.RATIO, 0.8),
    "fewer words": (Tag.TEXT, "steel kettle", "large steel kettle", Measure.CONTAINMENT, 1),
}


def measured(index, attribute, measure, left=0, right=1):
    pair = Pairs.of(np.array([left]), np.array([right]))
    return float(
        compare(index, pair, features_for(index, Plan.of(index.statistics))).values[
            Feature(attribute, measure)
        ][0]
    )


@pytest.mark.parametrize("case", TWO_VALUES)
def test_each_tag_has_comparisons_that_suit_it(case):
    tag, one, other, measure, expected = TWO_VALUES[case]
    index = index_of(tags={"x": tag}, a={"x": [one, other]})

    assert measured(index, "x", measure) == pytest.approx(expected, abs=1e-4)


def test_a_given_name_and_surname_in_each_others_place_agree():
    index = index_of(a={"first_name": ["Ada", "Quill"], "surname": ["Quill", "Ada"]})

    assert measured(index, "first_name", Measure.GIVEN_NAME) == pytest.approx(0.9)
    assert measured(index, "surname", Measure.EDITS) == pytest.approx(0.9)


@pytest.mark.parametrize("swapped", [("Guo", "Fang"), ("Lee", "Bob"), ("Lee", "R.")])
def test_so_do_swapped_names_that_are_romanised_or_shortened(swapped):
    given, surnames = zip(
        ("芳", "郭") if "Guo" in swapped else ("Robert", "Lee"), swapped, strict=True
    )
    index = index_of(a={"first_name": given, "surname": surnames})

    assert measured(index, "first_name", Measure.LEVEL) == Level.CLOSE


def test_alike_emails_count_only_where_a_name_is_missing():
    emails = ["ada.quill@a.example", "ada.quinn@a.example", "ada.quinn@a.example"]
    index = index_of(a={"full_name": ["Ada Quill", "Ada Quinn", None], "email": emails})

    found = [measured(index, "email", Measure.LEVEL, 0, other) for other in (1, 2)]
    assert found == [Level.DIFFERENT, Level.ALIKE]


def test_a_rare_name_in_common_says_more_than_a_common_one():
    index = index_of(a={"surname": ["Quill"] * 2 + ["Smith"] * 20})

    rare, common, mixed = (measured(index, "surname", Measure.IDF, n, n + 1) for n in (0, 2, 1))

    assert rare > common == mixed > 0


LEVELS = {
    "another spelling": (Tag.GIVEN_NAME, "Maksym", "Maxim", Level.CLOSE),
    "pinyin": (Tag.FULL_NAME, "王小明", "Xiaoming Wang", Level.CLOSE),
    "a Chinese homophone": (Tag.GIVEN_NAME, "伟", "薇", Level.DIFFERENT),
    "a Korean sibling": (Tag.FULL_NAME, "박영식", "박영미", Level.DIFFERENT),
    "a Korean passport": (Tag.FULL_NAME, "이민준", "Lee Min-jun", Level.CLOSE),
    "Arabic": (Tag.FULL_NAME, "محمد السيد", "Mohammed El Sayed", Level.CLOSE),
    "the same consonants": (Tag.GIVEN_NAME, "محمد", "Mahmoud", Level.DIFFERENT),
    "a Spanish nickname": (Tag.FULL_NAME, "Pepe Ruiz", "José Ruiz Gil", Level.CLOSE),
    "a sister": (Tag.FULL_NAME, "Daria Belova", "Marina Belova", Level.DIFFERENT),
    "a mistyped email": (Tag.EMAIL, "a.quill@mail.example", "a.qiull@mial.example", Level.CLOSE),
    "a namesake's email": (Tag.EMAIL, "quill7@a.example", "quill8@a.example", Level.ALIKE),
    "one at another firm": (Tag.EMAIL, "a.quill@acme.com", "a.quill@bolt.de", Level.DIFFERENT),
    "a numbered mailbox": (Tag.EMAIL, "quill71@acme.com", "quill71@bolt.de", Level.CLOSE),
    "a typo in a short name": (Tag.SURNAME, "Ross", "Rss", Level.CLOSE),
    "a nickname": (Tag.GIVEN_NAME, "Bill", "William", Level.CLOSE),
    "an initial": (Tag.GIVEN_NAME, "W.", "William", Level.CONTAINED),
    "another name": (Tag.GIVEN_NAME, "Oliver", "Grace", Level.DIFFERENT),
    "a nickname in a full name": (Tag.FULL_NAME, "Bill Tern", "William Tern", Level.CLOSE),
    "a relative's full name": (
        Tag.FULL_NAME,
        "Ada Featherstone",
        "Hugo Featherstone",
        Level.DIFFERENT,
    ),
    "a middle name": (Tag.FULL_NAME, "Ada Tern", "Ada Rose Tern", Level.CLOSE),
    "another second name": (Tag.GIVEN_NAME, "Maria Clara", "Maria Alice", Level.DIFFERENT),
    "a second name cut": (Tag.GIVEN_NAME, "Maria Clara", "Maria C.", Level.CLOSE),
    "a second name alone": (Tag.GIVEN_NAME, "Jean-Paul", "Jean", Level.CLOSE),
    "another middle initial": (Tag.FULL_NAME, "John A. Tern", "John B. Tern", Level.DIFFERENT),
    "a middle initial": (Tag.FULL_NAME, "John A. Tern", "John Alan Tern", Level.CLOSE),
    "two surnames": (Tag.FULL_NAME, "José Ruiz Gil", "José Luis Ruiz", Level.CLOSE),
    "brothers": (Tag.FULL_NAME, "Belov Ivan Ilyich", "Belov Oleg Ilyich", Level.DIFFERENT),
    "two couples": (Tag.FULL_NAME, "Al & Mary Tern", "Al & Sue Tern", Level.DIFFERENT),
    "a wife's initial": (Tag.FULL_NAME, "H. Westman", "Michael Westman", Level.DIFFERENT),
    "two initials": (Tag.FULL_NAME, "H. Westman", "M. Westman", Level.DIFFERENT),
    "a name within another": (Tag.GIVEN_NAME, "Iya", "Sofiya", Level.DIFFERENT),
    "a first name left out": (Tag.FULL_NAME, "Rose Tern", "Ada Rose Tern", Level.CONTAINED),
    "a brother and a sister": (Tag.FULL_NAME, "Daniel Tern", "Daniela Tern", Level.DIFFERENT),
    "a husband and a wife": (Tag.FULL_NAME, "Mark Tern", "Mary Tern", Level.DIFFERENT),
    "two letters turned": (Tag.GIVEN_NAME, "Ivan", "Ivna", Level.CLOSE),
    "a man's name mistyped": (Tag.FULL_NAME, "Mark Tern", "Makr Tern", Level.CLOSE),
    "a year alone": (Tag.BIRTHDATE, "1980-03-12", "1980", Level.CONTAINED),
    "no kind of street": (Tag.ADDRESS, "12 Long Elm", "12 Long Elm Boulevard", Level.CONTAINED),
    "a street in two scripts": (Tag.ADDRESS, "人民路171号", "171 Renmin Road", Level.ALIKE),
    "another house in two scripts": (Tag.ADDRESS, "人民路25号", "171 Renmin Road", Level.DIFFERENT),
    "up the street": (Tag.ADDRESS, "120 Long Elm Road", "347 Long Elm Road", Level.PARTLY_ALIKE),
    "fewer words": (Tag.TEXT, "steel kettle", "large steel kettle", Level.CONTAINED),
    "one letter of two": (Tag.COMPANY, "AB", "AC", Level.DIFFERENT),
    "equal": (Tag.TEXT, "Kettle", "kettle!", Level.EQUAL),
}


@pytest.mark.parametrize("case", LEVELS)
def test_two_values_have_a_level(case):
    tag, one, other, expected = LEVELS[case]

    assert (
        measured(index_of(tags={"x": tag}, a={"x": [one, other]}), "x", Measure.LEVEL) == expected
    )


@pytest.mark.parametrize(("holders", "expected"), [(1, Level.CLOSE), (10, Level.PARTLY_ALIKE)])
def test_two_common_values_are_no_typos_of_each_other(holders, expected):
    index = index_of(a={"year": ["2007"] * 10 + ["2008"] * holders})

    assert measured(index, "year", Measure.LEVEL, 9, 10) == expected


@pytest.mark.parametrize(
    ("tag", "one", "other", "expected"),
    [
        (Tag.TEXT, "Player 16GB", "Player 16 GB", Level.EQUAL),
        (Tag.TEXT, "Player 16GB", "Player 3 16GB", Level.CONTAINED),
        (Tag.TEXT, "Annals, part II", "Annals, part III", Level.DIFFERENT),
        (Tag.ADDRESS, "5 Elm St Apt 3C", "5 Elm St Apt 3D", Level.DIFFERENT),
    ],
)
def test_the_numbers_in_a_name_are_compared_apart(tag, one, other, expected):
    index = index_of(tags={"x": tag}, a={"x": [one, other]})

    assert measured(index, "x", Measure.NUMBERS) == expected


def test_model_numbers_are_compared_whatever_their_hyphens():
    index = index_of(a={"title": ["Phone KX-TG1032", "Cordless KXTG1032", "Phone ZR-500"]})

    assert measured(index, "title", Measure.CODES, 0, 1) == Level.EQUAL
    assert measured(index, "title", Measure.CODES, 0, 2) == Level.DIFFERENT


def test_several_values_compare_by_their_best_pair():
    emails = {"email": ["ada@a.example", "zzz@a.example"], "email2": ["bob@a.example", "ada@b.org"]}

    assert measured(index_of(a=emails), "email", Measure.LOCAL_PART) == 1


def test_a_missing_value_has_no_similarity():
    index = index_of(a={"surname": ["Quill", None], "city": ["Leeds", "Leeds"]})

    assert isnan(measured(index, "surname", Measure.EDITS))
    assert isnan(measured(index, "surname", Measure.IDF))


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
