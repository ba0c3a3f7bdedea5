"""Answers, skips and their undoing. Sending any again changes nothing, so a retry is safe."""

from collections.abc import Collection
from random import Random
from typing import Any

from django.db import transaction

from labeling.pairs import queries
from labeling.pairs.models import Answer, Origin, Question, Skip, Why, pair_fields
from labeling.pairs.services.copies import copy_keys
from labeling.pairs.services.labels import settle, withdraw
from labeling.pairs.services.questions import ask_again, wake_learner
from labeling.pairs.services.queue import take_question
from mastering.engine.core.decisions import RefPair, Verdict
from mastering.engine.core.errors import InputError
from mastering.projects.models import Member, Role
from mastering.projects.services.audit import audit
from mastering.sources.services.records import lock_records

MAX_COMMENT_CHARACTERS = 2_000
_UNLEASED = {"leased_to": None, "leased_at": None, "leased_until": None}


@transaction.atomic
def answer_pair(
    member: Member,
    pair: RefPair,
    verdict: Verdict,
    verified: bool | None = None,
    comment: str = "",
    receipt: str = "",
) -> bool:
    """Any two records may be answered. Returns whether the answer was verified with it."""
    if verified is None:
        verified = queries.verifies_own_answers(member)
    if verified:
        member.require(Role.VERIFIER)
    about = _begin(member, pair)
    given = list(Answer.objects.filter(**about))
    mine = [each for each in given if each.user_id == member.user_id]
    if receipt and any(each.receipt == receipt for each in mine):
        return verified
    earlier = next((each for each in mine if each.in_force), None)
    if not earlier or earlier.verdict != verdict or comment not in ("", earlier.comment):
        if earlier:
            Answer.objects.filter(pk=earlier.pk).update(in_force=False, ending="changed")
        answers = 1 + sum(each.in_force for each in given if each != earlier)
        question = take_question(member, pair)
        key = question.copy_key if question else None
        about["copy_key"] = key or copy_keys(member.project, [pair])[pair]
        answer = Answer.objects.create(
            **about,
            user=member.user,
            verdict=verdict,
            comment=comment,
            receipt=receipt,
            asked_as=question.why if question else "",
        )
        if question and not question.for_user_id and _wants_more_answers(member, pair, answers):
            Question.objects.create(**about, why=Why.SECOND_OPINION)
        audit(member, "pair answered", answer=answer.pk)
    if verified:
        settle(member, {pair: verdict}, Origin.ANSWER)
    else:
        wake_learner(member.project)
    return verified


@transaction.atomic
def skip_pair(member: Member, pair: RefPair, comment: str = "") -> None:
    """The question goes to someone else."""
    about = _begin(member, pair)
    Skip.objects.get_or_create(**about, user=member.user, defaults={"comment": comment})
    questions = Question.objects.filter(**about)
    questions.filter(for_user=member.user).delete()
    questions.filter(leased_to=member.user).update(**_UNLEASED)
    questions.filter(why=Why.LEARNER).update(why=Why.PASSED_ON)


@transaction.atomic
def undo_answer(member: Member, pair: RefPair) -> None:
    """Take back an answer or a skip. The pair is this member's next question."""
    about = _begin(member, pair)
    skips, _ = Skip.objects.filter(**about, user=member.user).delete()
    answer = Answer.objects.filter(**about, user=member.user, in_force=True).first()
    if answer and not skips:
        if label := answer.settled_by:
            if label.user != member.user or label.origin != Origin.ANSWER:
                raise InputError(
                    f"{label.user.username} has verified that pair, so its answer cannot be "
                    "undone. You can open it under your recent answers, and answer again."
                )
            withdraw(member, [label.pk])
        Answer.objects.filter(pk=answer.pk).update(in_force=False, ending="undone")
        audit(member, "answer undone", answer=answer.pk)
        wake_learner(member.project)
    if answer or skips:
        ask_again(member, pair, Why(answer.asked_as) if answer and answer.asked_as else Why.LEARNER)


@transaction.atomic
def return_answers(verifier: Member, pairs: Collection[RefPair], comment: str) -> int:
    """Ask those whose answers wait to look again. Returns the number of answers."""
    verifier.require(Role.VERIFIER)
    project = verifier.project
    lock_records(project, [ref for pair in pairs for ref in pair])
    waiting = queries.about(queries.unverified_answers(project), pairs)
    ending = f"returned by {verifier.user.username}{comment and ': '}{comment}"
    for answer in waiting:
        Question.objects.update_or_create(
            project=project,
            for_user=answer.user,
            **pair_fields(answer.pair),
            defaults={"why": Why.RETURNED, "note": f"Your answer, {answer.verdict}, was {ending}"},
        )
    ids = [each.pk for each in waiting]
    Answer.objects.filter(pk__in=ids).update(in_force=False, ending=ending)
    audit(verifier, "answers returned", answers=ids)
    return len(ids)


def _begin(member: Member, pair: RefPair) -> dict[str, Any]:
    lock_records(member.project, pair)
    return {"project": member.project, **pair_fields(pair)}


def _wants_more_answers(member: Member, pair: RefPair, answers: int) -> bool:
    """Each pair draws one lot, so it makes no difference who answers first."""
    project = member.project
    team = queries.team_of(project)
    is_shared = Random(f"{project.seed} {pair}").randrange(100) < team.overlap
    return is_shared and answers < team.opinions
