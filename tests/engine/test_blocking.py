import random
from itertools import combinations

import numpy as np
import pyarrow as pa
import pytest

from mastering.engine.blocking.estimate import estimate_pairs
from mastering.engine.blocking.generate import generate_pairs
from mastering.engine.blocking.model import BlockingModel, Clause, Cosine, Equal, Nearest, Prefix
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.core.errors import InputError
from mastering.engine.core.records import Records, SourceTable
from mastering.engine.core.schema import Schema, Tokenizer
from mastering.engine.preparing.mapping import with_source

WORDS = ["ash", "ashen", "birch", "cedar", "elm", "fir", "firm", "oak", "pine", "yew"]


def random_index(seed, size=40):
    chance = random.Random(seed)

    def column(words):
        values = (" ".join(chance.sample(WORDS, words)) for _ in range(size))
        return pa.array([value if chance.random() > 0.15 else None for value in values])

    schema, tables = Schema(), {}
    for name in ("a", "b"):
        values = pa.table({"key": column(1), "text": column(3)})
        tables[name] = SourceTable(pa.array(map(str, range(size))), values)
        schema = with_source(schema, name, values, duplicate_free=name == "b")
    return RecordIndex(Records.union(schema, tables))


def model_of(*clauses):
    return BlockingModel(tuple(Clause(tuple(terms)) for terms in clauses))


def generated(index, model):
    pairs = generate_pairs(index, model)
    return set(zip(pairs.left.tolist(), pairs.right.tolist(), strict=True))


def similarity(index, term):
    vectors = index.vectors(term.attribute, term.tokenizer).toarray()
    return vectors @ vectors.T


def passing(index, term):
    """For every two records, whether they pass the term."""
    if isinstance(term, Cosine):
        return similarity(index, term) >= term.threshold - 1e-5
    length = term.length if isinstance(term, Prefix) else None
    keys = [
        value[0][:length] if value else None
        for value in index.records.values[term.attribute].to_pylist()
    ]
    return np.array([[one is not None and one == other for other in keys] for one in keys])


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "clauses",
    [
        [[Equal("key")]],
        [[Prefix("key", 3), Prefix("text", 1)]],
        [[Cosine("text", 0.6, Tokenizer.WORDS)]],
        [[Cosine("text", 1.0)], [Cosine(None, 0.8)]],
        [[Cosine("text", 0.3), Equal("key")], [Cosine("text", 0.5), Cosine("key", 0.4)]],
    ],
    ids=str,
)
def test_key_and_threshold_terms_find_exactly_what_brute_force_finds(seed, clauses):
    index = random_index(seed)
    passes = np.any(
        [np.all([passing(index, term) for term in terms], axis=0) for terms in clauses], axis=0
    )
    is_b = index.records.source_of == 1
    expected = {
        (i, j) for i, j in combinations(range(len(is_b)), 2) if passes[i, j] and not is_b[i]
    }
    assert generated(index, model_of(*clauses)) == expected


@pytest.mark.parametrize("seed", range(3))
def test_each_record_gets_its_nearest_among_those_that_share_its_key(seed):
    index, nearest = random_index(seed), Nearest("text", 2)
    found = generated(index, model_of([Equal("key"), nearest]))
    alike = similarity(index, nearest) * passing(index, Equal("key"))
    assert all(alike[pair] > 0 for pair in found)
    in_b = np.flatnonzero(index.records.source_of == 1)
    for row in np.flatnonzero(index.records.source_of == 0):
        best = sorted(filter(None, alike[row, in_b]), reverse=True)[:2]
        kept = sorted((alike[row, other] for other in in_b if (row, other) in found), reverse=True)
        assert kept[:2] == pytest.approx(best, abs=1e-5)


MIXED = model_of([Nearest(None, 3)], [Equal("key"), Nearest("text", 2)], [Cosine("text", 0.8)])


def test_an_estimate_over_all_records_is_exact_for_each_clause_and_in_total():
    index = random_index(0)
    estimate = estimate_pairs(index, MIXED, seed=0)
    assert estimate.pairs == len(generated(index, MIXED))
    for clause, figures in zip(MIXED.clauses, estimate.clauses, strict=True):
        assert figures.pairs == len(generated(index, BlockingModel((clause,))))


def test_estimates_from_samples_centre_on_the_true_count():
    index = random_index(0, size=150)
    estimates = [estimate_pairs(index, MIXED, seed, sample_size=60).pairs for seed in range(30)]
    assert len(set(estimates)) > 1
    assert np.mean(estimates) == pytest.approx(len(generated(index, MIXED)), rel=0.03)


def test_too_many_pairs_are_refused_with_the_clause_at_fault():
    with pytest.raises(InputError, match=r"Clause 2 .*same first 1 of key"):
        generate_pairs(random_index(0), model_of([Equal("text")], [Prefix("key", 1)]), limit=50)
