import numpy as np
import pyarrow as pa
import pytest

from mastering.engine.preparing.prepare import prepare
from mastering.engine.survivorship import rules
from mastering.engine.survivorship.entities import Entities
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


def entities(survivorship=None, **sources):
    """Of one cluster that holds all the records."""
    records = records_of(**sources or {"a": ALICE})
    cluster_of, survivorship = np.zeros(len(records), int), survivorship or Survivorship()
    return Entities(records, prepare(records), cluster_of, pa.array(["E"]), survivorship)


def golden(survivorship=None, **sources):
    return entities(survivorship, **sources).golden_table().to_pylist()[0]


def lineage(entities):
    return entities.lineage()[1].to_pylist()


def test_the_lineage_is_the_same_in_batches(monkeypatch):
    records = records_of(a=ALICE)
    cluster_of, ids = np.arange(len(records)) % 3, pa.array(["E", "F", "G"])
    several = Entities(records, prepare(records), cluster_of, ids, Survivorship())
    whole = lineage(several)
    monkeypatch.setattr("mastering.engine.survivorship.entities._CLUSTERS_A_BATCH", 2)

    assert lineage(several) == whole
    assert [*dict.fromkeys(each["entity_id"] for each in whole)] == ["E", "F", "G"]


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
    assert base(*chain) == base(pick("most complete")) == "third"
    assert base(*chain, stop_at_one=True) == "second"


@pytest.mark.parametrize(
    ("picks", "reason"),
    [
        ([pick("highest occurrence", "city")], "base rule 1: highest occurrence (city)"),
        (
            [pick("max", "spent"), pick("max", "updated", chained=True)],
            "base rule 1: max (spent)",
        ),
        (
            [pick("highest occurrence", "city"), pick("max", "updated", chained=True)],
            "base rule 2: max (updated)",
        ),
        ([pick("not null", "city")], "most complete record"),
        ([pick("equal to", "city", "Oslo")], "most complete record"),
    ],
    ids=["a shortlist", "the first of a chain", "the last of a chain", "all tie", "none passes"],
)
def test_the_lineage_names_the_rule_that_decided(picks, reason):
    assert lineage(entities(Survivorship(tuple(picks))))[0]["rule"] == reason


@pytest.mark.parametrize("column", ["updated", "anything"])
@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("2024-03-01T10:00:00+09:00", "2024-03-01T05:00:00Z"),
        ("2024-03-02T01:00:00.5+02:00", "2024-03-01T20:00:00-05:00"),
        ("2024-03-01 12:00 +0545", "2024-03-01 11:59 +0530"),
        ("2024-03-01 12:00:00+01", "2024-03-01 11:30:00"),
        ("3/1/2024 1:00 PM EST", "3/1/2024 11:00 AM PST"),
        ("Fri, 1 Mar 2024 12:00:00 GMT+0100", "Fri, 1 Mar 2024 11:30:00 GMT"),
    ],
)
def test_the_newest_is_the_latest_moment_in_any_time_zone(column, earlier, later):
    newest = Survivorship((pick("max", column),))
    assert golden(newest, a={column: [earlier, later]})[column] == later


def test_source_priority_and_ties_do_not_depend_on_the_order_of_files():
    sources = {name: {"city": [name.upper() * 3]} for name in "bca"}
    assert golden(**sources)["city"] == "AAA"
    trusted = Survivorship((pick("source priority", sources=("c", "a")),))
    assert golden(trusted, **sources)["city"] == "CCC"


def test_a_column_rule_copies_its_attributes_together_even_a_blank():
    newest = ColumnRule(("city", "note"), pick=pick("max", "updated"))
    made = golden(Survivorship(column_rules=(newest,)))
    assert (made["city"], made["note"]) == ("Albuquerque", None)


def test_values_are_collected_once_each_or_summed():
    combined = (ColumnRule(("city",), Action.COLLECT), ColumnRule(("spent",), Action.SUM))
    made = golden(Survivorship(column_rules=combined))
    assert (made["city"], made["spent"]) == ("Albuquerque | Tucson", "129.5")


def test_with_no_rules_blanks_are_filled_spelling_is_kept_and_no_filler_survives():
    columns = {
        "name": ["ANN  lee", "Ann Lee"],
        "email": ["noemail@x.org", "Ann@X.org"],
        "phone": ["(312) 555-0101", None],
        "city": ["Oslo", "N/A"],
        "colour": ["unknown", None],
    }
    assert [*golden(a=columns).values()] == [
        "E",
        "ANN  lee",
        "Ann@X.org",
        "(312) 555-0101",
        "Oslo",
        None,
    ]
