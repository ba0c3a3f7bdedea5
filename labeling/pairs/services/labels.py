"""Labels. Giving the same one again changes nothing, so a retry is safe."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from django.db import transaction
from django.db.models import Q

from labeling.pairs import queries
from labeling.pairs.models import Answer, Label, Origin, Question, Why, pair_fields
from labeling.pairs.queries.review import Choice
from labeling.pairs.services.copies import copy_keys
from labeling.pairs.services.questions import wake_learner
from mastering.engine.core.decisions import RefPair, Verdict
from mastering.projects.models import Member, Role
from mastering.projects.services.audit import audit
from mastering.sources.services.records import lock_records

MAX_VERIFIED_AT_ONCE = 2_000


class Settled(NamedTuple):
    made: list[Label]
    overturned: list[Label]
    """The earlier labels that said otherwise."""


@transaction.atomic
def verify_pairs(
    verifier: Member,
    verdicts: Mapping[RefPair, Verdict],
    comment: str = "",
    origin: Origin = Origin.REVIEW,
) -> Settled:
    verifier.require(Role.VERIFIER)
    lock_records(verifier.project, [ref for pair in verdicts for ref in pair])
    return settle(verifier, verdicts, origin, comment)


@transaction.atomic
def verify_chosen(verifier: Member, chosen: Sequence[tuple[Choice, Verdict]], comment: str) -> int:
    """Passes over a pair whose label has changed since it was shown. Returns how many are left."""
    verifier.project.lock()
    labels = queries.labels_on(verifier.project, [each.pair for each, _ in chosen])
    verdicts = {
        each.pair: verdict
        for each, verdict in chosen
        if not (label := labels.get(each.pair))
        or label.pk == each.label_id
        or label.verdict == verdict
    }
    verify_pairs(verifier, verdicts, comment)
    return len(verdicts)


def settle(
    verifier: Member,
    verdicts: Mapping[RefPair, Verdict],
    origin: Origin,
    comment: str = "",
    *,
    trains: bool = True,
) -> Settled:
    """The caller holds the project's lock, and has seen that the records exist."""
    project = verifier.project
    current = queries.labels_on(project, verdicts)
    made = [
        Label(
            project=project,
            user=verifier.user,
            verdict=verdict,
            origin=origin,
            comment=comment,
            trains=trains,
            replaces=earlier,
            **pair_fields(pair),
        )
        for pair, verdict in verdicts.items()
        if not (earlier := current.get(pair))
        or earlier.verdict != verdict
        or (trains and not earlier.trains)
    ]
    waiting = queries.about(queries.unverified_answers(project), verdicts)
    # An answer already has its pair's key, which saves the desk from reading a file.
    keys = {each.pair: each.copy_key for each in waiting}
    keys |= copy_keys(project, [each.pair for each in made if keys.get(each.pair) is None])
    for label in made:
        label.copy_key = keys[label.pair]
    replaced = [each.replaces for each in made if each.replaces]
    Label.objects.filter(pk__in=[each.pk for each in replaced]).update(in_force=False)
    Label.objects.bulk_create(made, batch_size=2_000)
    current |= {each.pair: each for each in made}
    if made:
        audit(verifier, "pairs verified", labels=len(made), first=made[0].pk)

    for answer in waiting:
        answer.settled_by = current[answer.pair]
    Answer.objects.bulk_update(waiting, ["settled_by"], batch_size=500)
    # What a manager has assigned is still asked: it may be a test of the curator.
    moot = Question.objects.filter(~Q(why=Why.ASSIGNED), project=project)
    Question.objects.filter(pk__in=[each.pk for each in queries.about(moot, verdicts)]).delete()
    wake_learner(project)
    return Settled(made, [x for x in replaced if x.verdict not in (verdicts[x.pair], "unsure")])


def withdraw(verifier: Member, label_ids: Sequence[int]) -> None:
    """Those that they replaced are in force again. The caller holds the project's lock."""
    labels = queries.settled(verifier.project).filter(pk__in=label_ids)
    ids, earlier = zip(*labels.values_list("pk", "replaces"), strict=True) if labels else ((), ())
    Label.objects.filter(pk__in=ids).update(in_force=False)
    Label.objects.filter(pk__in=earlier).update(in_force=True)
    Answer.objects.filter(settled_by__in=ids).update(settled_by=None)
    audit(verifier, "labels withdrawn", labels=len(ids))
    wake_learner(verifier.project)
