"""Answers and labels. Sending the same one again changes nothing, so a retry is safe."""

from django.db import transaction

from labeling.pairs import queries
from labeling.pairs.models import Answer, Label, Question, pair_fields
from labeling.pairs.services.questions import wake_learner
from mastering.engine.core.decisions import RefPair, Verdict
from mastering.projects.models import Member, Role
from mastering.projects.services.audit import audit
from mastering.sources.queries.records import record_values


@transaction.atomic
def answer_pair(
    member: Member, pair: RefPair, verdict: Verdict, verified: bool | None = None
) -> bool:
    """Any two records may be answered. Returns whether the answer was verified with it."""
    if verified is None:
        verified = queries.verifies_own_answers(member)
    if verified:
        member.require(Role.VERIFIER)
    about = _begin(member, pair)
    earlier = Answer.objects.filter(**about, user=member.user, in_force=True)
    if not earlier.filter(verdict=verdict).exists():
        earlier.update(in_force=False)
        answer = Answer.objects.create(**about, user=member.user, verdict=verdict)
        audit(member, "pair answered", answer=answer.pk)
    if verified:
        _settle(member, pair, verdict)
    return verified


@transaction.atomic
def verify_pair(verifier: Member, pair: RefPair, verdict: Verdict) -> Label | None:
    """Settle the answers on a pair. Returns the different label that this replaces, if any."""
    verifier.require(Role.VERIFIER)
    _begin(verifier, pair)
    return _settle(verifier, pair, verdict)


def _begin(member: Member, pair: RefPair) -> dict[str, object]:
    """Check that the records exist, and take the pair off the queue of questions."""
    record_values(member.project, pair)
    member.project.lock()
    about = {"project": member.project, **pair_fields(pair)}
    Question.objects.filter(**about).delete()
    wake_learner(member.project)
    return about


def _settle(verifier: Member, pair: RefPair, verdict: Verdict) -> Label | None:
    project = verifier.project
    label = queries.label_on(project, pair)
    replaced = label if label and label.verdict != verdict else None
    if replaced:
        replaced.in_force = False
        replaced.save()
    if label is None or replaced:
        label = Label.objects.create(
            project=project, user=verifier.user, verdict=verdict, **pair_fields(pair)
        )
        audit(verifier, "pair verified", label=label.pk)
    queries.unverified_answers(project).filter(**pair_fields(pair)).update(settled_by=label)
    return replaced
