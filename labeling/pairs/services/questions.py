"""The queue of questions. The learner fills it, and a request only leases the next ones."""

from collections.abc import Collection, Sequence
from datetime import timedelta
from random import choice

from celery import current_app
from django.db import transaction
from django.db.models import Case, Exists, OuterRef, Q, QuerySet, When
from django.utils import timezone

from labeling.pairs import queries
from labeling.pairs.models import Answer, Question, Skip, Why, pair_fields
from mastering.blocking.models import PairRun
from mastering.blocking.queries import most_uncertain_pairs
from mastering.engine.core.decisions import RefPair
from mastering.engine.core.errors import InputError, quoted
from mastering.engine.reading.labels import PAIR_COLUMNS
from mastering.projects.models import Member, Project, Role
from mastering.projects.services.audit import audit

LEASE = timedelta(minutes=10)
QUEUE_LENGTH = 40
MAX_ASSIGNED = 2_000
RANK_TASK = "samewise.rank_questions"

_SAME_PAIR = {column: OuterRef(column) for column in ("project", *PAIR_COLUMNS)}


def lease_questions(member: Member, count: int = 1) -> list[Question]:
    """The member keeps a question until they answer it, so a reload asks the same one."""
    held = _lease(member, count)
    while len(held) < count and _refill_while_the_learner_lags(member.project):
        held = _lease(member, count)
    return held


@transaction.atomic
def _lease(member: Member, count: int) -> list[Question]:
    project, user, now = member.project, member.user, timezone.now()
    project.lock()
    held = list(Question.objects.filter(project=project, leased_to=user).order_by("leased_at"))
    while len(held) < count and (question := _open_to(member).first()):
        question.leased_to, question.leased_at = user, timezone.now()
        question.leased_until = now + LEASE
        question.save(update_fields=["leased_to", "leased_at", "leased_until"])
        held.append(question)
    if expiring := [x.pk for x in held if x.leased_until and x.leased_until < now + LEASE / 2]:
        Question.objects.filter(pk__in=expiring).update(leased_until=now + LEASE)
    return held


def _open_to(member: Member) -> QuerySet[Question]:
    """Their own come first. Audit questions come first or last by lot, so that none stands out."""
    user = member.user
    audit_turn = Case(When(why=Why.AUDIT, then=choice([-1, 1])), default=0)
    return (
        _free(member.project)
        .filter(Q(for_user=None) | Q(for_user=user))
        .exclude(leased_to=user)
        .exclude(Exists(Answer.objects.filter(**_SAME_PAIR, user=user, in_force=True)))
        .exclude(Exists(Skip.objects.filter(**_SAME_PAIR, user=user)))
        .order_by("for_user", audit_turn, "rank", "pk")
    )


def ask_again(member: Member, pair: RefPair, why: Why) -> None:
    """Ahead of what the member holds. The caller holds the project's lock."""
    project, now = member.project, timezone.now()
    first = Question.objects.filter(project=project, leased_to=member.user).order_by("leased_at")
    earliest = first.values_list("leased_at", flat=True).first() or now
    Question.objects.update_or_create(
        project=project,
        for_user=member.user if why in (Why.ASSIGNED, Why.RETURNED) else None,
        **pair_fields(pair),
        defaults={
            "why": why,
            "leased_to": member.user,
            "leased_at": earliest - timedelta(microseconds=1),
            "leased_until": now + LEASE,
        },
    )


@transaction.atomic
def replace_questions(project: Project, ranked: Sequence[RefPair]) -> None:
    project.lock()
    _free(project).filter(why=Why.LEARNER).delete()
    _add(project, ranked)


@transaction.atomic
def assign_pairs(manager: Member, username: str, pairs: Collection[RefPair]) -> int:
    """Returns how many were not with that person already, and not answered or skipped by them."""
    manager.require(Role.MANAGER)
    project = manager.project
    member = project.members.filter(user__username=username).first()
    if member is None:
        raise InputError(f"{quoted(username)} is not a member of the project.")
    project.lock()
    theirs = {"project": project, "user": member.user}
    questions = Question.objects.filter(project=project)
    seen = (
        *queries.about(Answer.objects.filter(**theirs, in_force=True), pairs),
        *queries.about(Skip.objects.filter(**theirs), pairs),
        *queries.about(questions.filter(Q(for_user=member.user) | Q(leased_to=member.user)), pairs),
    )
    passed = {each.pair for each in seen}
    fresh = [pair for pair in pairs if pair not in passed]
    taken_over = queries.about(_free(project).filter(why=Why.LEARNER), fresh)
    questions.filter(pk__in=[each.pk for each in taken_over]).delete()
    Question.objects.bulk_create(
        Question(project=project, why=Why.ASSIGNED, for_user=member.user, **pair_fields(pair))
        for pair in fresh
    )
    audit(manager, "pairs assigned", username=username, pairs=len(fresh))
    return len(fresh)


def mix_in_audit(project: Project, pairs: Sequence[RefPair]) -> None:
    """In place of any earlier audit's questions. The caller holds the project's lock."""
    general = Question.objects.filter(project=project, for_user=None)
    general.filter(why=Why.AUDIT).update(why=Why.LEARNER, rank=QUEUE_LENGTH)
    general.filter(pk__in=[each.pk for each in queries.about(general, pairs)]).update(why=Why.AUDIT)
    answered = _answered(project, pairs)
    Question.objects.bulk_create(
        (
            Question(project=project, why=Why.AUDIT, rank=rank, **pair_fields(pair))
            for rank, pair in enumerate(pairs)
            if pair not in answered
        ),
        ignore_conflicts=True,
    )


def wake_learner(project: Project) -> None:
    transaction.on_commit(lambda: current_app.send_task(RANK_TASK, [project.pk]), robust=True)


def _free(project: Project) -> QuerySet[Question]:
    unleased = Q(leased_to=None) | Q(leased_until__lt=timezone.now())
    return Question.objects.filter(unleased, project=project)


def _answered(project: Project, pairs: Collection[RefPair]) -> set[RefPair]:
    said = (
        *queries.about(queries.answers(project), pairs),
        *queries.about(queries.settled(project), pairs),
    )
    return {each.pair for each in said}


def _add(project: Project, ranked: Sequence[RefPair]) -> None:
    """The ranking is from an earlier moment, and some of its pairs have been taken since."""
    taken = _answered(project, ranked)
    taken |= {each.pair for each in queries.about(Question.objects.filter(project=project), ranked)}
    fresh = [pair for pair in ranked if pair not in taken][:QUEUE_LENGTH]
    Question.objects.bulk_create(
        Question(project=project, rank=rank, **pair_fields(pair)) for rank, pair in enumerate(fresh)
    )


def _refill_while_the_learner_lags(project: Project) -> bool:
    """The search is made outside the lock, so that other people's answers do not wait for it."""
    run = PairRun.current(project)
    if run is None:
        return False
    taken = {
        *queries.verdicts_of(queries.answers(project)),
        *queries.verdicts_of(queries.settled(project)),
    }
    taken |= {each.pair for each in Question.objects.filter(project=project)}
    ranked = most_uncertain_pairs(run, len(taken) + QUEUE_LENGTH)
    fresh = [pair for pair in ranked if pair not in taken]
    with transaction.atomic():
        project.lock()
        _add(project, fresh)
    return bool(fresh)
