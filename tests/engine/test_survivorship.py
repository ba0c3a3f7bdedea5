import numpy as np
import pyarrow as pa
import pytest

from mastering.engine.preparing.prepare import prepare
from mastering.engine.results import Entities
from mastering.engine.survivorship import rules
from mastering.engine.survivorship.rules import Action, ColumnRule, Pick, Survivorship
from tests.engine.made_up import records_of

ALICE = {
    "row": ["first", "second", "third"],
    "city": ["Albuquerque", "Tucson", "Tucson"],
    "updated": ["2015-06-26", "2012-05-15", "2012-01-08"],
    "spent": ["9", "100", "20.5"],
    "note": [None, None, "moved"],
}


def pick(test, attribute="", value="", **more):
    return Pick(rules.Test(test), attribute, value, **more)


def golden(survivorship=None, **sources):
    """Of one cluster that holds all the records."""
    records = records_of(**sources or {"a": ALICE})
    cluster_of, survivorship = np.zeros(len(records), int), survivorship or Survivorship()
    entities = Entities(records, prepare(records), cluster_of, pa.array(["E"]), survivorship)
    return entities.golden_table().to_pylist()[0]


def base(*picks, **options):
    return golden(Survivorship(picks, **options))["row"]


@pytest.mark.parametrize(
    ("rule", "row"),
    [
        (("max", "updated"), "first"),
        (("min", "updated"), "third"),
        (("max", "spent"), "second"),
        (("min", "spent"), "first"),
        (("longest", "city"), "first"),
        (("shortest", "spent"), "first"),
        (("lowest occurrence", "city"), "first"),
        (("null", "note"), "first"),
        (("not null", "note"), "third"),
        (("equal to", "city", "albuquerque"), "first"),
        (("not equal to", "city", "Tucson"), "first"),
        (("greater than", "spent", "21"), "second"),
        (("at least", "updated", "June 26, 2015"), "first"),
        (("less than", "spent", "10"), "first"),
        (("at most", "spent", "9"), "first"),
        (("most complete",), "third"),
    ],
    ids=str,
)
def test_each_test_picks_its_record(rule, row):
    assert base(pick(*rule)) == row


def test_a_chained_rule_looks_only_at_what_the_one_before_left():
    commonest = pick("highest occurrence", "city")
    assert base(commonest, pick("max", "updated", chained=True)) == "second"
    assert base(commonest, pick("max", "updated")) == "first"


def test_a_chain_that_leaves_none_picks_nothing_unless_it_stops_at_one():
    chain = (
        pick("highest occurrence", "city"),
        pick("max", "updated", chained=True),
        pick("greater than", "updated", "2013-01-01", chained=True),
    )
    assert base(*chain) == base() == "third"
    assert base(*chain, stop_at_one=True) == "second"


def test_source_priority_and_ties_do_not_depend_on_the_order_of_files():
    sources = {name: {"city": [name.upper() * 3]} for name in "bca"}
    assert golden(**sources)["city"] == "AAA"
    trusted = Survivorship((pick("source priority", sources=("c", "a")),))
    assert golden(trusted, **sources)["city"] == "CCC"


def test_a_column_rule_copies_its_attributes_together_even_a_blank():
    newest = ColumnRule(("city", "note"), pick=pick("max", "updated"))
    made = golden(Survivorship(column_rules=(newest,)))
    assert (made["row"], made["city"], made["note"]) == ("third", "Albuquerque", None)


def test_values_are_collected_once_each_or_summed():
    combined = (ColumnRule(("city",), Action.COLLECT), ColumnRule(("spent",), Action.SUM))
    made = golden(Survivorship(column_rules=combined))
    assert (made["city"], made["spent"]) == ("Albuquerque | Tucson", "129.5")


def test_with_no_rules_blanks_are_filled_spelling_is_kept_and_no_bad_value_survives():
    columns = {
        "name": ["ANN  lee", "Ann Lee"],
        "email": ["noemail@x.org", "Ann@X.org"],
        "phone": ["(312) 555-0101", None],
        "city": ["Oslo", "N/A"],
        "note": ["unknown", None],
    }
    assert [*golden(a=columns).values()] == [
        "E",
        "ANN  lee",
        "Ann@X.org",
        "(312) 555-0101",
        "Oslo",
        None,
    ]
