"""Measures when the desk first says that one may stop, and what more simulated answers gain."""

import argparse

import data_sets
import numpy as np

from benchmarks.evaluation import steps
from benchmarks.evaluation.pairwise import pairwise_accuracy
from mastering.engine.core.decisions import Decisions, RefPair, Verdict
from mastering.engine.learning.learner import Learner
from mastering.engine.learning.stopping import LATEST_ANSWERS


def measure(name: str, most: int) -> str:
    """Gives a row of the table, from truthful answers in rounds of ten."""
    data = data_sets.load(name)
    candidates, records = steps.find_candidates(data.index, seed=0), data.data.prepared
    truth = np.array([data.entity_of[records.ref(row)] for row in range(len(records))])
    learner, stop = Learner(candidates, 0), None
    answers: dict[RefPair, Verdict] = {}

    def f1() -> str:
        cluster_of = steps.resolve(candidates, Decisions(answers), 0).clustering.cluster_of
        return f"{pairwise_accuracy(cluster_of.tolist(), truth.tolist()).f1:.3f}"

    first = f1()
    while len(answers) < most and (asked := learner.questions(Decisions(answers), LATEST_ANSWERS)):
        if stop is None and learner.headway(Decisions(answers)).is_settled:
            stop = f"{len(answers)} | {f1()}"
        for pair in asked:
            is_match = data.entity_of[pair.left] == data.entity_of[pair.right]
            answers[pair] = Verdict.MATCH if is_match else Verdict.DISTINCT
    return f"| {name} | {first} | {stop or 'never | '} | {f1()} |"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+")
    parser.add_argument("--answers", type=int, default=200)
    options = parser.parse_args()
    print(f"| Set | F1 with no answers | Says stop at | F1 then | F1 at {options.answers} |")
    print("|---|--:|--:|--:|--:|")
    for each in options.sets:
        print(measure(each, options.answers), flush=True)
