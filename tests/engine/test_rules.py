import random
from itertools import combinations

import networkx as nx
import pyarrow as pa
import pytest

from mastering.engine.core.errors import InputError
from mastering.engine.core.records import Records, SourceTable
from mastering.engine.core.schema import Attribute, Feed, Schema, SourceSpec, Tag, ValueRule
from mastering.engine.preparing.prepare import prepare
from mastering.engine.rules import equality
from mastering.engine.rules.data import Data
from tests.engine.made_up import data_of

ALICE_AND_BOB = {
    "NAME": ["Alice", "Alice", "Bob", "Bob"],
    "EMAIL1": ["al@x.org", "ali@x.org", "bob@x.org", "rob@x.org"],
    "EMAIL2": [None, "al@x.org", None, None],
}


def links_by_rule(data, rules):
    return [each.only() for each in equality.links_by_rule(data.in_memory(), rules)]


def sets(columns, *rules):
    data = data_of(a=columns)
    graph = nx.empty_graph(len(data.originals))
    for links in links_by_rule(data, rules):
        graph.add_edges_from(zip(links.left.tolist(), links.right.tolist(), strict=True))
    return sorted(map(sorted, nx.connected_components(graph)))


@pytest.mark.parametrize(
    ("rule", "count"), [("NAME", 2), ("NAME and EMAIL1", 4), ("NAME and (EMAIL1 or EMAIL2)", 3)]
)
def test_alice_and_bob(rule, count):
    assert len(sets(ALICE_AND_BOB, rule)) == count


def test_a_column_compares_originals_and_an_attribute_cleaned_values():
    columns = {"Home Phone": ["(312) 555-0101", "312.555.0101", None, None]}
    assert sets(columns, '"Home Phone"') == [[0], [1], [2], [3]]
    assert sets(columns, "phone") == [[0, 1], [2], [3]]


@pytest.mark.parametrize("rule", ["email", "EMAIL2", "code", "clean(code)", "phone", "street"])
def test_a_bad_value_satisfies_no_rule(rule):
    """Records 0 and 1 share a bad value, and 2 and 3 a good one."""
    columns = {
        "email": ["N/A", "N/A", "al@x.org", "al@x.org"],
        "EMAIL2": ["noemail@x.org", "noemail@x.org", "bo@x.org", "bo@x.org"],
        "EMAIL3": ["cy@x.org", "di@x.org", None, None],
        "code": ["unknown", "unknown", "7", "7"],
        "phone": ["312 555 0199", "312 555 0199", "312 555 0101", "312 555 0101"],
        "street": ["n/a", "n/a", "Elm St", "Elm St"],
        "number": ["1", "2", "3", "4"],
    }
    feeds = {name: Feed((name,)) for name in ("email", "code", "phone")}
    feeds |= {"more": Feed(("EMAIL2", "EMAIL3")), "home": Feed(("number", "street"), joined=True)}
    tags = (Tag.EMAIL, Tag.IGNORE, Tag.PHONE, Tag.EMAIL, Tag.ADDRESS)
    marked = ValueRule("phone", "3125550199")
    schema = Schema(tuple(map(Attribute, feeds, tags)), (SourceSpec("a", feeds),), (marked,))
    tables = {"a": SourceTable(pa.array([*"0123"]), pa.table(columns))}
    originals = Records.union(schema, tables)
    (links,) = links_by_rule(Data.of(originals, prepare(originals), lambda: tables), (rule,))
    assert (links.left.tolist(), links.right.tolist()) == ([2], [3])


def test_equal_records_cost_one_link_each():
    (links,) = links_by_rule(data_of(a={"code": ["x"] * 5_000}), ("code",))
    assert len(links) == 4_999


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("NAME and", "character 9: a name is missing"),
        ("(NAME or EMAIL1", "parenthesis is not closed"),
        ("NAME EMAIL1", "character 6: .*Put AND or OR"),
        ('"NAME', "quote is empty or not closed"),
        ("NAME or NAEM", 'character 9: .*Did you mean "NAME"'),
        ("(" * 500 + "NAME", "20 deep"),
    ],
)
def test_a_wrong_rule_says_where_and_why(rule, message):
    with pytest.raises(InputError, match=message):
        sets(ALICE_AND_BOB, rule)


def random_rule(chance, depth):
    """A name, or an operator and its parts."""
    if depth == 0 or chance.random() < 0.3:
        return chance.choice("pqrs")
    return chance.choice(["and", "or"]), [random_rule(chance, depth - 1) for _ in range(2)]


def written(rule, within="or"):
    if isinstance(rule, str):
        return rule
    text = f" {rule[0]} ".join(written(part, rule[0]) for part in rule[1])
    return f"({text})" if (within, rule[0]) == ("and", "or") else text


def alternatives(rule):
    is_or = not isinstance(rule, str) and rule[0] == "or"
    return [each for part in rule[1] for each in alternatives(part)] if is_or else [rule]


def holds(rule, one, other):
    if not isinstance(rule, str) and rule[0] == "and":
        return all(holds(part, one, other) for part in rule[1])
    names = [each for each in alternatives(rule) if isinstance(each, str)]
    shared = {one[name] for name in names} & {other[name] for name in names}
    return bool(shared - {None}) or any(
        holds(each, one, other) for each in alternatives(rule) if each not in names
    )


@pytest.mark.parametrize("seed", range(40))
def test_random_rules_agree_with_brute_force(seed):
    chance = random.Random(seed)
    values = [None, None, *(f"v{number}" for number in range(chance.choice([4, 12, 40])))]
    rows = [{name: chance.choice(values) for name in "pqrs"} for _ in range(25)]
    rules = [random_rule(chance, 3) for _ in range(chance.randint(1, 2))]
    graph = nx.empty_graph(len(rows))
    graph.add_edges_from(
        (left, right)
        for left, right in combinations(range(len(rows)), 2)
        if any(holds(rule, rows[left], rows[right]) for rule in rules)
    )
    columns = {"id": [f"{n:02}" for n in range(25)], **{x: [r[x] for r in rows] for x in "pqrs"}}
    assert sets(columns, *map(written, rules)) == sorted(
        map(sorted, nx.connected_components(graph))
    )


def test_any_text_is_a_rule_or_gets_a_clean_error():
    chance, data = random.Random(0), data_of(a=ALICE_AND_BOB)
    pieces = ["NAME", "email1", " and ", " OR ", "(", ")", '"', "'", "`", "clean", "\0", "é", " "]
    outcomes = set()
    for _ in range(1_500):
        try:
            links_by_rule(data, ("".join(chance.choices(pieces, k=chance.randint(0, 6))),))
            outcomes.add("a rule")
        except InputError:
            outcomes.add("refused")
    assert len(outcomes) == 2
