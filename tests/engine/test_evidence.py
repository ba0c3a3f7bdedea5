import pyarrow as pa
import pytest
from msgspec.structs import replace

from mastering.engine.core.decisions import Decisions, RefPair, Signature, Verdict
from mastering.engine.core.records import RecordRef
from mastering.engine.evaluation.customers import generate_customers
from mastering.engine.pipeline import run
from mastering.engine.settings import Matching, Method
from tests.engine.made_up import inputs_of
from tests.engine.written import columns_of, pair_of


def evidence_by_rules(rules, header, *rows, decisions=None):
    columns = {"id": [*map(str, range(len(rows)))], **columns_of(header, *rows)}
    tables, settings = inputs_of({"a": pa.table(columns)})
    settings = replace(settings, matching=Matching(Method.RULES, rules=rules))
    table = pa.concat_tables(run(tables, settings, decisions or Decisions({})).evidence())
    return {row["right_id"]: row for row in table.to_pylist()}


def test_each_merged_record_has_its_link_its_chain_and_both_records_values():
    signed = Signature("vera", "2026-01-02T03:04:05Z", "Phoned her")
    approved = tuple(RecordRef("a", x) for x in "567")
    rows = evidence_by_rules(
        ("code", "badge"),
        "code|badge|note",
        *("x|p|=1+1", "x|q|", "y|q|", "z||", "alone||", "m|n|o", "m||", "k||"),
        decisions=Decisions(
            {pair_of(2, 3): Verdict.MATCH},
            locks=[approved],
            signatures={pair_of(2, 3): signed, approved: Signature("abe")},
        ),
    )
    shown = ("link", "chain", "matched_by", "decided_by")
    assert {key: tuple(row[x] for x in shown) for key, row in rows.items()} == {
        "1": ("direct", "a 1 > a 0", "rule: code", None),
        "2": ("chain", "a 2 > a 1 > a 0", "rule: badge", None),
        "3": ("chain", "a 3 > a 2 > a 1 > a 0", "a verified match", "vera"),
        "6": ("direct", "a 6 > a 5", "rule: code", "abe"),
        "7": ("direct", "a 7 > a 5", "an approval", "abe"),
    }
    assert tuple(rows["3"][name] for name in Signature._fields) == signed
    values = ("left_note", "right_note", "left_badge", "right_badge", "score")
    assert [rows["1"][name] for name in values] == ["=1+1", None, "p", "q", None]


def test_a_large_cluster_costs_a_short_row_for_each_record():
    equal = evidence_by_rules(("code",), "code", *["x"] * 3_000)
    assert len(equal) == 2_999
    assert {row["link"] for row in equal.values()} == {"direct"}
    links = (f"c{n // 2}|b{(n + 1) // 2}" for n in range(3_000))
    chained = evidence_by_rules(("code", "badge"), "code|badge", *links)
    assert len(chained) == 2_999
    assert chained["100"]["chain"] == "a 100 > a 99 > a 98 > a 97 > a 96 > a 95 > …"


def test_no_match_gives_an_empty_table():
    assert evidence_by_rules(("code",), "code", "x", "y") == {}


def test_a_score_comes_with_the_reasons_that_its_explanation_gives():
    result = run(*inputs_of(generate_customers(300, seed=1).sources), Decisions({}))
    rows = pa.concat_tables(result.evidence()).to_pylist()
    assert len(rows) == result.record_count - result.entity_count
    dropped = pa.concat_tables(result.merge_list()).to_pylist()
    assert [x["right_id"] for x in rows] == [x["drop_id"] for x in dropped]
    for row in rows[:10]:
        ends = (RecordRef(row[f"{x}_source"], row[f"{x}_id"]) for x in ("left", "right"))
        explained = result.explain(RefPair.of(*ends))
        weightiest = max(explained.contributions[1:-2], key=lambda each: each.log_odds)
        assert row["score"] == pytest.approx(explained.score, abs=1e-3)
        assert row["reasons"].startswith(f"for: {weightiest.name}")
