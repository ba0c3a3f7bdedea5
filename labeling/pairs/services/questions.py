"""Keeps the queue of questions. The learner fills it, and a request only leases the next ones."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from labeling.pairs import queries
from labeling.pairs.life import Move, allows
from labeling.pairs.models import Question, Why, pair_fields, pair_from
from labeling.pairs.services.copies import copy_keys
from labeling.pairs.services.moves import active_users, arranging, rearrange
from labeling.pairs.services.queue import QUEUE_LENGTH, lease, offer_questions
from mastering.blocking.models import PairRun
from mastering.blocking.queries import most_uncertain_pairs
from mastering.engine.core.decisions import PAIR_COLUMNS, RefPair
from mastering.engine.core.errors import InputError, quoted
from mastering.projects.models import Member, Project, Role
from mastering.projects.services.audit import audit
from mastering.sources.queries.records import RecordValues, known_records
from mastering.sources.services.records import lock_records

MAX_ASSIGNED = 2_000

_MOST_REFILLS = 5


class Leased(NamedTuple):
    question: Question
    records: list[RecordValues]


def lease_questions(member: Member, count: int = 1) -> list[Leased]:
    """Leases questions. The member keeps one until they answer, so a reload asks the same."""
    held = _lease_answerable(member, count)
    for _ in range(_MOST_REFILLS):
        if len(held) >= count or not _refill_while_the_learner_lags(member.project):
            break
        held = _lease_answerable(member, count)
    return held


@transaction.atomic
def assign_pairs(manager: Member, username: str, pairs: Collection[RefPair]) -> int:
    """Returns how many were not with that person already, and not answered or skipped by them."""
    manager.require(Role.MANAGER)
    project = manager.project
    member = project.members.filter(user__username=username).first()
    if member is None:
        raise InputError(f"{quoted(username)} is not a member of the project.")
    lock_records(project, [ref for pair in pairs for ref in pair])
    with arranging(project, pairs) as found:
        fresh = [x for x in found.values() if allows(Move.ASSIGN, x.state_of(member.user_id))]
        for standing in fresh:
            standing.add_question(Why.ASSIGNED, member.user_id).why = Why.ASSIGNED
    audit(manager, "pairs assigned", username=username, pairs=len(fresh))
    return len(fresh)


def mix_in_audit(project: Project, pairs: Sequence[RefPair]) -> None:
    """Queues an audit's questions, in place of any earlier audit's.

    The caller holds the project's lock.
    """
    earlier = [each.pair for each in Question.objects.filter(project=project, why=Why.AUDIT)]
    with arranging(project, {*earlier, *pairs}) as found:
        for pair in earlier:
            question = found[pair].add_question(Why.LEARNER)
            question.why, question.rank = Why.LEARNER, QUEUE_LENGTH
        for rank, pair in enumerate(pairs):
            question = found[pair].add_question(Why.AUDIT)
            question.why, question.rank = Why.AUDIT, rank


def clear_desk(member: Member) -> None:
    """Gives back the questions that a member holds, so that their next ones are chosen afresh."""
    held = Question.objects.filter(project=member.project, leased_to=member.user)
    held.update(leased_to=None, leased_at=None, leased_until=None)


def replace_suspects(project: Project, notes: Mapping[RefPair, str]) -> None:
    """Queues the suspect pairs ahead of the learner's questions.

    The caller holds the project's lock.
    """
    _free(project).filter(why=Why.SUSPECT).delete()
    taken_over = queries.about(_free(project).filter(why=Why.LEARNER), notes)
    Question.objects.filter(pk__in=[each.pk for each in taken_over]).delete()
    Question.objects.bulk_create(
        (
            Question(
                project=project,
                why=Why.SUSPECT,
                note=notes[pair],
                copy_key=key,
                **pair_fields(pair),
            )
            for pair, key in copy_keys(project, notes).items()
        ),
        ignore_conflicts=True,
    )


def _lease_answerable(member: Member, count: int) -> list[Leased]:
    """Leases only pairs whose records exist.

    The learner takes no lock, so it may have offered a record that was being erased.
    """
    project = member.project
    while True:
        held = lease(member, count)
        here = known_records(project, [ref for each in held for ref in each.pair])
        if gone := [each.pk for each in held if not here.keys() >= {*each.pair}]:
            Question.objects.filter(pk__in=gone).delete()
        elif any(each.for_user_id not in (None, member.user_id) for each in held):
            _pass_on_what_leavers_had(member, held)
        else:
            return [Leased(each, [here[ref] for ref in each.pair]) for each in held]


@transaction.atomic
def _pass_on_what_leavers_had(finder: Member, held: Collection[Question]) -> None:
    project = finder.project
    project.lock()
    # Whoever they wait for may have come back since they were leased.
    others = Question.objects.filter(pk__in=[x.pk for x in held if x.for_user_id != finder.user_id])
    others.exclude(for_user=None).update(leased_to=None, leased_at=None, leased_until=None)
    own = queries.open_questions(project).exclude(for_user=None)
    rearrange(project, {each.pair for each in own.exclude(for_user__in=active_users(project))})


def _free(project: Project) -> QuerySet[Question]:
    unleased = Q(leased_to=None) | Q(leased_until__lt=timezone.now())
    return queries.open_questions(project).filter(unleased)


def _refill_while_the_learner_lags(project: Project) -> bool:
    run = PairRun.current(project)
    if run is None:
        return False
    tables = queries.answers(project), queries.settled(project), queries.open_questions(project)
    rows = [row for each in tables for row in each.values_list(*PAIR_COLUMNS, "copy_key")]
    fresh = _most_uncertain_but(run, {pair_from(row) for row in rows}, {row[-1] for row in rows})
    offer_questions(project, fresh, replace=False)
    return bool(fresh)


def _most_uncertain_but(
    run: PairRun, taken: set[RefPair], taken_keys: set[int | None]
) -> dict[RefPair, int | None]:
    """Looks ever further past the copies, so that it gives nothing only when nothing is left."""
    seen, count = 0, len(taken) + QUEUE_LENGTH
    while True:
        ranked, firsts = most_uncertain_pairs(run, count), dict[int | None, RefPair]()
        untaken = [pair for pair in ranked[seen:] if pair not in taken]
        for pair, key in copy_keys(run.project, untaken).items():
            if key not in taken_keys:
                firsts.setdefault(key, pair)
        if firsts or len(ranked) < count:
            return {pair: key for key, pair in firsts.items()}
        seen, count = count, 4 * count
