from random import Random

import pytest

from benchmarks.evaluation import steps
from benchmarks.evaluation.pairwise import pairwise_accuracy
from mastering.engine.core.decisions import Decisions, Verdict
from mastering.engine.evaluation.customers import generate_customers
from mastering.engine.learning.learner import Learner
from tests.engine.made_up import candidates_of, index_of_customers


class Town:
    """Generated customers, and a curator whose answers are simulated from their truth."""

    def __init__(self, people):
        self.customers = generate_customers(people, seed=1)
        self.candidates = candidates_of(index_of_customers(self.customers))
        self.records = self.candidates.records
        self.truth = [
            self.customers.person_of[self.records.ref(n)] for n in range(len(self.records))
        ]

    def verdict(self, pair, is_wrong=False):
        is_match = self.customers.person_of[pair.left] == self.customers.person_of[pair.right]
        return Verdict.MATCH if is_match != is_wrong else Verdict.DISTINCT

    def answers(self, count, error_rate=0):
        learner, given = Learner(self.candidates, seed=0), {}
        wrong = Random(0).sample(range(count), round(count * error_rate))
        while len(given) < count:
            for pair in learner.questions(Decisions(given), 10):
                given[pair] = self.verdict(pair, len(given) in wrong)
        return given

    def matches(self, verdicts):
        return steps.resolve(self.candidates, Decisions(verdicts), seed=0)

    def f1(self, verdicts):
        cluster_of = self.matches(verdicts).clustering.cluster_of
        return pairwise_accuracy(cluster_of.tolist(), self.truth).f1


@pytest.fixture(scope="session")
def town():
    return Town(1_000)


@pytest.fixture(scope="session")
def answers(town):
    return town.answers(100)
