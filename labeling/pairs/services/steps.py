"""Undoes and redoes. Both put a pair's facts back as a step found or left them, and add no row."""

from collections.abc import Sequence
from datetime import timedelta

from django.db import transaction
from django.db.models import Min
from django.utils import timezone
from django.utils.text import capfirst

from labeling.pairs import life, queries, shown
from labeling.pairs.life import Move
from labeling.pairs.models import Answer, Label, Step, Why, pair_fields
from labeling.pairs.queries.steps import own_steps, summary
from labeling.pairs.services.answers import require_seen
from labeling.pairs.services.moves import arrange, moving
from labeling.pairs.services.queue import LEASE
from labeling.pairs.services.waking import wake_learner
from labeling.pairs.standing import Fact, Standing
from mastering.engine.core.decisions import RefPair
from mastering.engine.core.errors import InputError
from mastering.projects.models import Member, Role
from mastering.projects.services.audit import audit
from mastering.projects.versions import StaleError

_CURATORS_MOVES = (Move.ANSWER, Move.CHANGE, Move.SKIP)


@transaction.atomic
def retrace(member: Member, move: Move, key: str) -> str:
    """Undoes or redoes all steps of one action, or none. Returns what the action was."""
    member.project.lock()
    steps = [*own_steps(member).filter(key=key)]
    if not steps:
        raise InputError(f"There is nothing to {move}.")
    if steps[0].is_undone == (move is Move.UNDO):
        raise StaleError(f"You have {move}ne that already: {summary(steps)}.")
    _retrace(member, move, steps)
    return summary(steps)


@transaction.atomic
def retrace_answer(member: Member, move: Move, pair: RefPair, seen: str | None = None) -> None:
    """Undoes or redoes the member's last answer or skip of a pair, if there is one."""
    with moving(member, [pair]) as found:
        require_seen(member, found[pair], seen)
    steps = own_steps(member).filter(move__in=_CURATORS_MOVES, **pair_fields(pair))
    done, undone = steps.filter(is_undone=False), steps.filter(is_undone=True)
    if step := done.last() if move is Move.UNDO else undone.first():
        _retrace(member, move, [step])


def _retrace(member: Member, move: Move, steps: Sequence[Step]) -> None:
    with moving(member, [step.pair for step in steps]) as found:
        for step in steps:
            standing = found[step.pair]
            if not (_undo if move is Move.UNDO else _redo)(member, step, standing):
                now = shown.to_bystander(standing, member.user_id)
                raise InputError(f"{capfirst(summary(steps))} cannot be {move}ne. {now}")
    ids = [step.pk for step in steps]
    Step.objects.filter(pk__in=ids).update(is_undone=move is Move.UNDO)
    what = {Move.VERIFY: "labels", Move.RETURN: "return", Move.SKIP: "skip"}
    audit(member, f"{what.get(Move(steps[0].move), 'answer')} {move}ne", pairs=len(ids))
    wake_learner(member.project)


def _undo(member: Member, step: Step, standing: Standing) -> bool:
    before, after = _facts(step.before), _facts(step.after)
    if not _nothing_rests_on(standing, before, after):
        return False
    _restore(member, step, standing, leaving=after - before, arriving=before - after)
    return step.move not in _CURATORS_MOVES or _ask_again(member, step, standing)


def _redo(member: Member, step: Step, standing: Standing) -> bool:
    """Redoes a step, only if all is as its maker saw it."""
    before, after = _facts(step.before), _facts(step.after)
    records = shown.of_records(standing.records).version
    if standing.facts != before or step.records not in ("", records):
        return False
    _restore(member, step, standing, leaving=before - after, arriving=after - before)
    return True


def _facts(stored: list[list[int | None]]) -> set[Fact]:
    return {Fact(*each) for each in stored}


def _nothing_rests_on(standing: Standing, before: set[Fact], after: set[Fact]) -> bool:
    """Tells whether what a step made is in force, and nothing since has used or replaced it."""
    made, since = after - before, standing.facts - after
    if not made <= standing.facts:
        return False
    if any({Fact(answer=each.answer), Fact(label=each.label)} & made for each in since):
        return False
    for ended in (each for each in standing.history if Fact(answer=each.pk) in before - after):
        later = [x for x in standing.history if x.user_id == ended.user_id and x.pk > ended.pk]
        stand = {Fact(answer=x.pk) for x in later if x.in_force or x.returned_by_id}
        if stand - made or standing.skip_of(ended.user_id):
            return False
    return True


def _restore(
    member: Member, step: Step, standing: Standing, *, leaving: set[Fact], arriving: set[Fact]
) -> None:
    answers, skips = {x.pk: x for x in standing.history}, {x.pk: x for x in standing.skips}
    if any(each.label for each in leaving | arriving) or step.move == Move.RETURN:
        member.require(Role.VERIFIER)
    # Those that leave go first, since only one of each kind may be in force.
    for fact in (*leaving, *arriving):
        holds = fact in arriving
        if fact.answer and fact.label:
            answers[fact.answer].settled_by_id = fact.label if holds else None
            answers[fact.answer].save()
        elif fact.answer:
            _restore_answer(step, answers[fact.answer], in_force=holds)
            if step.move == Move.RETURN and not holds:
                standing.add_question(Why.RETURNED, answers[fact.answer].user_id)
        elif fact.skip:
            skips[fact.skip].in_force = holds
            skips[fact.skip].save()
        else:
            label = Label.objects.filter(pk=fact.label)  # type: ignore[misc]
            label.update(in_force=holds)
            standing.label = label.get() if holds else None


def _restore_answer(step: Step, answer: Answer, *, in_force: bool) -> None:
    if in_force:
        answer.reinstate()
    elif step.move == Move.RETURN:
        answer.send_back(step.user, step.comment)
    else:
        answer.end("changed" if step.is_undone else "undone")
    answer.save()


def _ask_again(member: Member, step: Step, standing: Standing) -> bool:
    """Makes the pair the member's next question, unless a skip let someone else have it."""
    user = member.user_id
    if not life.allows(Move.SKIP, standing.state_of(user)):
        return True  # what they said before is in force again
    anyones = standing.add_question(Why.PASSED_ON)
    is_taken = anyones.holder not in (None, user) or any(
        each.created_at > step.created_at for each in standing.answers
    )
    arrange(member.project, [standing])
    if step.move == Move.SKIP and (is_taken or not standing.open_to(user)):
        return False
    if not standing.open_to(user):
        standing.add_question(Why.TAKEN_BACK, user)
        arrange(member.project, [standing])
    if question := standing.open_to(user):
        now, held = timezone.now(), queries.open_questions(member.project).filter(leased_to=user)
        first = held.aggregate(at=Min("leased_at", default=now))["at"]
        question.leased_to, question.leased_until = member.user, now + LEASE
        question.leased_at = first - timedelta(microseconds=1)
    return True
