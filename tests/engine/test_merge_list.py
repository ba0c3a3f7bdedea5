from itertools import combinations
from random import Random

import numpy as np
import pyarrow as pa
import pytest

from mastering.engine import pipeline
from mastering.engine.backends.dataset import in_memory
from mastering.engine.backends.memory import IN_MEMORY
from mastering.engine.clustering.related import Related
from mastering.engine.core.pairs import Pairs, Scored, split_keys
from mastering.engine.core.schema import Tag
from mastering.engine.merge_list.exact import exact_rule
from mastering.engine.merge_list.listing import Evidence, merge_list
from mastering.engine.merge_list.rules import Criterion, MergeRules
from mastering.engine.merge_list.stage import match_patterns
from mastering.engine.preparing.prepare import Prepared
from mastering.engine.settings import Matching, Method, Outputs
from mastering.engine.survivorship import rules as survivorship
from mastering.engine.survivorship.picking import Picker
from tests.engine.written import columns_of, data_of, decisions_of, pair_of

HEADER = "email|member|login|visits|home"
IGNORED = dict.fromkeys(HEADER.split("|")[1:], Tag.IGNORE)
CRITERIA = (
    Criterion(survivorship.Test.NOT_NULL, "member", name="Current membership"),
    Criterion(survivorship.Test.MAX, "login"),
    Criterion(survivorship.Test.MAX, "visits"),
)


def listed(rows, related=(), keep_apart=False, **decided):
    """Records with one email are a cluster."""
    data = data_of(tags=IGNORED, a=columns_of(HEADER, *rows))
    records, decisions = data.prepared, decisions_of(**decided)
    matching = Matching(Method.RULES, rules=(exact_rule(["Email"], records.schema),))
    rules, pairs = MergeRules(CRITERIA, "home", keep_apart), [pair_of(*x) for x in related]
    outputs, cleaned = Outputs(matching, merge_list=rules), in_memory(records)
    clusters = pipeline.match(cleaned, data.in_memory(), outputs, decisions, pairs).clusters
    matches, report = clusters.components.only(), match_patterns(cleaned, clusters.scored)
    found = merge_list(
        Picker(data.originals, Prepared(records, data.ignored()), matches.cluster_of),
        pa.array(matches.cluster_of).cast(pa.string()),
        rules,
        Related.among(data.originals, "home", pairs),
        decisions.among(records),
        Evidence(*matches.scored, 0.6, {"email": matches.rule_links[0]}, None, report),
    )
    return matches, (found.rows, found.suppressed)


def cells(table, *columns):
    return [" ".join(str(row[each]) for each in columns) for row in table.to_pylist()]


def same(count):
    return ["a@example.com||||"] * count


@pytest.mark.parametrize(
    ("first", "second", "outcome"),
    [
        ("|2024-05-01|9|", "gold|2020-01-01|1|", "1 0 Current membership"),
        ("x|2023-12-31|9|", "y|2024-01-01|1|", "1 0 highest or latest login"),
        ("||10|h", "|2024-05-01|9|", "1 0 highest or latest login"),
        ("||9|", "||10|", "1 0 highest or latest visits"),
        ("||3|", "||3|h", "1 0 most complete"),
        ("|||", "|||", "0 1 first by source and id"),
    ],
    ids=["the first", "the second", "a missing value loses", "both lack it", "none", "a tie"],
)
def test_the_first_criterion_on_which_two_records_differ_decides(first, second, outcome):
    _, (rows, _) = listed([f"a@example.com|{first}", f"a@example.com|{second}"])
    assert cells(rows, "keep_id", "drop_id", "reason") == [outcome]


def test_an_exact_pass_links_each_record_to_the_next_and_ignores_placeholders():
    emails = ["A@example.com", "none", "a@example.com", "none", "a@example.com", "a@example.com"]
    matches, (rows, _) = listed([f"{each}||||" for each in emails])
    assert [*zip(*split_keys(matches.scored.keys), strict=True)] == [(0, 2), (2, 4), (4, 5)]
    assert cells(rows, "keep_id", "drop_id", "pattern", "probability", "matched_by") == [
        f"0 {dropped} agree: email 1.0 rule: email" for dropped in (2, 4, 5)
    ]


@pytest.mark.parametrize("keep_apart", [False, True])
def test_suppressing_one_pair_does_not_lose_another(keep_apart):
    matches, (rows, suppressed) = listed(same(3), [(0, 1)], keep_apart)
    assert len(set(matches.clustering.cluster_of)) == 1 + keep_apart
    assert cells(rows, "keep_id", "drop_id") in (["0 2"], ["1 2"] * keep_apart)
    assert len(rows) == 1
    hidden = cells(suppressed, "id", "related_id", "reason")
    assert hidden == ["1 0 a listed relationship"]


def test_a_shared_household_suppresses_but_a_filler_in_its_column_does_not():
    homes = ["H1", "h1", "0", "0", "n/a", "n/a"]
    _, (rows, suppressed) = listed([f"a@example.com||||{home}" for home in homes])
    assert cells(rows, "drop_id") == ["2", "3", "4", "5"]
    assert cells(suppressed, "id", "reason") == ["1 the same home"]


@pytest.mark.parametrize("keep_apart", [False, True])
def test_a_verified_match_outranks_a_relationship(keep_apart):
    matches, (rows, _) = listed(same(2), [(0, 1)], keep_apart, match=[(0, 1)])
    assert cells(rows, "drop_id", "matched_by") == ["1 a person's decision"]
    assert [x.decision for x in matches.clustering.overruled] == ["relationship"] * keep_apart


@pytest.mark.parametrize("keep_apart", [False, True])
@pytest.mark.parametrize("seed", range(8))
def test_no_related_records_are_merged_and_none_is_left_off_without_cause(seed, keep_apart):
    random, size = Random(seed), 30
    emails = [f"{random.randrange(5)}x@example.com" for _ in range(size)]
    homes = [random.choice(["", "", "h1", "h2", "h3"]) for _ in range(size)]
    pairs = random.sample([*combinations(range(size), 2)], 60)
    rows = [f"{x}|||{random.randrange(4)}|{y}" for x, y in zip(emails, homes, strict=True)]
    matches, (rows, suppressed) = listed(rows, pairs, keep_apart)

    def are_related(one, other):
        return (min(one, other), max(one, other)) in pairs or homes[one] == homes[other] != ""

    sets = {}
    for row in rows.to_pylist():
        sets.setdefault(int(row["keep_id"]), [int(row["keep_id"])]).append(int(row["drop_id"]))
    merged = [each for members in sets.values() for each in members]
    assert len(merged) == len(set(merged))
    assert not any(are_related(*x) for members in sets.values() for x in combinations(members, 2))
    for row in suppressed.to_pylist():
        keep, cause = int(row["keep_id"]), int(row["related_id"])
        assert cause in sets.get(keep, [keep])
        assert are_related(int(row["id"]), cause)
    merged_away = len(rows) + len(suppressed) * (not keep_apart)
    assert merged_away == size - len(set(matches.clustering.cluster_of))
    assert len(suppressed)


def test_the_report_counts_each_pattern_and_gives_its_posterior():
    rows = ("Bob|Lee|Rome", "Robert|Lee|", "Bob|Lee|Rome", "Ann|Lee|Oslo")
    records = data_of(a=columns_of("first_name|last_name|city", *rows)).prepared
    pairs = Pairs.of(np.array([0, 0, 0, 1]), np.array([1, 2, 3, 2]))
    report = match_patterns(
        in_memory(records), IN_MEMORY.distribute([Scored(pairs, np.array([0.9, 1, 0.1, 0.7]))])
    )
    assert cells(report, "pairs", "posterior", "first_name", "last_name", "city") == [
        "2 0.8 partial agree missing",
        "1 1.0 agree agree agree",
        "1 0.1 disagree agree disagree",
    ]
    assert report["pattern"][0].as_py() == "agree: last_name; partial: first_name; missing: city"


def test_with_no_duplicates_the_list_is_empty():
    _, (rows, suppressed) = listed(["a@example.com||||", "b@example.com||||"])
    assert (len(rows), len(suppressed), rows.column_names[4]) == (0, 0, "reason")
