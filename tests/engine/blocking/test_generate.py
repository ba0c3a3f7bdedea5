import random
from collections import Counter

import numpy as np
import pytest
from msgspec.structs import replace

from benchmarks.evaluation import steps
from mastering.engine.blocking import blocker
from mastering.engine.blocking.checking import check_model
from mastering.engine.blocking.model import (
    Equal,
    Function,
    Key,
    Nearest,
    Prefix,
    SameKey,
    Similar,
    Unit,
    Within,
)
from mastering.engine.blocking.stage import find_pairs
from mastering.engine.comparing.stage import Indexed
from mastering.engine.core.decisions import Decisions
from mastering.engine.core.errors import InputError
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.schema import Tokenizer
from tests.engine.blocking.brute_force import expected, generated, model_of, random_index
from tests.engine.made_up import index_of

TERMS = [
    Equal("word"),
    Prefix("text", 2),
    *(SameKey("email" if key is Key.EMAIL_NAME else "text", key) for key in Key),
    *(
        Similar(
            "text", threshold, function, tokenizer, idf, "[ i]" * (tokenizer is Tokenizer.REGEX)
        )
        for tokenizer in Tokenizer
        for function in Function
        for idf, threshold in [(True, 0.6), (False, 0.5)]
    ),
    Similar("text", 1.0),
    Within("amount", 0),
    Within("amount", 0.1),
    Within("amount", 20, Unit.PERCENT),
    Within("day", 3, Unit.DAYS),
    Within("place", 60, Unit.KILOMETRES),
]


@pytest.fixture(scope="module")
def index():
    return random_index(0, size=36)


@pytest.mark.parametrize("term", TERMS, ids=str)
def test_each_term_finds_exactly_what_brute_force_finds(index, term):
    assert generated(index, model_of([term])) == expected(index, model_of([term])) != {}


@pytest.mark.parametrize("seed", range(12))
def test_a_random_model_finds_exactly_what_brute_force_finds_in_small_batches(seed, monkeypatch):
    monkeypatch.setattr(blocker, "_BATCH_COMPARISONS", 60)
    chance, index = random.Random(seed), random_index(seed)
    clauses = [
        [chance.choice(TERMS)]
        + [replace(x, is_null=chance.random() < 0.5) for x in chance.sample(TERMS, more)]
        for more in (0, 1, 2)
    ]
    assert generated(index, model_of(*clauses)) == expected(index, model_of(*clauses))


def test_is_null_also_passes_when_either_value_is_missing():
    index = index_of(a={"key": ["x", "x", "x", "y"], "motto": ["a", "b", None, None]})
    assert set(generated(index, model_of([Equal("key"), Equal("motto", is_null=True)]))) == {
        (0, 2),
        (1, 2),
    }


def test_sorted_names_find_a_given_name_and_a_surname_that_were_swapped():
    index = index_of(a={"first_name": ["Ada", "Quill", "Ada"], "surname": ["Quill", "Ada", "Tern"]})
    assert set(generated(index, model_of([SameKey("first_name", Key.SORTED_NAMES)]))) == {(0, 1)}


@pytest.mark.parametrize("seed", range(3))
def test_each_record_gets_its_nearest_among_those_that_share_its_key(seed):
    index = random_index(seed)
    found = generated(index, model_of([Prefix("word", 1), Nearest("text", 2)]))
    allowed = expected(index, model_of([Prefix("word", 1)]))
    vectors = index.vectors("text", Tokenizer.TRIGRAMS).toarray()
    alike = vectors @ vectors.T
    assert all(alike[pair] > 0 and pair in allowed for pair in found)
    for row in np.flatnonzero(index.records.source_of == 0):
        best, kept = (
            sorted(
                filter(
                    None, (alike[i, j] for i, j in pairs if i == row and index.records.source_of[j])
                )
            )[-2:]
            for pairs in (allowed, found)
        )
        if len(index.records.values["word"][row]) == 1:
            assert kept == pytest.approx(best, abs=1e-5)


@pytest.mark.parametrize("seed", range(3))
def test_grouping_scores_fewer_pairs_and_stands_for_the_same_ones(seed):
    index, clauses = random_index(seed, duplicate_free=()), [[Prefix("text", 2)], [Equal("email")]]
    model = model_of(*clauses, group_identical=True)
    run, spelled_out = steps.find_pairs(index, model), generated(index, model)
    assert spelled_out.keys() >= expected(index, model).keys()
    assert all(
        run.leader_of.whole()[i] == run.leader_of.whole()[j]
        for i, j in spelled_out.keys() - expected(index, model).keys()
    )
    assert len(run.pairs.only()) < len(spelled_out) == run.counts(2)[0]


@pytest.mark.parametrize("group_identical", [False, True])
@pytest.mark.parametrize("term", [Equal("email"), Nearest(None, 2)], ids=["keys", "neighbours"])
def test_a_search_from_a_few_records_finds_their_pairs_and_no_false_ones(term, group_identical):
    index = random_index(0, duplicate_free=())
    model = model_of([Prefix("text", 2)], [term], group_identical=group_identical)
    every, rows = steps.find_pairs(index, model).finds.only(), np.arange(0, len(index.records), 17)
    found = find_pairs(Indexed.of(index), model, only_from=rows).finds.only()
    is_theirs = Pairs(every.keys).touch(np.isin(np.arange(len(index.records)), rows))
    by_keys = every.keys[is_theirs & (every.clauses & 1 > 0)]
    assert len(by_keys)
    assert {*by_keys} <= {*found.keys} <= {*every.keys}
    assert not (found.clauses & ~every.clauses_of(found.keys)).any()


def test_only_records_that_hold_enough_and_have_no_exclusion_are_grouped():
    full = {"name": [f"name {n}" for n in range(30)], "email": [f"{n}@x.org" for n in range(30)]}
    copies = {"name": ["name 0"] * 40 + ["name 1"] * 2, "email": ["0@x.org"] * 40 + [None] * 2}
    index = index_of(["c"], a=full, b=copies, c={name: values[:1] for name, values in full.items()})
    model = model_of([Equal("name")], group_identical=True)
    assert sorted(Counter(steps.find_pairs(index, model).leader_of.whole().tolist()).values())[
        -2:
    ] == [
        1,
        41,
    ]
    cluster_of = steps.resolve(
        steps.find_candidates(index, model, 0), Decisions({}), 0
    ).clustering.cluster_of
    assert (cluster_of == cluster_of[0]).sum() == 42


def test_past_the_budget_it_stops_and_names_the_clause_and_the_value():
    index = index_of(a={"motto": ["filler"] * 30 + ["a", "a"], "code": [*map(str, range(32))]})
    with pytest.raises(
        InputError, match=r'budget of 50 .*Clause 2 \(same motto\).*30 with "FILLER"'
    ):
        steps.find_pairs(index, model_of([Equal("code")], [Equal("motto")], pair_budget=50))


@pytest.mark.parametrize(
    ("terms", "cause"),
    [
        ([Equal("word", is_null=True)], "one term that an empty value does not pass"),
        ([Nearest(None, 1), Nearest("text", 1)], "two nearest"),
        ([Within("text", 1)], "needs the tag Number"),
        ([Within("amount", 100, Unit.PERCENT)], "100%"),
        ([Similar("text", 0.5, tokenizer=Tokenizer.REGEX)], "needs a pattern"),
        ([Similar("text", 0.5, tokenizer=Tokenizer.REGEX, pattern="(")], "not valid"),
        ([Equal("shoe size")], "shoe size"),
    ],
)
def test_a_clause_that_cannot_run_is_refused_with_its_cause(index, terms, cause):
    with pytest.raises(InputError, match=f"Clause 2 .*{cause}"):
        check_model(model_of([Equal("word")], terms), index.records.schema)
