"""Keeps the queue of questions ranked. It runs in a worker of its own, so jobs never starve it."""

from dataclasses import replace
from functools import lru_cache

from celery import shared_task

from labeling.clusters.queries import decisions_of
from labeling.pairs.queries import latest_verdicts
from labeling.pairs.services.questions import RANK_TASK
from labeling.pairs.services.queue import QUEUE_LENGTH, offer_questions
from mastering.blocking.models import PairRun
from mastering.blocking.store import load_candidates
from mastering.engine.core.decisions import Decisions
from mastering.engine.learning.candidates import Candidates
from mastering.engine.pipeline import Learner
from mastering.projects.models import Project

_CACHED_RUNS = 3


class Ranker:
    def __init__(self, project: Project, candidates: Candidates) -> None:
        self._project, self._records = project, candidates.records
        self._learner = Learner(candidates, project.seed)
        self._ranked_for: Decisions | None = None

    def rank(self) -> None:
        """Every answer asks for this, so a burst of them is served by one refit."""
        project = self._project
        # Unverified answers steer the questions, though they never train the clusters' model.
        answers = replace(decisions_of(project), verdicts=latest_verdicts(project))
        answers = answers.within(self._records)
        if answers != self._ranked_for:
            ranked = self._learner.questions(answers, 2 * QUEUE_LENGTH)
            offer_questions(project, ranked, replace=True)
            self._ranked_for = answers


@shared_task(name=RANK_TASK)
def rank_questions(project_id: int) -> None:
    if run := PairRun.current(Project(pk=project_id)):
        _cached_ranker(run).rank()


@lru_cache(_CACHED_RUNS)
def _cached_ranker(run: PairRun) -> Ranker:
    return Ranker(run.project, load_candidates(run))
