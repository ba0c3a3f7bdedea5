"""Stores labels. Giving the same one again changes nothing, so a retry is safe."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from labeling.pairs import queries
from labeling.pairs.models import Answer, Label, Origin, pair_fields
from labeling.pairs.services.copies import copy_keys
from labeling.pairs.services.moves import Standings, arranging, rearrange
from labeling.pairs.services.waking import wake_learner
from mastering.engine.core.decisions import RefPair, Verdict
from mastering.projects.models import Member
from mastering.projects.services.audit import audit


class Settled(NamedTuple):
    made: list[Label]
    overturned: list[Label]
    """These earlier labels said otherwise."""

    @property
    def verdicts(self) -> dict[RefPair, Verdict]:
        return {each.pair: Verdict(each.verdict) for each in self.made}


def settle(
    verifier: Member, verdicts: Mapping[RefPair, Verdict], origin: Origin, *, trains: bool = True
) -> Settled:
    """Labels some pairs.

    The caller holds the project's lock, and has seen that the records exist.
    """
    with arranging(verifier.project, verdicts) as found:
        return give_labels(verifier, found, verdicts, origin, trains=trains)


def give_labels(
    verifier: Member,
    found: Standings,
    verdicts: Mapping[RefPair, Verdict],
    origin: Origin,
    comment: str = "",
    *,
    trains: bool = True,
) -> Settled:
    """Gives labels as part of a move, and verifies the answers that wait on these pairs."""
    project = verifier.project
    made = [
        Label(
            project=project,
            user=verifier.user,
            verdict=verdict,
            origin=origin,
            comment=comment,
            trains=trains,
            replaces=earlier,
            copy_key=found[pair].copy_key,
            **pair_fields(pair),
        )
        for pair, verdict in verdicts.items()
        if not (earlier := found[pair].label)
        or earlier.verdict != verdict
        or (trains and not earlier.trains)
    ]
    keys = copy_keys(project, [each.pair for each in made if each.copy_key is None])
    for label in made:
        label.copy_key = label.copy_key or keys[label.pair]
        found[label.pair].label = label
    replaced = [each.replaces for each in made if each.replaces]
    Label.objects.filter(pk__in=[each.pk for each in replaced]).update(in_force=False)
    Label.objects.bulk_create(made, batch_size=2_000)
    if made:
        audit(verifier, "pairs verified", labels=len(made), first=made[0].pk)

    waiting = [each for pair in verdicts for each in found[pair].waiting]
    for answer in waiting:
        answer.settled_by = found[answer.pair].label
    Answer.objects.bulk_update(waiting, ["settled_by"], batch_size=500)
    wake_learner(project)
    return Settled(made, [x for x in replaced if x.verdict not in (verdicts[x.pair], "unsure")])


def withdraw(verifier: Member, label_ids: Sequence[int]) -> None:
    """Withdraws labels, so that those that they replaced are in force again.

    The caller holds the project's lock.
    """
    labels = [*queries.settled(verifier.project).filter(pk__in=label_ids)]
    ids = [each.pk for each in labels]
    Label.objects.filter(pk__in=ids).update(in_force=False)
    Label.objects.filter(pk__in=[each.replaces_id for each in labels]).update(in_force=True)
    Answer.objects.filter(settled_by__in=ids).update(settled_by=None)
    rearrange(verifier.project, [each.pair for each in labels])
    audit(verifier, "labels withdrawn", labels=len(ids))
    wake_learner(verifier.project)


def reinstate(verifier: Member, labels: Sequence[Label]) -> None:
    """Undoes `withdraw`, if those that they replaced are in force still."""
    Label.objects.filter(pk__in=[each.replaces_id for each in labels]).update(in_force=False)
    Label.objects.filter(pk__in=[each.pk for each in labels]).update(in_force=True)
    rearrange(verifier.project, [each.pair for each in labels])
    audit(verifier, "labels reinstated", labels=len(labels))
    wake_learner(verifier.project)
