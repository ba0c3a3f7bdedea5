"""Measures what suggested blocking models keep, and how true and how quick their estimates are.

SAMEWISE_BENCH_DATA names the folder whose data/ holds the public sets.
"""

import argparse
import resource
import time
from collections.abc import Callable
from dataclasses import replace

import data_sets
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from generated import customer_files, customer_truth

from benchmarks.evaluation import steps
from benchmarks.evaluation.pairwise import share_kept_by_chains
from mastering.engine.blocking.estimate import estimate_pairs
from mastering.engine.blocking.model import BlockingModel, Clause, Equal, Function, Similar
from mastering.engine.blocking.sampling import Limits
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.core.errors import InputError
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.records import Records
from mastering.engine.core.schema import Schema, Tag, Tokenizer
from mastering.engine.core.values import first, gather
from mastering.engine.preparing.mapping import with_source
from mastering.engine.preparing.prepare import prepare
from mastering.engine.reading.options import ReadOptions
from mastering.engine.reading.sources import read_source

NO_MATCHES = Pairs(np.empty(0, np.int64))
FILLER = "123 MY ADDRESS STREET"


def suggestions() -> None:
    _heading("Set", "Records", "True pairs kept", "Pairs a record", "Estimate's error")
    for name in data_sets.folders():
        data = data_sets.load(name)
        index, size = data.index, len(data.index.records)
        entities = [data.entity_of[index.records.ref(row)] for row in range(size)]
        model = steps.suggest_blocking(index)
        pairs = steps.find_pairs(index, model).pairs.only()
        kept = share_kept_by_chains(pairs, np.unique(entities, return_inverse=True)[1])
        estimate = estimate_pairs(index, model, NO_MATCHES, seed=0)
        error = (
            "exact"
            if estimate.sampled_records == size
            else f"{estimate.pairs / len(pairs) - 1:+.1%}"
        )
        print(f"| {name} | {size:,} | {kept:.1%} | {len(pairs) / size:.1f} | {error} |", flush=True)


def intervals(seeds: int) -> None:
    """Checks intervals with samples forced small, since small data is counted exactly."""
    customers = _customers(20_000)
    address = customers.schema.tagged(Tag.ADDRESS)[0]
    surname = customers.schema.tagged(Tag.SURNAME)[0]
    thresholds = BlockingModel(
        (
            Clause((Similar(address, 0.7, Function.JACCARD, Tokenizer.TRIGRAMS),)),
            Clause((Equal(surname), Similar(address, 0.4))),
            Clause((Equal(customers.schema.tagged(Tag.EMAIL)[0]),)),
        )
    )
    cases = {
        "customers, thresholds": (RecordIndex(customers), thresholds),
        "the same, with a filler on 1%": (RecordIndex(_with_filler(customers, 0.01)), thresholds),
    }
    for name in data_sets.folders():
        index = data_sets.load(name).index
        if len(index.records) < 4_000:
            cases[f"{name}, suggested"] = (index, steps.suggest_blocking(index))
    _heading("Data and model", "Totals covered", "All figures covered", "Largest error")
    for name, (index, model) in cases.items():
        exact = estimate_pairs(index, model, NO_MATCHES, 0, limits=Limits(0, 10**12))
        limits = Limits(len(index.records) // 20, exact.comparisons // 20)
        covered, errors = [], []
        for seed in range(seeds):
            estimate = estimate_pairs(index, model, NO_MATCHES, seed, limits=limits)
            assert estimate.sampled_records < estimate.records
            checks = [(exact.pairs, estimate.pairs_interval)]
            for true, guess in zip(exact.clauses, estimate.clauses, strict=True):
                checks += [
                    (true.pairs, guess.pairs_interval),
                    (true.only_here, guess.only_here_interval),
                ]
            covered.append([low <= count <= high for count, (low, high) in checks])
            errors.append(abs(estimate.pairs / exact.pairs - 1))
        shares = np.mean(covered, axis=0)
        print(f"| {name} | {shares[0]:.0%} | {shares.mean():.0%} | {max(errors):.1%} |", flush=True)


def scale(size: int) -> None:
    records = _customers(size)
    model = _timed("Suggest", lambda: steps.suggest_blocking(RecordIndex(records)))
    print(*(f"  {clause}" for clause in model.clauses), sep="\n")
    estimate = _timed(
        "Estimate", lambda: estimate_pairs(RecordIndex(records), model, NO_MATCHES, 0)
    )
    pairs = _timed("Find pairs", lambda: steps.find_pairs(RecordIndex(records), model)).pairs.only()
    kept = share_kept_by_chains(pairs, customer_truth(size, records))
    print(f"{len(records):,} records, {len(pairs):,} pairs, {kept:.1%} of true pairs kept")
    print(f"Estimated {estimate.pairs:,} {estimate.pairs_interval}")

    address = records.schema.tagged(Tag.ADDRESS)[0]
    index = RecordIndex(_with_filler(records, 0.1))
    for term in (Equal(address), Similar(address, 0.8, Function.JACCARD)):
        model = BlockingModel((Clause((term,)),))
        estimate = _timed(
            f"With a filler, {term}", lambda m=model: estimate_pairs(index, m, NO_MATCHES, 0)
        )
        print(f"  {estimate.pairs:,} pairs; largest block: {estimate.largest_blocks[0]}")
        try:
            steps.find_pairs(index, model)
        except InputError as refusal:
            print(f"  {refusal}")
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.1f} GB")


def _customers(size: int) -> Records:
    schema, tables = Schema(), {}
    for path in customer_files(size):
        tables[path.stem] = read_source(path, ReadOptions(id_column="id")).table
        schema = with_source(schema, path.stem, tables[path.stem].values, duplicate_free=False)
    return prepare(Records.union(schema, tables)).records


def _with_filler(records: Records, share: float) -> Records:
    """Adds a filler address after cleaning, which would otherwise catch it."""
    name, size = records.schema.tagged(Tag.ADDRESS)[0], len(records)
    is_filled = pa.array(np.random.default_rng(0).permutation(size) < share * size)
    addresses = gather(
        np.arange(size), pc.if_else(is_filled, FILLER, first(records.values[name])), size
    )
    return replace(records, values={**records.values, name: addresses})


def _heading(*titles: str) -> None:
    print("|", " | ".join(titles), "|\n|---|" + "--:|" * (len(titles) - 1))


def _timed(name: str, work: Callable):
    start = time.perf_counter()
    result = work()
    print(f"{name}: {time.perf_counter() - start:.1f} s", flush=True)
    return result


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["suggestions", "intervals", "scale"])
    parser.add_argument("--seeds", type=int, default=100)
    parser.add_argument("--records", type=int, default=1_000_000)
    options = parser.parse_args()
    if options.part == "suggestions":
        suggestions()
    elif options.part == "intervals":
        intervals(options.seeds)
    else:
        scale(options.records)
