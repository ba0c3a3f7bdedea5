"""Stores answers and skips. Sending either again changes nothing, so a retry is safe."""

from typing import NamedTuple

from django.db import transaction

from labeling.pairs import life, queries, shown
from labeling.pairs.life import Move, State
from labeling.pairs.models import Answer, Origin, Skip, Why, pair_fields
from labeling.pairs.services.copies import copy_keys
from labeling.pairs.services.labels import give_labels
from labeling.pairs.services.moves import Action, Journal, moving
from labeling.pairs.services.waking import wake_learner
from labeling.pairs.standing import Standing
from mastering.engine.core.decisions import RefPair, Verdict
from mastering.projects.models import Member, Role
from mastering.projects.rows import insert
from mastering.projects.services.audit import audit

MAX_COMMENT_CHARACTERS = 2_000


class Answered(NamedTuple):
    verified: bool
    version: str
    """A change of this answer should carry this version."""


@transaction.atomic
def answer_pair(
    member: Member,
    pair: RefPair,
    verdict: Verdict,
    verified: bool | None = None,
    comment: str | None = None,
    seen: str | None = None,
    action: Action | None = None,
) -> Answered:
    """Stores an answer on any two records.

    With no comment, a changed answer keeps the one it had.
    """
    if verified is None:
        verified = queries.verifies_own_answers(member)
    if verified:
        member.require(Role.VERIFIER)
    with moving(member, [pair]) as found:
        standing, journal = found[pair], Journal(member, action or Action(), found)
        require_seen(member, standing, seen, verifies=verified)
        earlier = standing.answer_of(member.user_id)
        move = Move.CHANGE if earlier else Move.ANSWER
        life.require(move, standing.state_of(member.user_id))
        if comment is None:
            comment = earlier.comment if earlier else ""
        is_same = earlier and (earlier.verdict, earlier.comment) == (verdict, comment)
        if not earlier or not is_same or earlier.record_changed:
            _give_answer(member, standing, verdict, comment)
        if verified:
            give_labels(member, found, {pair: verdict}, Origin.ANSWER)
        else:
            wake_learner(member.project)
        journal.note(move)
    return Answered(verified, shown.to_curator(standing, member.user_id, verifies=verified).version)


@transaction.atomic
def skip_pair(
    member: Member,
    pair: RefPair,
    comment: str = "",
    seen: str | None = None,
    action: Action | None = None,
) -> None:
    """Passes a question to someone else, even if it was assigned or returned to this member."""
    with moving(member, [pair]) as found:
        standing, journal = found[pair], Journal(member, action or Action(), found)
        require_seen(member, standing, seen)
        if (state := standing.state_of(member.user_id)) is State.SKIPPED:
            return
        life.require(Move.SKIP, state)
        about = {"project": member.project, "user": member.user, **pair_fields(pair)}
        standing.skips.append(Skip.objects.create(**about, comment=comment))
        standing.add_question(Why.PASSED_ON)
        journal.note(Move.SKIP)


def require_seen(
    member: Member, standing: Standing, seen: str | None, *, verifies: bool = False
) -> None:
    """Refuses a move on a pair that has changed.

    Only an answer that `verifies` the pair must have been given in sight of its label.
    """
    user = member.user_id
    with_label, without = (shown.to_curator(standing, user, verifies=x) for x in (True, False))
    listed = shown.to_verifier(standing.records, standing.answers, standing.label)
    if seen not in (None, with_label.version, listed.version):
        (with_label if verifies else without).require(seen, shown.to_bystander(standing, user))


def _give_answer(member: Member, standing: Standing, verdict: Verdict, comment: str) -> None:
    project, pair = member.project, standing.pair
    question = standing.open_to(member.user_id)
    if earlier := standing.answer_of(member.user_id):
        earlier.end("changed")
        earlier.save(update_fields=["in_force", "ending"])
    if skip := standing.skip_of(member.user_id):
        skip.in_force = False
        skip.save(update_fields=["in_force"])
    answer = Answer(
        project=project,
        user=member.user,
        verdict=verdict,
        comment=comment,
        copy_key=standing.copy_key or copy_keys(project, [pair])[pair],
        asked_as=earlier.asked_as if earlier else question.why if question else "",
        **pair_fields(pair),
    )
    insert([answer])
    standing.history.append(answer)
    audit(member, "pair answered", answer=answer.pk)
