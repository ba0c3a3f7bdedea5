from itertools import combinations

import numpy as np
import pyarrow as pa
import pytest

from benchmarks.evaluation.pairwise import pairwise_accuracy
from mastering.engine import pipeline
from mastering.engine.backends.dataset import in_memory
from mastering.engine.blocking.model import Window
from mastering.engine.core.arrays import renumber
from mastering.engine.core.errors import InputError
from mastering.engine.core.pairs import Pairs
from mastering.engine.evaluation.customers import generate_customers
from mastering.engine.graded.files import read_rules, shipped_file
from mastering.engine.graded.rules import GradedComparison, GradedRules, Level
from mastering.engine.graded.tables import graded_table
from mastering.engine.graded.values import Values
from mastering.engine.preparing.pieces import Piece, pieces_of
from mastering.engine.settings import Matching, Method, Outputs
from tests.engine.blocking.brute_force import generated, model_of
from tests.engine.made_up import index_of
from tests.engine.written import columns_of, data_of, decisions_of

PEOPLE = "first_name|last_name|address|zip|birth_date|email"
FAMILY = columns_of(
    PEOPLE,
    "Robert | Lee | 103 Oak St         | 60617 | 1950-03-04 | rl@example.com",
    "Bob    | Lee | 101-105 Oak Street | 60617 | 1950-03-04 |",
    "Robert | Lee | 103 Oak Street     | 60617 | 1979-11-20 | rob@example.org",
    "Ann    | Lee | 103 Oak St.        | 60617 | 1952-07-21 |",
    "Ann    | Lee | 9 Elm Road         | 10001 | 1990-12-25 |",
)


def matched(data, rules="consumer", **decided):
    if isinstance(rules, str):
        rules = read_rules(shipped_file(rules), data.prepared.schema)
    settings, decisions = Matching(Method.GRADED, graded=rules), decisions_of(**decided)

    records, blocked = in_memory(data.prepared), None
    if pipeline.needs_blocking(settings, records.schema, has_model=False):
        blocked = records.backend.distribute([Pairs.of(*np.triu_indices(len(records), 1))])
    return pipeline.match(records, data.in_memory(), Outputs(settings), decisions, blocked=blocked)


def levels_of(matches):
    return tuple(
        renumber(x.whole()).tolist() for x in (matches.group_of, matches.clusters.first_of)
    )


def gradings_of(matches):
    return [each.only() for each in matches.graded.gradings.values()]


@pytest.mark.parametrize(("header", "entities"), [("SSN", [0, 0, 1]), ("Account ID", [0, 1, 2])])
def test_only_a_national_id_outweighs_another_given_name(header, entities):
    rows = ["Robert|Lee|1950-03-04|1234", "Lee|Robert|1950-03-04|1234", "Ann|Lee|1952-07-21|1234"]
    data = data_of(a=columns_of(f"first_name|last_name|birth_date|{header}", *rows))
    assert levels_of(matched(data))[1] == entities


@pytest.mark.parametrize(
    ("header", "addresses"),
    [
        ("street", ["Hauptstr. 5", "Hauptstr. 5", "Hauptstr. 7"]),
        ("street|Hausnummer", ["Hauptstr.|5", "Hauptstr.|5", "Hauptstr.|7"]),
    ],
)
def test_a_house_number_may_follow_the_street_or_have_a_column(header, addresses):
    rows = (f"{x}|Weber|10115|{y}" for x, y in zip(["Jan", "Eva", "Uwe"], addresses, strict=True))
    data = data_of(a=columns_of(f"first_name|last_name|zip|{header}", *rows))
    assert levels_of(matched(data))[0] == [0, 0, 1]


def test_the_worked_example_of_a_company_level():
    header = "company|street|house|box|zip|city"
    data = data_of(
        a=columns_of(
            header,
            "Acme Tools | Main St | 12 | 77 | 60617 | Chicago",
            "Acme Tools | Main St | 12 | 77 | 60617 | Cicero",
            "Acme Tools | Main St | 12 | 77 | 10001 | New York",
            "Acme Tool  | Main St | 12 | 77 | 60617 | Chicago",
        )
    )
    fields = (
        GradedComparison("company", "BUSNAME", (100, 90, 80)),
        GradedComparison("street", "STREETS", (100, 90)),
        GradedComparison("house", "HOUSENO", (100, 98)),
        GradedComparison("box", "PARTIAL1", (100, 65)),
        GradedComparison("zip", "ABSOLUTE", (100, 0)),
        GradedComparison("city", "ABSOLUTE", (100, 0)),
    )
    level = Level("company", fields, ("F990 - - - - BB", "P100 AAAA - -"))
    matches = matched(data, GradedRules(levels=(level,)))
    batch = graded_table(data.originals, gradings_of(matches)[0], [level]).columns
    assert [*zip(*(column[:3].to_pylist() for column in batch[5:9]), strict=True)] == [
        ("pass", "P100", "AAAAAB", "100"),
        ("fail", "F990", "AAAABB", "100"),
        ("fail", None, "BAAAAA", "90"),
    ]
    assert levels_of(matches)[1] == [0, 0, 1, 2]


def test_individuals_are_found_inside_households():
    assert levels_of(matched(data_of(a=FAMILY))) == ([0, 0, 0, 0, 1], [0, 0, 1, 2, 3])


def test_a_record_that_fits_father_and_son_does_not_join_them():
    rows = [f"Robert|Lee|1 Oak St|60617|{born}|" for born in ("1950-03-04", "", "1979-11-20")]
    father, either, son = levels_of(matched(data_of(a=columns_of(PEOPLE, *rows))))[1]
    assert father != son
    assert either in (father, son)


def test_a_chain_of_passes_is_one_cluster():
    cells = {"x": [str(n // 2) for n in range(1, 13)], "y": [str(n // 2) for n in range(2, 14)]}
    fields = tuple(GradedComparison(name, "ABSOLUTE", (100,)) for name in cells)
    rules = GradedRules(levels=(Level("x", fields, ("P1 A-", "P2 -A")),))
    assert set(levels_of(matched(data_of(a=cells), rules))[1]) == {0}


def test_a_verified_match_joins_households_and_a_distinct_parts_only_individuals():
    matches = matched(data_of(a=FAMILY), match=[(3, 4)], distinct=[(0, 1)])
    assert levels_of(matches) == ([0, 0, 0, 0, 0], [0, 1, 2, 3, 3])


def test_a_duplicate_free_source_still_has_households():
    assert levels_of(matched(data_of(["a"], a=FAMILY))) == ([0, 0, 0, 0, 1], [0, 1, 2, 3, 4])


def test_a_suspect_is_scored_as_one_and_not_linked():
    rows = [f"Robert|Lee|1 Oak St|60617||{name}@example.com" for name in ("rl", "bobby")]
    matches = matched(data_of(a=columns_of(PEOPLE, *rows)))
    assert (matches.clusters.scored.only().scores.tolist(), levels_of(matches)) == (
        [0.5],
        ([0, 0], [0, 1]),
    )


def test_a_pass_in_a_suspect_household_is_a_suspect():
    rows = [f"Ann|{name}|1 Oak St|60617||" for name in ("Lee", "Ray")]
    levels = (
        Level("home", (GradedComparison("address", "ABSOLUTE", (100,)),), ("S1 A", "P2 0")),
        Level("person", (GradedComparison("given_name", "ABSOLUTE", (100,)),), ("P1 A",)),
    )
    matches = matched(data_of(a=columns_of(PEOPLE, *rows)), GradedRules(levels=levels))
    assert (matches.clusters.scored.only().scores.tolist(), levels_of(matches)) == (
        [0.5],
        ([0, 1], [0, 1]),
    )


def test_full_names_serve_where_there_are_no_given_names_and_surnames():
    rows = [f"{name}|1 Oak St|60617" for name in ("Lee, Robert", "Mr Bob Lee", "Ann Lee")]
    data = data_of(a=columns_of("full_name|address|zip", *rows))
    assert levels_of(matched(data)) == ([0, 0, 0], [0, 0, 1])


def test_a_customer_with_several_rows_matches_on_any_of_them():
    rows = ("1|Ann|Lee|1 Oak St|60617", "1|Ann|Lee|9 Elm Rd|10001", "2|Ann|Lee|9 Elm Road|10001")
    data = data_of(a=columns_of("id|first_name|last_name|address|zip", *rows))
    assert levels_of(matched(data)) == ([0, 0], [0, 0])


FIRMS = columns_of(
    "company|address|zip|first_name|last_name",
    "Acme Tools, Inc. | 12 Main St Suite 4 | 60617 | Bill    | Ray",
    "Acme Tool        | 12 Main Street     | 60617 | William | Ray",
    "The Acme Tools   | 12 Main St         | 60617 | Sue     | Kim",
    "Zenith Paint     | 12 Main St Suite 9 | 60617 | Bill    | Ray",
)


def test_contacts_are_found_inside_companies():
    assert levels_of(matched(data_of(a=FIRMS), "business")) == ([0, 0, 0, 1], [0, 0, 1, 2])


def test_companies_are_the_entities_where_no_people_are_named():
    firms = {"Business Name": FIRMS["company"], "address": FIRMS["address"], "zip": FIRMS["zip"]}
    assert levels_of(matched(data_of(a=firms), "business")) == ([0, 0, 0, 1], [0, 0, 0, 1])


@pytest.mark.parametrize(
    ("address", "parts"),
    [
        ("12 N. Main St., Apt. 4-B", ["12", "N MAIN ST", "4B", None]),
        ("101 - 105 Oak Ave #7", ["101-105", "OAK AVE", "7", None]),
        ("12A 5th Avenue", ["12A", "5TH AVENUE", None, None]),
        ("5th Avenue", [None, "5TH AVENUE", None, None]),
        ("P.O. Box 77", [None, None, None, "77"]),
        ("unknown", [None, None, None, None]),
    ],
)
def test_the_parts_of_an_address(address, parts):
    data = data_of(a={"address": [address]})
    values = Values(data.usable, data.prepared)
    names = ("house_number", "street_name", "unit", "po_box")
    found = (
        values.of_field(GradedComparison(name, "ABSOLUTE", (100,)))[0].as_py() for name in names
    )
    assert [each[0] if each else None for each in found] == parts


def test_the_consumer_rules_are_accurate_on_generated_customers():
    customers = generate_customers(1_500, seed=3)
    data = data_of(**{name: table.to_pydict() for name, table in customers.sources.items()})
    households, individuals = levels_of(matched(data))
    people = [customers.person_of[data.prepared.ref(row)] for row in range(len(individuals))]
    homes = [customers.homes[each] for each in people]
    for found, truth in ((individuals, people), (households, homes)):
        precision, recall, _ = pairwise_accuracy(found, truth)
        assert precision >= 0.98
        assert recall >= 0.85


@pytest.mark.parametrize(
    ("text", "piece", "length", "expected"),
    [
        ("DE LUCA", Piece.FIRST, 4, "DELU"),
        ("3125550142", Piece.LAST, 4, "0142"),
        ("12 MAPLE STREET", Piece.CONSONANTS, 4, "MPLS"),
        ("12 MAPLE 4B", Piece.DIGITS, None, "124"),
        ("MAPLE", Piece.DIGITS, None, None),
        ("MARY ANN LEE", Piece.INITIALS, None, "MAL"),
        ("ASHCRAFT", Piece.SOUNDEX, None, "A261"),
        ("KNIGHT", Piece.NYSIIS, None, "NAGT"),
        ("ИВАНОВ", Piece.SOUNDEX, None, "ИВАНОВ"),
    ],
)
def test_the_pieces_of_window_keys(text, piece, length, expected):
    assert pieces_of(pa.array([text]), piece, length).to_pylist() == [expected]


@pytest.mark.parametrize("piece", Piece)
def test_a_clause_of_window_terms_pairs_the_records_with_one_key(piece, customers):
    index = index_of(a=customers.sources["crm"].to_pydict())
    terms = [Window("address", piece, 2), Window("zip", Piece.FIRST, 1)]
    keys = [
        [pieces_of(each.values, term.piece, term.length).drop_null().to_pylist() for each in values]
        for term in terms
        for values in [index.records.values[term.attribute]]
    ]
    everyone = combinations(range(len(index.records)), 2)
    expected = {(i, j) for i, j in everyone if all(set(key[i]) & set(key[j]) for key in keys)}
    assert set(generated(index, model_of(terms))) == expected != set()


def test_a_run_refuses_a_field_whose_attribute_is_gone():
    level = Level("x", (GradedComparison("nickname", "ABSOLUTE", (100,)),), ("P1 -",))
    with pytest.raises(InputError, match='"nickname" is not an attribute'):
        matched(data_of(a=FAMILY), GradedRules(levels=(level,)))
