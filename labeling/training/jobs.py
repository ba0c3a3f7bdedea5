"""Keeps the queue of questions ranked. It runs in a worker of its own, so jobs never starve it."""

from dataclasses import replace
from functools import lru_cache
from importlib import import_module

from celery import shared_task
from celery.signals import worker_init

from labeling.clusters.queries import decisions_of
from labeling.pairs import queries
from labeling.pairs.models import Learning
from labeling.pairs.services.copies import copy_keys, renew_copy_keys
from labeling.pairs.services.queue import QUEUE_LENGTH, offer_questions
from labeling.pairs.services.waking import RANK_TASK
from mastering.blocking.excerpts import Pool, has_excerpts
from mastering.blocking.models import PairRun
from mastering.blocking.store import load_candidates
from mastering.engine.core.decisions import Decisions, RefPair, Verdict
from mastering.engine.learning.candidates import Candidates
from mastering.engine.learning.learner import Learner
from mastering.projects.models import Project

_CACHED_RUNS = 3


class Ranker:
    def __init__(self, run: PairRun, whole: Candidates | None = None) -> None:
        """Takes a run, and its pairs as `whole` if they are loaded already."""
        self._project = run.project
        self._pairs = Pool(run) if has_excerpts(run) else whole or load_candidates(run)
        self._learner: Learner | None = None
        self._ranked_for: Decisions | None = None

    def rank(self) -> None:
        """Ranks the questions. Every answer asks for this, so a burst is served by one refit."""
        project, pairs = self._project, self._pairs
        # Unverified answers steer the questions, though they never train the clusters' model.
        answers = replace(decisions_of(project), verdicts=_in_order_of_answering(project))
        if answers == self._ranked_for:
            return
        candidates = pairs.holding(answers.records) if isinstance(pairs, Pool) else pairs
        if self._learner is None or self._learner.candidates is not candidates:
            self._learner = Learner(candidates, project.seed)
        known = answers.within(candidates.records)
        ranked = self._learner.questions(known, 2 * QUEUE_LENGTH)
        offer_questions(project, copy_keys(project, ranked), replace=True)
        # Last, since it may train once more, and nobody waits for it.
        Learning.store(project, self._learner.headway(known))
        self._ranked_for = answers


def _in_order_of_answering(project: Project) -> dict[RefPair, Verdict]:
    """Gives the latest verdicts. Those that were never an answer, such as imports, come first."""
    answered = queries.verdicts_of(queries.answers(project))
    latest = queries.latest_verdicts(project)
    place_of = {pair: place for place, pair in enumerate(answered)}
    return dict(sorted(latest.items(), key=lambda each: place_of.get(each[0], -1)))


@worker_init.connect
def _import_dedupe(**_: object) -> None:
    """Spares the first question that wait. A worker's processes are forked after this."""
    import_module("mastering.engine.learning.dedupe_adapter")


@shared_task(name=RANK_TASK)
def rank_questions(project_id: int) -> None:
    if (run := PairRun.current(Project(pk=project_id))) and run.is_upgraded:
        _cached_ranker(run).rank()


@lru_cache(_CACHED_RUNS)
def _cached_ranker(run: PairRun) -> Ranker:
    renew_copy_keys(run.project)
    return Ranker(run)
