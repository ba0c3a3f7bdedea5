"""Pairwise F1 against the number of labels, with answers simulated from each set's truth.

Questions come from the same learner as in the web app. The app refits after every answer when it
can keep up; here a few answers between refits stand in for that. Figures are medians over seeds.
SAMEWISE_BENCH_DATA names the folder whose data/ holds the public sets.
"""

import argparse
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from statistics import median
from typing import NamedTuple

import data_sets
from chart import small_multiples

from mastering.engine import pipeline
from mastering.engine.core.decisions import Decisions, RefPair, Verdict
from mastering.engine.core.pairs import Pairs
from mastering.engine.evaluation.calibration import calibration_error
from mastering.engine.evaluation.pairwise import pairwise_accuracy
from mastering.engine.matching import match_by_learning
from mastering.engine.settings import Matching

_QUESTIONS_RANKED = 30


class Point(NamedTuple):
    f1: float
    calibration_error: float
    refit_seconds: float
    """The median so far, in CPU time."""


def play(
    data: data_sets.DataSet, stops: Sequence[int], batch: int, error_rate: float, seed: int
) -> Iterator[Point]:
    blocking = pipeline.suggest_blocking(data.index, Pairs.union([]), seed)
    candidates = pipeline.find_candidates(data.index, blocking, seed)
    records, learner = candidates.records, pipeline.Learner(candidates, seed)
    truth = [data.entity_of[records.ref(row)] for row in range(len(records))]
    mistakes = Random(seed)
    answers: dict[RefPair, Verdict] = {}
    refits: list[float] = []
    for stop in stops:
        while len(answers) < stop:
            start = time.process_time()
            questions = learner.questions(Decisions(answers), _QUESTIONS_RANKED)
            refits.append(time.process_time() - start)
            if not questions:
                break
            for pair in questions[: min(batch, stop - len(answers))]:
                is_match = data.entity_of[pair.left] == data.entity_of[pair.right]
                says_match = is_match != (mistakes.random() < error_rate)
                answers[pair] = Verdict.MATCH if says_match else Verdict.DISTINCT
        matches = match_by_learning(data.data, candidates, Matching(), Decisions(answers), seed)
        yield Point(
            pairwise_accuracy(matches.clustering.cluster_of.tolist(), truth).f1,
            calibration_error(matches.pairs, matches.scores, truth),
            median(refits or [0]),
        )


def parse_options() -> argparse.Namespace:
    known = [*data_sets.folders(), data_sets.GENERATED]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", nargs="+", choices=known, default=known, metavar="SET")
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    parser.add_argument("--labels", nargs="+", type=int, default=[0, 10, 25, 50, 100, 200])
    parser.add_argument("--batch", type=int, default=5, help="answers between refits")
    parser.add_argument("--error-rate", type=float, default=0, help="share of wrong answers")
    parser.add_argument(
        "--svg", type=Path, default=Path("docs/accuracy.svg"), help="chart to write"
    )
    options = parser.parse_args()
    if options.batch < 1:
        parser.error("--batch must be at least 1")
    return options


def main() -> None:
    options = parse_options()
    stops = sorted(options.labels)
    headings = ["Records", *(f"F1, {stop}" for stop in stops)]
    headings += [f"Calibration error, {stops[0]} / {stops[-1]}", "Refit, CPU s"]
    print("| Set |", " | ".join(headings), "|\n|---|" + "--:|" * len(headings))
    curves = {}
    for name in options.sets:
        data = data_sets.load(name)
        runs = [[*play(data, stops, options.batch, options.error_rate, n)] for n in options.seeds]
        points = [Point(*map(median, zip(*each, strict=True))) for each in zip(*runs, strict=True)]
        curves[name] = [point.f1 for point in points]
        cells = [name, f"{len(data.index.records):,}", *(f"{f1:.4f}" for f1 in curves[name])]
        cells += [f"{points[0].calibration_error:.3f} / {points[-1].calibration_error:.3f}"]
        print("|", " | ".join(cells), f"| {points[-1].refit_seconds:.2f} |", flush=True)
    options.svg.write_text(small_multiples(stops, curves), encoding="utf-8")


if __name__ == "__main__":
    main()
