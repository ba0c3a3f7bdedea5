"""Who a record is about, and that records of different kinds never merge."""

import pyarrow as pa
import pytest
from msgspec.structs import replace

from benchmarks.evaluation.donors import generate_donors
from mastering.engine.core.decisions import Decisions
from mastering.engine.core.kinds import kind_names
from mastering.engine.graded.files import read_rules, shipped_file
from mastering.engine.pipeline import run
from mastering.engine.preparing.couples import partners
from mastering.engine.preparing.lookups import Lookups
from mastering.engine.preparing.prepare import prepare
from mastering.engine.settings import Matching, Method
from tests.engine.made_up import inputs_of, records_of
from tests.engine.written import columns_of, decisions_of

NAMES = {
    "person": """Victor Wolfe; Smith, John; Dr. Kwame Mensah; Charlotte Church; John E Thomas
        José Ortega y Gasset; Maria de Sá; Li En Wang; Mrs. John Smith; Ana Silva e Costa""",
    "couple": """John & Mary Smith; JOHN AND MARY SMITH; Smith, John + Mary; Mr. and Mrs. Smith
        Dr. & Mrs. John Smith; Mr. John Smith and Ms. Mary Jones; J. & M. Smith; The Smith Family
        Hans und Petra Müller; Herr und Frau Müller; M. et Mme Dupont; Jean et Marie Dupont
        José y María García; Sr. y Sra. García; Marco e Giulia Rossi; Jan en Els de Vries
        Linh & Malik Johnson""",
    "organisation": """Victor Wolfe Foundation; Wolfe Family Fdn; The Wolfe Foundaiton
        John & Mary Smith Charitable Trust; Estate of John Smith; Victor Wolfe, LLC; Smith & Sons
        First Baptist Church; Bürgerstiftung Köln; Müller GmbH & Co. KG; Fondation Jean Dupont
        Johnson & Johnson; Fundación García; Stichting De Vries; ООО Ромашка; 北京华夏有限公司""",
    None: "Smith; Madonna; Earl of Mar and Kellie",
}


def prepared(**columns):
    return prepare(records_of(a=columns)).records


def resolved(columns, how="learner", decisions=None):
    """Gives the result of the learner, of the consumer rules or of an equality rule."""
    ids = [str(row) for row in range(len(next(iter(columns.values()))))]
    tables, settings = inputs_of({"a": pa.table({"id": ids, **columns})})
    if how == "consumer":
        matching = Matching(Method.GRADED, graded=read_rules(shipped_file(how), settings.schema))
    else:
        matching = Matching() if how == "learner" else Matching(Method.RULES, rules=(how,))
    return run(tables, replace(settings, matching=matching), decisions or Decisions({}))


def numbered(result, column="entity_id"):
    return (
        pa.concat_tables(result.clusters())[column]
        .combine_chunks()
        .dictionary_encode()
        .indices.to_pylist()
    )


def at_one_home(*names):
    return {
        "full_name": [*names],
        "address": ["12 Oak Street"] * len(names),
        "zip": ["43004"] * len(names),
        "email": ["smiths@example.com"] * len(names),
    }


def test_a_name_tells_its_kind_in_one_column_or_in_two():
    wanted = {
        x.strip(): kind for kind, text in NAMES.items() for x in text.replace("\n", ";").split(";")
    }
    starts, _, ends = zip(*(name.rpartition(" ") for name in wanted), strict=True)
    for columns in (
        {"full_name": [*wanted]},
        {"first_name": [each or None for each in starts], "last_name": ends},
    ):
        assert (
            dict(zip(wanted, kind_names(prepared(**columns).kinds).to_pylist(), strict=True))
            == wanted
        )


def test_a_type_or_a_company_with_no_contact_tells_the_kind_too():
    columns = columns_of(
        "record type|full_name|organization",
        "Organization | Blue Harbor          |",
        "Household    | John Smith           |",
        "Individual   | Madonna              |",
        "Individual   | John and Mary Smith  |",
        "             |                      | Blue Harbor",
        "             | John Smith           | Blue Harbor",
    )
    kinds = kind_names(prepared(**columns).kinds).to_pylist()
    assert kinds == ["organisation", "couple", "person", "couple", "organisation", "person"]


@pytest.mark.parametrize(
    ("name", "wanted"),
    [
        ("John & Mary Smith", ["John", "Smith", "Mary", "Smith"]),
        ("Smith, John A. and Mary B.", ["John", "Smith", "Mary", "Smith"]),
        ("Mary Ann + John Smith Jr.", ["Mary", "Smith", "John", "Smith"]),
        ("Dr. John Smith & Ms. Mary Jones", ["John", "Smith", "Mary", "Jones"]),
        ("Jan en Els de Vries", ["Jan", "de Vries", "Els", "de Vries"]),
        ("Mr. and Mrs. John Smith", ["John", "Smith", None, "Smith"]),
        ("John Smith and wife", ["John", "Smith", None, "Smith"]),
        ("M. et Mme Dupont", [None, "Dupont", None, "Dupont"]),
        ("The Smith Family", [None, "Smith", None, "Smith"]),
    ],
)
def test_a_couple_has_two_partners(name, wanted):
    assert [each[0].as_py() for each in partners(pa.array([name]), Lookups())] == wanted


@pytest.mark.parametrize("how", ["learner", "consumer", "clean(full_name)"])
def test_a_couple_equals_itself_in_either_order_and_is_neither_partner(how):
    names = ["John & Mary Smith", "Mary and John Smith", "John Smith", "Mary Smith"]
    columns = at_one_home(*names)
    del columns["email"]
    assert numbered(resolved(columns, how)) == [0, 0, 1, 2]


@pytest.mark.parametrize("how", ["learner", "consumer", "email"])
def test_a_man_is_not_his_marriage_his_wife_or_his_foundation(how):
    names = ["Mr. John Smith", "John Smith", "Mr. and Mrs. John Smith", "Mrs. John Smith"]
    result = resolved(at_one_home(*names, "John Smith Foundation"), how)
    assert numbered(result) == [0, 0, 1, 2, 3]
    assert not sum(map(len, result.review()))


def test_a_junior_is_not_his_father():
    columns = at_one_home("John Smith Jr.", "Smith, John, Sr", "Mr. John Smith II")
    assert numbered(resolved(columns, "email")) == [0, 1, 0]


def test_a_couple_shares_a_household_with_each_partner_and_not_with_their_foundation():
    columns = at_one_home("Mary Jones & John Smith", "John Smith", "Mary Jones", "Smith Trust")
    del columns["email"]
    assert numbered(resolved(columns, "consumer"), "group_id") == [0, 0, 0, 1]


def test_a_record_of_unknown_kind_joins_one_side_and_a_verified_match_joins_both():
    columns = at_one_home("John Smith", "Smith", "Smith Foundation")
    first, unknown, last = numbered(resolved(columns, "email"))
    assert first != last
    assert unknown in (first, last)
    assert numbered(resolved(columns, "email", decisions_of(match=[(0, 2)]))) == [0, 0, 0]


def test_a_couples_record_does_not_link_its_partners():
    columns = columns_of(
        "full_name|email|phone",
        "John Smith        | john@example.com |",
        "John & Mary Smith | john@example.com | 614-555-0101",
        "Mary Smith        |                  | 614-555-0101",
    )
    assert numbered(resolved(columns, "email or phone")) == [0, 1, 2]


@pytest.mark.parametrize(
    "rows",
    [
        ("name|code", "Black and Decker drill|7", "Black Decker drill|7"),
        ("company|code", "Johnson & Johnson|7", "Johnson Inc|7"),
        ("customer name|code", "Blue Harbor|7", "Blue Harbor Holdings LLC|7"),
        ("company|contact name|code", "Acme|Mr. Ed Lee|7", "Acme|Mrs. Ann Roy|7", "Acme||7"),
        ("title|author first name|code", "Joins|John|7", "Joins|John and Mary|7"),
    ],
    ids=["products", "companies", "customers", "contacts", "papers"],
)
def test_kinds_do_not_part_things(rows):
    assert set(numbered(resolved(columns_of(*rows), "code"))) == {0}


@pytest.mark.parametrize("how", ["learner", "consumer"])
def test_the_merge_list_of_a_donor_file_is_right(how):
    made = generate_donors(500, seed=100)
    rows = pa.concat_tables(resolved(made.donors.to_pydict(), how).merge_list()).to_pylist()
    right = sum(made.truth[x["keep_id"]].entity == made.truth[x["drop_id"]].entity for x in rows)
    assert right >= 0.98 * len(rows)
    assert right >= 0.75 * (len(made.truth) - len({each.entity for each in made.truth.values()}))
