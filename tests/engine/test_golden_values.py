"""What reaches a golden record under default settings, and what the lineage says of the rest."""

from dataclasses import replace
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mastering.engine.core.arrays import renumber
from mastering.engine.core.schema import Schema, Tag, ValueRule
from mastering.engine.preparing.prepare import prepare
from mastering.engine.preparing.tagging import suggest_tag
from mastering.engine.survivorship.entities import Entities
from mastering.engine.survivorship.formats import formats_in
from mastering.engine.survivorship.rules import Action, ColumnRule, Survivorship
from tests.engine.made_up import records_of
from tests.engine.test_survivorship import entities, golden, lineage, pick
from tests.engine.written import columns_of

SUMMED = Survivorship(column_rules=(ColumnRule(("x",), Action.SUM),))


def apart(**sources):
    """Each record is an entity."""
    records = records_of(**sources)
    cluster_of = np.arange(len(records))
    return Entities(records, prepare(records), cluster_of, records.ids, Survivorship())


def warnings(made):
    return {row["attribute"]: row["warning"] for row in made.warnings()[1].to_pylist()}


def test_what_is_unfit_to_compare_is_kept():
    names = [f"{first}{second}ra" for first in "BCDFGHJ" for second in "aeiouy"]
    columns = {
        "first_name": names,
        "email": [f"info@{each.lower()}.example" for each in names],
        "address": ["1 Rest Home Road"] * 42,
        "phone": ["(212) 867-5309"] * 42,
        "birthdate": ["2000-01-01"] * 42,
        "amount": ["$0.00"] * 42,
        "member_id": ["2.21E+16"] * 42,
        "fax": ["212 867 5300"] * 41 + ["x12"],
    }
    made = apart(a=columns)
    assert set(made.prepared.ignored["attribute"].to_pylist()) == columns.keys() - {"first_name"}
    assert made.golden_table().drop_columns("entity_id").to_pydict() == columns


def test_only_fillers_and_what_a_manager_marked_are_dropped():
    row = "John|Doe|noemail@x.org|000-000-0000|1900-01-01|N/A|--|Staff"
    columns = columns_of("first_name|last_name|email|phone|birthdate|city|colour|team", row)
    made = apart(a=columns, schema=Schema(value_rules=(ValueRule(None, "staff"),)))
    assert [*made.golden_table().to_pylist()[0].values()] == ["0", "John", "Doe", *[None] * 6]


@pytest.mark.parametrize(
    ("header", "values", "kept", "reason"),
    [
        ("zip", ["81559", "60608", "60608-1234", "60608"], "60608", "most records agree"),
        ("phone", ["312 555 0199", "(312) 555-0101", "3125550101"], "(312) 555-0101", "most"),
        ("email", ["info@x.org", "ann@x.org"], "ann@x.org", "fewer people share it"),
        ("email", ["ann@x.org", "info@x.org", "INFO@x.org"], "info@x.org", "most records agree"),
        ("member_id", ["2.21E+16", "2.21E+16", "22100000000000017"], "22100000000000017", "sound"),
        ("status", ["N/A", "N/A", "Active"], "Active", "the only sound value"),
        ("last_gift_date", ["2020-01-05", "2020-01-05", "2024-06-01"], "2024-06-01", "latest"),
        ("updated", ["43855", "43855", "45365.5"], "45365.5", "latest"),
        ("created", ["25/06/2021", "03/04/2021", "04/03/2021"], "04/03/2021", "earliest"),
    ],
)
def test_the_better_value_wins_and_the_lineage_says_why(header, values, kept, reason):
    (row,) = lineage(entities(a={header: values}))
    assert row["value"] == kept
    assert reason in row["rule"]
    assert set(row["other_values"].split(" | ")) == set(values) - {kept}


def test_agreement_comes_before_the_preferred_source_and_that_before_the_newest():
    header = "colour|size|shape|updated|checked"
    sources = {
        "a": columns_of(header, "red|S|round|2020-01-01|2024-01-01", "red|M|flat|2023-01-01|"),
        "b": columns_of(header, "blue|L||2019-01-01|"),
    }
    rules = Survivorship(preferred_sources=("b",))
    assert [(x["value"], x["rule"]) for x in lineage(entities(rules, **sources))][:3] == [
        ("red", "most records agree"),
        ("L", "preferred source"),
        ("flat", "newest record"),
    ]
    assert golden(Survivorship(newest_by="checked"), **sources)["shape"] == "round"


@pytest.mark.parametrize(
    ("rows", "address"),
    [
        (["1 Oak St||Rome|11111|2020", "2 Elm St|||22222|2024"], "2 Elm St|||22222"),
        (["1 Oak St|Apt 4|Rome|11111|2020", "2 Elm St||Oslo||2024"], "2 Elm St||Oslo|"),
        (["1 Oak St||Rome|81559|2024", *["1 Oak St||Rome|60608|2020"] * 4], "1 Oak St||Rome|60608"),
        (["1 Oak St||Rome||2024", "1 Oak Street||Rome|11111|2020"], "1 Oak Street||Rome|11111"),
        (["1 Oak St|Apt 4|||2024", "1 Oak St|||11111|2020"], "1 Oak St|Apt 4||11111"),
        (["1 Oak St||||2020", "||Oslo|22222|2024", "||Oslo|22222|2024"], "1 Oak St|||"),
    ],
    ids=["a move", "no old unit", "one wrong code", "a fuller record", "two halves", "no street"],
)
def test_an_address_takes_no_part_of_another(rows, address):
    columns = columns_of("address|address 2|city|zip|updated", *(f"{x}-01-01" for x in rows))
    assert "|".join(each or "" for each in [*golden(a=columns).values()][1:5]) == address


def test_rows_combined_under_one_id_give_one_rows_address():
    columns = columns_of("id|address|address 2|zip", "1|1 Oak St||11111", "1|2 Elm St|Apt 4|22222")
    assert [*golden(a=columns).values()][1:] == ["2 Elm St", "Apt 4", "22222"]


def test_two_addresses_of_a_record_are_chosen_apart_and_a_base_record_keeps_its_own():
    header = "billing street|billing city|shipping street|shipping city"
    columns = columns_of(header, "1 Oak St|||", "2 Elm St|Oslo|3 Ash St|Rome")
    made = golden(Survivorship((pick("null", "shipping city"),)), a=columns)
    assert [*made.values()][1:] == ["1 Oak St", None, "3 Ash St", "Rome"]


def test_a_value_that_a_minority_holds_is_flagged():
    columns = columns_of("zip|colour|size", "81559|red|S", "60608|red|M", "60608|blue|")
    assert warnings(entities(a=columns)) == {}
    by_rule = entities(Survivorship((pick("max", "zip"),)), a=columns)
    assert warnings(by_rule) == {"zip": "only 1 of 3 records say so"}


TAGS = {
    Tag.FLAG: "do_not_mail,DoNotCall,Email Opt Out,HasOptedOutOfEmail,unsubscribed,no_mail,DNC",
    Tag.DECEASED: "deceased,IsDeceased,Verstorben",
    Tag.OPT_IN: "email_opt_in,Accepts Email Marketing,marketing consent,ok_to_mail,Newsletter",
    Tag.TOTAL: "total_giving,Lifetime Giving,Total Spent,gift_count,ytd_donations",
}


def test_flags_and_totals_are_suggested_from_their_headers():
    def suggested(header, *values):
        return suggest_tag(header, pa.chunked_array([values * 3]))

    for tag, headers in TAGS.items():
        assert {suggested(each, "1", "0") for each in headers.split(",")} == {tag}, tag
    assert suggested("total_giving", "1.2E+03", "ten") is Tag.TOTAL
    assert suggested("do_not_mail", "N", "Yes (by phone)") is Tag.FLAG
    others = [
        suggested("lifetime_giving_level", "Gold"),
        suggested("opt_out_date", "2024-01-05"),
        suggested("deceased name", "Robert Quill"),
        suggested("newsletter email", "ada@example.org"),
        suggested("total_price", "10.00"),
        suggested("last_gift_total", "10.00"),
    ]
    assert not TAGS.keys() & others


@pytest.mark.parametrize(
    ("header", "losing", "winning"),
    [
        ("do_not_mail", ["N", "false", "0"], "Y,yes,TRUE,t,1,1.0,-1,X,Ja,oui,Sí,✓,Opted out,DNM"),
        ("deceased", ["No", "No", "unknown"], "Y,Deceased"),
        ("email_opt_in", ["Y", "true", "1"], "N,no,FALSE,0,Nein,declined,unsubscribed"),
        ("email_opt_in", [None, "N/A", None], "Y"),
    ],
)
def test_the_answer_that_restricts_wins_over_any_majority_and_base_rule(header, losing, winning):
    answers = winning.split(",")
    records = records_of(a={header: [x for each in answers for x in (*losing, each)]})
    for rules in (Survivorship(), Survivorship((pick("highest occurrence", header),))):
        made = Entities(records, prepare(records), np.arange(len(records)) // 4, None, rules)
        assert made.golden.columns[header].values.to_pylist() == answers


@pytest.mark.parametrize("tag", [Tag.NUMBER, Tag.TEXT, Tag.IGNORE, Tag.TOTAL])
def test_a_sum_has_every_row_of_an_id_and_every_sign_and_names_what_it_cannot_read(tag):
    amounts = ["50", "50", "25", "40.00-", "(0.10)", "$0.00", "0.30", "N/A", "-", "ten", "5K"]
    columns = {"id": ["1", "1", "1", *"23456789"], "x": amounts}
    made = entities(SUMMED, a=columns, tags={"x": tag})
    assert made.golden_table()["x"].to_pylist() == ["85.20"]
    assert warnings(made) == {"x": 'unreadable, and not in the total: "ten", "5K"'}


def test_a_total_is_added_up_by_default_in_each_sources_own_format():
    sources = {"a": {"total_giving": ["1.200", "0,50"]}, "b": {"total_giving": ["1,200"]}}
    assert golden(**sources)["total_giving"] == "2400.50"
    whole = entities(**sources)
    few = whole.originals.take(np.array([0, 2]))
    some = Entities(few, prepare(few), np.zeros(2, int), whole.ids, whole.rules)
    assert (
        replace(some, formats=formats_in(whole.originals)).golden.sums["total_giving"][0].as_py()
        == "2400"
    )
    assert golden(a={"total_giving": ["$0.00"]})["total_giving"] == "$0.00"


VALUES = {
    "name": ["Ann Lee", "ANN LEE", "Anne Lee", "John Doe"],
    "email": ["ann@x.org", "info@x.org", "not an email"],
    "address": ["1 Oak St", "1 Oak Street", "2 Elm St"],
    "zip": ["60608", "81559"],
    "do_not_mail": ["Y", "N", "maybe"],
    "total_giving": ["50", "0.10", "-25.05", "ten"],
    "updated": ["2020-01-01", "2024-01-01"],
}
TAGGED = {"name": Tag.FULL_NAME, "do_not_mail": Tag.FLAG, "total_giving": Tag.TOTAL}
ROWS = st.fixed_dictionaries(
    {"id": st.sampled_from("123456")} | {x: st.sampled_from([None, *y]) for x, y in VALUES.items()}
)
RULES = [
    Survivorship(),
    Survivorship((pick("max", "updated"),)),
    Survivorship(fill_blanks=False),
    Survivorship(column_rules=(ColumnRule(("address", "zip"), pick=pick("min", "updated")),)),
    Survivorship(column_rules=(ColumnRule(("name",), Action.COLLECT),)),
]


@settings(max_examples=30, deadline=None)
@given(st.lists(ROWS, min_size=1, max_size=10), st.sampled_from(RULES), st.integers(1, 4))
def test_every_value_reaches_its_golden_record_or_the_lineage_says_what_beat_it(rows, rules, size):
    records = records_of(a={name: [row[name] for row in rows] for name in rows[0]}, tags=TAGGED)
    ids = [str(int(each) // size) for each in records.ids.to_pylist()]
    cluster_of = renumber(np.array(ids, int))
    made = Entities(records, prepare(records), cluster_of, pa.array(ids).unique(), rules)
    golden = {row["entity_id"]: row for row in made.golden_table().to_pylist()}
    lines = {(row["entity_id"], row["attribute"]): row for row in lineage(made)}
    for row in rows:
        entity = str(int(row["id"]) // size)
        for name in (name for name in VALUES if row[name]):
            line = lines[entity, name]
            assert line["value"] == golden[entity][name]
            assert row[name] in (line["value"], *(line["other_values"] or "").split(" | "))
            assert line["rule"]
        assert golden[entity]["do_not_mail"] == "Y" or row["do_not_mail"] != "Y"
        assert (row["total_giving"] != "ten") or "ten" in lines[entity, "total_giving"]["warning"]

    def total(rows):
        return sum(Decimal(x) for row in rows if (x := row["total_giving"]) not in (None, "ten"))

    assert total(golden.values()) == total(rows)
