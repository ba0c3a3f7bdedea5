from collections import Counter

import numpy as np
import pytest

from mastering.engine.backends.dataset import dataset_of, runs_of_rows
from mastering.engine.backends.disk import LEAST_MEMORY, Disk
from mastering.engine.blocking.advice import clause_advice, estimate_advice, model_advice
from mastering.engine.blocking.estimate import estimate_pairs
from mastering.engine.blocking.model import (
    Clause,
    Equal,
    Function,
    Key,
    Nearest,
    Prefix,
    SameKey,
    Similar,
)
from mastering.engine.blocking.partitioned_estimate import estimate_in_partitions
from mastering.engine.blocking.sampling import Limits
from mastering.engine.comparing.stage import index_records
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.progress import unwatched
from mastering.engine.core.schema import Tag, Tokenizer
from tests.engine.blocking.brute_force import generated, model_of, random_index
from tests.engine.made_up import index_of

NO_MATCHES = Pairs(np.empty(0, np.int64))
MIXED = [[Nearest(None, 3)], [Equal("word"), Nearest("text", 2)], [Similar("text", 0.8)]]


def counts(index, model):
    """In all, by clause, and by that clause only."""
    found, bits = (
        Counter(generated(index, model).values()),
        [1 << n for n in range(len(model.clauses))],
    )
    by_clause = [sum(count for clauses, count in found.items() if clauses & bit) for bit in bits]
    return [found.total(), *by_clause, *(found[bit] for bit in bits)]


def figures(estimate, ending=""):
    parts = [
        getattr(each, name + ending) for name in ("pairs", "only_here") for each in estimate.clauses
    ]
    return [getattr(estimate, "pairs" + ending), *parts]


@pytest.mark.parametrize("grouped", [False, True])
def test_a_cheap_model_is_counted_exactly(grouped):
    index, model = random_index(0), model_of(*MIXED, group_identical=grouped)
    estimate = estimate_pairs(index, model, NO_MATCHES, seed=0)
    assert figures(estimate) == counts(index, model)
    assert figures(estimate, "_interval") == [(each, each) for each in figures(estimate)]


def in_partitions(index, model, matches, folder):
    backend, records = Disk(folder, LEAST_MEMORY), index.records
    parts = backend.distribute(map(records.take, runs_of_rows(len(records), 3)))
    return estimate_in_partitions(
        index_records(dataset_of(backend, parts)), model, matches, unwatched
    )


@pytest.mark.parametrize("grouped", [False, True])
def test_partitions_give_the_estimate_that_memory_does(grouped, tmp_path):
    clauses = [Equal("word")], [Prefix("text", 2)], [Equal("word"), Prefix("text", 1)]
    index, model = random_index(0), model_of(*clauses, group_identical=grouped)
    matches = Pairs.of(np.arange(20), np.arange(20, 40))
    expected = estimate_pairs(index, model, matches, seed=0)
    found = in_partitions(index, model, matches, tmp_path)
    assert figures(found) == counts(index, model)
    assert found.lost == expected.lost != []
    assert found.grouped_pairs == expected.grouped_pairs
    assert found.block_sizes == expected.block_sizes
    assert found.largest_blocks[0].records == expected.largest_blocks[0].records


def test_partitions_past_the_budget_make_no_pairs_and_give_bounds(tmp_path):
    index = index_of(
        a={
            "street": ["Elm"] * 30 + ["Oak"] * 5,
            "city": ["Oslo"] * 4 + [*"abcdefghijklmnopqrstuvwxyz12345"],
        }
    )
    model = model_of([Equal("street")], [Equal("city")], pair_budget=100)
    found = in_partitions(index, model, NO_MATCHES, tmp_path)
    assert found.pairs_interval == (435 + 10, 435 + 10 + 6)
    assert str(found.largest_blocks[0]).lower().startswith("30 records, 30 with")
    assert "past the budget" in next(estimate_advice(model, found))


@pytest.mark.parametrize("grouped", [False, True])
def test_samples_centre_on_the_true_counts_and_their_intervals_hold_them(grouped):
    index, model = random_index(0, size=250), model_of(*MIXED, group_identical=grouped)
    limits, truth = Limits(first_sample=100, effort=40_000), np.array(counts(index, model))
    estimates = [
        estimate_pairs(index, model, NO_MATCHES, seed, limits=limits) for seed in range(25)
    ]
    assert all(each.sampled_records < len(index.records) for each in estimates)
    assert np.mean([figures(each) for each in estimates], axis=0) == pytest.approx(truth, rel=0.1)
    low, high = np.array([figures(each, "_interval") for each in estimates]).T
    assert ((truth >= low.T) & (truth <= high.T)).mean() >= 0.9
    assert np.median((high - low)[0]) < 0.25 * truth[0]


def test_comparisons_and_blocks_are_the_work_of_the_search():
    index = index_of(a={"key": ["x", "x", "x", "y", None], "motto": ["a", "a", "b", "a", "a"]})
    model = model_of([Equal("key"), Equal("motto", is_null=True)])
    estimate = estimate_pairs(index, model, NO_MATCHES, seed=0)
    assert (estimate.pairs, estimate.comparisons, estimate.blocks_per_record) == (1, 3, 0.8)


@pytest.mark.parametrize("term", [Prefix("street", 6), Similar("street", 0.8)], ids=str)
def test_a_filler_is_named_and_advised_against(term):
    streets = ["123 My Address St"] * 400 + [f"{n} Elm St" for n in range(100)]
    model = model_of([term], pair_budget=1_000)
    estimate = estimate_pairs(index_of(a={"street": streets}), model, NO_MATCHES, seed=0)
    (blame,) = estimate.largest_blocks[0].values
    assert (blame.value, blame.records) == ("123 MY ADDRESS STREET", 400)
    assert estimate.block_sizes[-1].smallest <= 400 <= estimate.block_sizes[-1].largest
    budget, comparisons = estimate_advice(model, estimate)
    assert "budget" in budget
    assert "over 100 comparisons" in comparisons


@pytest.mark.parametrize(
    ("term", "key"),
    [
        (Prefix("note", 1), 'the prefix "2" of note'),
        (SameKey("note", Key.DIGITS), 'the digits "2" of note'),
        (Similar("note", 0.1), '"ELM" in note'),
    ],
    ids=str,
)
def test_a_block_is_not_blamed_on_a_value_that_few_of_its_records_hold(term, key):
    notes = [f"2{one}{other} elm" for one in "abcdef" for other in "ghijkl"]
    index = index_of(tags={"note": Tag.TEXT}, a={"note": notes + notes[:1] + ["oak"] * 2})
    largest = estimate_pairs(index, model_of([term]), NO_MATCHES, seed=0).largest_blocks[0]
    assert (largest.records, largest.keys, largest.values) == (37, (key,), ())


def test_a_lost_match_is_listed_with_the_terms_that_it_fails():
    index = index_of(
        ["b"],
        a={"name": ["ada quill", "ada quil", "zzz"], "town": ["x", "y", "x"]},
        b={"name": ["bo", "bo"]},
    )
    model = model_of([Equal("town"), Prefix("name", 1)], [Nearest("name", 1)])
    estimate = estimate_pairs(
        index, model, Pairs.of(np.array([0, 0, 3]), np.array([1, 2, 4])), seed=0
    )
    assert [(each.right.id, each.failed_terms) for each in estimate.lost] == [
        ("2", [["same first 1 of name"], ["each row's most similar row by name"]]),
        ("1", []),
    ]


@pytest.mark.parametrize(
    ("terms", "word"),
    [
        ([Equal("short")] * 5, "four terms"),
        ([Similar("short", 0.4)], "under 50%"),
        ([Similar("long", 0.8, tokenizer=Tokenizer.TRIGRAMS)], "trigrams are slow"),
        ([Similar("long", 0.8)], "Jaccard"),
    ],
)
def test_advice_appears_where_it_applies(terms, word):
    (line,) = clause_advice(Clause(tuple(terms)), {"long": 200, "short": 10})
    assert word in line


def test_a_sound_model_gets_no_advice():
    terms = (
        Similar("long", 0.8, Function.JACCARD),
        Similar("short", 0.8, tokenizer=Tokenizer.TRIGRAMS),
    )
    assert not [*clause_advice(Clause(terms), {"long": 200}), *model_advice(model_of(terms))]
    assert [*model_advice(model_of(terms, terms))]


@pytest.mark.parametrize(
    ("terms", "why"),
    [
        ([Equal("town")], ""),
        ([Equal("empty")], 'No record has a value in "empty"'),
        ([Equal("code"), Equal("name")], 'Fewer than two records have values in "code" and "name"'),
        ([Equal("code")], 'Only "b" has values in "code", and its rows are not compared'),
        ([Equal("name")], "No two records that may be compared have alike values"),
        ([Equal("town"), Equal("name", is_null=True)], "no two pass every term"),
    ],
)
def test_a_clause_that_finds_no_pairs_says_why(terms, why):
    index = index_of(
        ["b"],
        a={"name": ["ada", "bo"], "town": ["oslo", "oslo"], "empty": ["", ""]},
        b={"code": ["k1", "k1"]},
    )
    (clause,) = estimate_pairs(index, model_of(terms), NO_MATCHES, seed=0).clauses
    assert why in clause.why_none
    assert bool(clause.pairs) != bool(clause.why_none)
