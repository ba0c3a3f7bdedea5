from random import Random

import numpy as np
import pyarrow as pa
import pytest

from mastering.engine.core.records import RecordRef, SourceTable
from mastering.engine.evaluation import vocabulary
from mastering.engine.evaluation.customers import generate_customers
from mastering.engine.linking.answers import Answer
from mastering.engine.linking.columns import list_schema, pair_columns
from mastering.engine.linking.links import Status
from mastering.engine.linking.reference import ReferenceList
from mastering.engine.linking.stage import link, threshold_for

TRADES = ("Logistics", "Foods", "Printing", "Engineering", "Medical Supplies")
FILLER = [
    f"{name} {Random(name).choice(TRADES)} Ltd"
    for name in vocabulary.SURNAMES_IN_FULL.first(700, Random(0))[-150:]
]
SUPPLIERS = [
    "Brightwater Logistics Ltd",
    "International Business Mechanics Inc",
    "Quill & Parchment Printing",
    "Harbour Fund 2019 LP",
    "Harbour Fund 2020 LP",
    "Zenith Foods GmbH",
    "Zenith Foods Ltd",
    "Twin Pines Engineering",
    "Twin Pines Engineering",
    *FILLER,
]


def prepared(columns):
    values = pa.table(columns)
    ids = pa.array([str(n) for n in range(len(values))])
    return ReferenceList.of(SourceTable(ids, values), list_schema(values))


def question_about(links, row):
    return next(each for each in links.questions(len(links.group_of)) if each.row == row)


def linked(columns, reference, **options):
    rows = pa.table(columns)
    return link(pair_columns(rows, reference.columns, reference.schema), reference, **options)


def outcomes(links):
    table = links.table(pa.table({"row": np.arange(len(links.group_of))})).to_pylist()
    return [(each["match_status"], each["match_id"]) for each in table]


@pytest.fixture(scope="module")
def suppliers():
    return prepared({"name": SUPPLIERS})


def test_names_are_found_in_other_forms_and_siblings_are_not(suppliers):
    expected = {
        "Brightwater Logistics Ltd": "0",
        "BRIGHTWATER LOGISTICS LIMITED": "0",
        "Brigthwater Logistics": "0",
        "Bright Water Logistics": "0",
        "Intl Business Mechanics": "1",
        "Quill and Parchment": "2",
        "Harbour Fund 2020": "4",
        "Zenith Foods Ltd.": "6",
        "Harbour Fund 2021 LP": None,
        "Yellowhammer Logistics Ltd": None,
        "Twin Pines Engineering": None,  # the list has two
        "N/A": None,
        "???": None,
        None: None,
    }
    found = outcomes(linked({"Payee": [*expected]}, suppliers))
    matches = [listed if status == "match" else None for status, listed in found]
    assert dict(zip(expected, matches, strict=True)) == expected
    assert found[-4][0] == "review"
    assert found[-3:] == [("none", None)] * 3


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("Brightwater Logistics", "0"),
        ("Brightwater Logistics Limited", "0"),
        ("Acme", "1"),
        ("Acme Limited", "2"),
        ("Zenith Foods", None),
        ("Zenith Foods G.m.b.H.", "3"),
    ],
)
def test_a_legal_form_counts_only_where_it_tells_two_rows_of_a_short_list_apart(written, expected):
    names = [SUPPLIERS[0], "Acme", "Acme Ltd", "Zenith Foods GmbH", "Zenith Foods Ltd"]
    reference = prepared({"company": names + FILLER[:15]})
    ((status, listed),) = outcomes(linked({"company": [written]}, reference))
    assert (status, listed if expected else None) == ("match" if expected else "review", expected)


def test_a_list_recognises_its_own_rows(suppliers):
    found = outcomes(linked({"name": FILLER}, suppliers))
    assert found == [("match", str(SUPPLIERS.index(each))) for each in FILLER]


def test_people_are_found_in_a_register_and_their_relatives_are_not():
    customers = generate_customers(600, seed=3)
    (listed_name, listed), (own_name, own) = [*customers.sources.items()][:2]

    def people(source, table):
        return [customers.person_of[RecordRef(source, x)] for x in table["id"].to_pylist()]

    first_rows = {person: row for row, person in enumerate(people(listed_name, listed))}
    register = [*first_rows][::2]
    reference = prepared(listed.drop_columns("id").take([first_rows[x] for x in register]))
    found = outcomes(linked(own.drop_columns("id"), reference))
    truth = people(own_name, own)
    right = [register[int(x)] == p for (s, x), p in zip(found, truth, strict=True) if s == "match"]
    assert np.mean(right) > 0.9
    assert sum(right) > 0.95 * sum(each in register for each in truth)


def test_columns_are_paired_by_header_tag_and_values_and_as_the_user_says():
    listed = pa.table(
        {
            "Legal name": FILLER,
            "Ref": [f"GB{7_000_000 + 13 * n}" for n in range(150)],
            "Mail": [f"office@firm{n}.example" for n in range(150)],
            "Staff": [str(n) for n in range(150)],
        }
    )
    rows = pa.table(
        {
            "Quantity": ["3", "4", "5"],
            "Memo": ["Paper and toner", "Freight", "Lunch"],
            "Paid to": [each.upper().removesuffix(" LTD") for each in FILLER[:3]],
            "Their number": ["GB7000013", "GB7000026", "GB1"],
            "Contact": ["a@new.example", "b@new.example", "c@new.example"],
        }
    )

    def paired(**said):
        columns = pair_columns(rows, listed, list_schema(listed), said).columns
        return {name: each.attribute for name, each in columns.items() if each.attribute}

    assert paired() == {"Paid to": "Legal name", "Their number": "Ref", "Contact": "Mail"}
    assert paired(Memo="legal_name", Contact=None) == {"Memo": "Legal name", "Their number": "Ref"}


def test_an_answer_settles_every_row_with_its_values_in_any_file(suppliers):
    names = ["Twin Pines Engineering", "Zenith", "twin  pines engineering", "Quill & Parchment"]
    links = linked({"Payee": names}, suppliers)
    twins = links.questions(1)[0]
    assert (twins.row, twins.rows, len(twins.candidates)) == (0, 2, 3)
    answers = [
        twins.answered("8"),
        Answer(question_about(links, 1).values, "40"),  # not among its candidates
        question_about(links, 3).answered(None),
        Answer({"name": ("Gone Ltd",)}, "no such id"),
    ]
    later = linked({"Vendor": names[::-1]}, suppliers, answers=answers)
    assert outcomes(later) == [("none", None), ("match", "8"), ("match", "40"), ("match", "8")]
    assert later.lost_answers == answers[-1:]
    assert not later.questions(5)
    assert later.model.name_weights != links.model.name_weights


def test_a_refused_row_is_asked_again_once_the_list_gains_its_match(suppliers):
    rows = {"name": ["Yellowhammer Logistics Ltd"]}
    answers = [question_about(linked(rows, suppliers), 0).answered(None)]
    grown = prepared({"name": [*SUPPLIERS, "Yellowhammer Logistics Ltd"]})
    later = linked(rows, grown, answers=answers)
    assert outcomes(later) == [("review", str(len(SUPPLIERS)))]
    assert len(later.questions(5)) == 1


def test_a_saved_list_and_its_model_score_one_row_as_they_did_the_file(tmp_path):
    cities = [each[0] for each in vocabulary.CITIES] * 10
    reference = prepared({"name": SUPPLIERS, "city": cities[: len(SUPPLIERS)]})
    rows = {
        "name": ["Brigthwater Logistics", "Zenith Foods", "Twin"],
        "city": ["Chicago", None, "X"],
    }
    links = linked(rows, reference)
    reference.save(tmp_path)
    for row in range(3):
        one = {name: values[row : row + 1] for name, values in rows.items() if values[row]}
        alone = linked(one, ReferenceList.open(tmp_path), model=links.model)
        assert alone.candidates_of(0) == links.candidates_of(row)
        assert alone.status_of(0) == links.status_of(row)
    assert links.status_of(0) is Status.MATCH


@pytest.mark.parametrize(
    ("precision", "threshold"), [(0.99, 0.99), (0.96, 0.9), (0.85, 0.6), (0.5, 0.5)]
)
def test_the_threshold_falls_as_far_as_the_precision_allows(precision, threshold):
    scores, rows = np.array([1, 0.9, 0.6, 0.3]), np.array([4, 1, 1, 1])
    assert threshold_for(scores, rows, precision) == threshold
