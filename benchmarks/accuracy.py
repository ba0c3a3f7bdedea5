"""Measures each set's pairwise F1 in each everyday shape, with answers simulated from its truth.

Questions come from the same learner as in the web app. The app refits after every answer when it
can keep up; here a few answers between refits stand in for that. A seed picks a shape's records
and seeds the engine. Figures are of the pairs of all seeds together.
SAMEWISE_BENCH_DATA names the folder whose data/ holds the public sets.
"""

import argparse
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from itertools import product
from multiprocessing import get_context
from pathlib import Path
from random import Random
from statistics import median
from typing import NamedTuple, TypeVar

import ablation
import data_sets
import numpy as np
from accuracy_tables import Curve, Outcome, figure, report
from chart import small_multiples
from shapes import SHAPES, WHOLE

from benchmarks.evaluation import steps
from benchmarks.evaluation.calibration import Calibration
from benchmarks.evaluation.pair_counts import PairCounts
from mastering.engine.core.decisions import Decisions, RefPair, Verdict
from mastering.engine.learning.learner import Learner

_T = TypeVar("_T")
_PARTS = ("shapes", "model-ablation", "questions-ablation")
_QUESTIONS_RANKED = 30
_SEEDS, _SEEDS_IF_SMALL = 3, 5
_SMALL_RECORDS = 2_000


class Engine(NamedTuple):
    questions: Callable[[Decisions], list[RefPair]]
    matches: Callable[[Decisions], steps.Resolution]


def start(data: data_sets.DataSet, seed: int) -> Engine:
    candidates = steps.find_candidates(data.index, seed=seed)
    # A run with no labels is spared the time that a learner takes to build.
    learner = cache(lambda: Learner(candidates, seed))
    return Engine(
        lambda answers: learner().questions(answers, _QUESTIONS_RANKED),
        lambda labels: steps.resolve(candidates, labels, seed),
    )


def play(data: data_sets.DataSet, seed: int, options: argparse.Namespace) -> Iterator[Outcome]:
    """Yields an outcome for each number of labels. A small file may run out of questions first."""
    engine, records = start(data, seed), data.data.prepared
    truth = np.array([data.entity_of[records.ref(row)] for row in range(len(records))])
    mistakes = Random(seed)
    answers: dict[RefPair, Verdict] = {}
    refits: list[float] = []
    for stop in options.labels:
        while len(answers) < stop:
            began = time.process_time()
            questions = engine.questions(Decisions(answers))
            refits.append(time.process_time() - began)
            if not questions:
                break
            for pair in questions[: min(options.batch, stop - len(answers))]:
                is_match = data.entity_of[pair.left] == data.entity_of[pair.right]
                says_match = is_match != (mistakes.random() < options.error_rate)
                answers[pair] = Verdict.MATCH if says_match else Verdict.DISTINCT
        matches = engine.matches(Decisions(answers))
        yield Outcome(
            PairCounts.of(matches.clustering.cluster_of, truth),
            Calibration.of(matches.with_linked.scores, matches.with_linked.pairs.share(truth)),
            # The first refit also builds the learner.
            median(refits[1:] or [0]),
        )


def measure(options: argparse.Namespace, case: tuple[str, str]) -> Curve:
    name, shape = case
    load = cache(partial(data_sets.load, name, shape))
    seeds = options.seeds or range(
        _SEEDS_IF_SMALL if len(load(0).entity_of) <= _SMALL_RECORDS else _SEEDS
    )
    runs = []
    for seed in seeds:
        try:
            runs.append(list(play(load(0 if shape == WHOLE else seed), seed, options)))
        except Exception as error:
            error.add_note(f"To repeat it: --sets {name} --shapes {shape} --seeds {seed}")
            raise
    curve = dict(zip(options.labels, map(Outcome.pooled, zip(*runs, strict=True)), strict=True))
    figures = " / ".join(figure(shape, each) for each in curve.values())
    print(f"{name}, {shape}: {figures}", file=sys.stderr, flush=True)
    return curve


def ablate_model(case: tuple[str, str]) -> dict[str, PairCounts]:
    """Runs each ablation, with no labels and one seed. Blocking is the same for all."""
    data = data_sets.load(*case, 0)
    index, records = data.index, data.data.prepared
    truth = np.array([data.entity_of[records.ref(row)] for row in range(len(records))])
    blocked, counts = steps.find_pairs(index, steps.suggest_blocking(index)), {}
    for idea, switch in ablation.OF_THE_MODEL.items():
        with switch():
            matches = steps.resolve(steps.weigh_pairs(index, blocked), Decisions({}))
        counts[idea] = PairCounts.of(matches.clustering.cluster_of, truth)
    return counts


def ablate_questions(options: argparse.Namespace, case: tuple[str, str]) -> dict[str, PairCounts]:
    data, counts = data_sets.load(*case, 0), {}
    for idea, switch in ablation.OF_THE_QUESTIONS.items():
        with switch():
            counts[idea] = [*play(data, 0, options)][-1].counts
    return counts


def for_each(
    work: Callable[[tuple[str, str]], _T], cases: list[tuple[str, str]], jobs: int
) -> dict[tuple[str, str], _T]:
    if jobs == 1:
        return {case: work(case) for case in cases}
    # Arrow's threads do not survive a fork.
    with ProcessPoolExecutor(jobs, get_context("spawn")) as pool:
        return dict(zip(cases, pool.map(work, cases), strict=True))


def parse_options() -> argparse.Namespace:
    sets = [*data_sets.folders(), data_sets.GENERATED]
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--sets", nargs="+", choices=sets, default=sets, metavar="SET")
    add("--shapes", nargs="+", choices=SHAPES, default=[*SHAPES])
    add("--parts", nargs="+", choices=_PARTS, default=_PARTS, help="the tables to print")
    add("--seeds", nargs="+", type=int, help="by default three, or five for a small file")
    add("--labels", nargs="+", type=int, default=[0, 25, 100])
    add("--batch", type=int, default=5, help="answers between refits")
    add("--error-rate", type=float, default=0, help="share of wrong answers")
    add("--jobs", type=int, default=1, help="processes to run at once")
    add("--details", action="store_true", help="also give sizes, precision, recall and refit time")
    add("--svg", nargs="?", type=Path, const=Path("docs/accuracy.svg"), help="chart whole sets")
    options = parser.parse_args()
    if min(options.batch, options.jobs) < 1:
        parser.error("--batch and --jobs must be at least 1")
    if min(options.labels + (options.seeds or [])) < 0:
        parser.error("--labels and --seeds cannot be negative")
    if options.svg and WHOLE not in options.shapes:
        parser.error(f"--svg needs the shape {WHOLE}")
    options.labels = sorted(set(options.labels))
    return options


def main() -> None:
    options = parse_options()
    cases = list(product(options.sets, options.shapes))
    if "shapes" in options.parts:
        print_shapes(for_each(partial(measure, options), cases, options.jobs), options)
    if "model-ablation" in options.parts:
        counts = for_each(ablate_model, cases, options.jobs)
        print(*ablation.table("Ablation, with no labels", counts), sep="\n")
    if "questions-ablation" in options.parts and options.labels[-1]:
        counts = for_each(partial(ablate_questions, options), cases, options.jobs)
        print(*ablation.table(f"Ablation, with {options.labels[-1]} labels", counts), sep="\n")


def print_shapes(results: dict[tuple[str, str], Curve], options: argparse.Namespace) -> None:
    print(*report(results, options.details), sep="\n")
    if options.svg:
        f1s = {
            name: [each.counts.f1 for each in results[name, WHOLE].values()]
            for name in options.sets
        }
        options.svg.write_text(small_multiples(options.labels, f1s), encoding="utf-8")


if __name__ == "__main__":
    main()
