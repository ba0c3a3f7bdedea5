"""The queue of questions. The learner fills it, and a request only leases the next one."""

from collections.abc import Sequence
from datetime import timedelta

from celery import current_app
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from labeling.pairs.models import Question, pair_fields
from labeling.pairs.queries import latest_verdicts
from mastering.blocking.models import PairRun
from mastering.blocking.queries import most_uncertain_pairs
from mastering.engine.core.decisions import RefPair
from mastering.projects.models import Member, Project

LEASE = timedelta(minutes=10)
QUEUE_LENGTH = 40
RANK_TASK = "samewise.rank_questions"


@transaction.atomic
def lease_question(member: Member) -> RefPair | None:
    """The member keeps a question until they answer it, so a reload asks the same one."""
    project = member.project
    project.lock()
    question = Question.objects.filter(project=project, leased_to=member.user).first()
    question = question or _free(project).first()
    if question is None:
        _refill_while_the_learner_lags(project)
        question = _free(project).first()
    if question is None:
        return None
    question.leased_to, question.leased_until = member.user, timezone.now() + LEASE
    question.save()
    return question.pair


@transaction.atomic
def replace_questions(project: Project, ranked: Sequence[RefPair]) -> None:
    project.lock()
    _free(project).delete()
    # The learner worked from an earlier moment, and some of its pairs have been taken since.
    taken = _taken(project)
    fresh = [pair for pair in ranked if pair not in taken][:QUEUE_LENGTH]
    Question.objects.bulk_create(
        Question(project=project, rank=rank, **pair_fields(pair)) for rank, pair in enumerate(fresh)
    )


def wake_learner(project: Project) -> None:
    transaction.on_commit(lambda: current_app.send_task(RANK_TASK, [project.pk]), robust=True)


def _free(project: Project) -> QuerySet[Question]:
    unleased = Q(leased_to=None) | Q(leased_until__lt=timezone.now())
    return Question.objects.filter(unleased, project=project).order_by("rank", "pk")


def _taken(project: Project) -> set[RefPair]:
    queued = {question.pair for question in Question.objects.filter(project=project)}
    return queued | latest_verdicts(project).keys()


def _refill_while_the_learner_lags(project: Project) -> None:
    if run := PairRun.current(project):
        replace_questions(project, most_uncertain_pairs(run, len(_taken(project)) + QUEUE_LENGTH))
