"""Makes a verifier's two moves, on one pair or many: to label it, or to return its answers.

Each takes the versions in which the pairs were `seen`, and passes over those that have changed.
"""

from collections.abc import Mapping
from typing import NamedTuple

from django.db import transaction

from labeling.pairs import shown
from labeling.pairs.life import Move, allows
from labeling.pairs.models import Answer, Origin, Why
from labeling.pairs.services.labels import Settled, give_labels
from labeling.pairs.services.moves import Action, Journal, Standings, moving
from labeling.pairs.services.waking import wake_learner
from mastering.engine.core.decisions import RefPair, Verdict
from mastering.projects.models import Member, Role
from mastering.projects.services.audit import audit
from mastering.projects.versions import StaleError

MAX_VERIFIED_AT_ONCE = 2_000

Seen = Mapping[RefPair, str | None]
Refusals = dict[RefPair, str]


class Verified(NamedTuple):
    pairs: list[RefPair]
    settled: Settled
    stale: Refusals


class Returned(NamedTuple):
    answers: int
    stale: Refusals


@transaction.atomic
def verify_pairs(
    verifier: Member,
    verdicts: Mapping[RefPair, Verdict],
    comment: str = "",
    seen: Seen | None = None,
    action: Action | None = None,
    *,
    replace: bool = True,
) -> Verified:
    """Labels pairs. Without `replace`, one that is labelled otherwise is passed over too."""
    verifier.require(Role.VERIFIER)
    with moving(verifier, verdicts) as found:
        stale, journal = _stale(found, seen or {}), Journal(verifier, action or Action(), found)
        chosen = {
            pair: verdict
            for pair, verdict in verdicts.items()
            if pair not in stale
            and (replace or not (label := found[pair].label) or label.verdict == verdict)
        }
        settled = give_labels(verifier, found, chosen, Origin.REVIEW, comment)
        if action:
            journal.note(Move.VERIFY)
    return Verified([*chosen], settled, stale)


@transaction.atomic
def return_answers(
    verifier: Member, seen: Seen, comment: str, action: Action | None = None
) -> Returned:
    """Asks again those whose answers wait. If one has left, someone else is."""
    verifier.require(Role.VERIFIER)
    with moving(verifier, seen) as found:
        stale, journal = _stale(found, seen), Journal(verifier, action or Action(), found)
        returned = [
            answer
            for pair, standing in found.items()
            for answer in standing.answers
            if pair not in stale and allows(Move.RETURN, standing.state_of(answer.user_id))
        ]
        for answer in returned:
            answer.send_back(verifier.user, comment)
            found[answer.pair].add_question(Why.RETURNED, answer.user_id)
        Answer.objects.bulk_update(returned, ["in_force", "ending", "returned_by"])
        if action:
            journal.note(Move.RETURN, comment)
    for curator in {each.user for each in returned}:
        theirs = [each.pk for each in returned if each.user == curator]
        audit(verifier, "answers returned", username=curator.username, answers=theirs)
    wake_learner(verifier.project)
    return Returned(len(returned), stale)


def _stale(found: Standings, seen: Seen) -> Refusals:
    refusals = {}
    for pair, each in found.items():
        try:
            shown.to_verifier(each.records, each.answers, each.label).require(seen.get(pair))
        except StaleError as refusal:
            refusals[pair] = f"{refusal} {shown.in_words(each.answers, each.label)}".strip()
    return refusals
