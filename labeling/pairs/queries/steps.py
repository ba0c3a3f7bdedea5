"""Says what Undo and Redo would do on a page, in words."""

from collections.abc import Sequence
from typing import NamedTuple

from django.db.models import QuerySet

from labeling.pairs.life import Move
from labeling.pairs.models import Page, Step, pair_fields
from mastering.engine.core.decisions import RefPair
from mastering.projects.models import Member

_WORDS = {
    Move.ANSWER: "your answer, {}, on",
    Move.CHANGE: "your change to {} on",
    Move.SKIP: "your skip of",
    Move.RETURN: "your return of",
    Move.VERIFY: "your label, {}, on",
}


class Offer(NamedTuple):
    key: str
    summary: str


def own_steps(member: Member) -> QuerySet[Step]:
    return Step.objects.filter(project=member.project, user=member.user).order_by("pk")


def offers(member: Member, page: Page, pair: RefPair | None = None) -> dict[str, Offer | None]:
    """Gives the offers, under "undo" and "redo". Each pair's own page has its own steps."""
    steps = own_steps(member).filter(page=page, **(pair_fields(pair) if pair else {}))

    def offer(step: Step | None) -> Offer | None:
        if step is None:
            return None
        is_alone = page in (Page.DESK, Page.PAIR)
        return Offer(step.key, summary([step] if is_alone else [*steps.filter(key=step.key)]))

    done, undone = steps.filter(is_undone=False), steps.filter(is_undone=True)
    return {Move.UNDO.value: offer(done.last()), Move.REDO.value: offer(undone.first())}


def summary(steps: Sequence[Step]) -> str:
    """Puts the steps of one action in words."""
    first = steps[0]
    if len(steps) > 1:
        words = "your labels on" if first.move == Move.VERIFY else _WORDS[Move.RETURN]
        return f"{words} {len(steps):,} pairs"
    return wording(Move(first.move), first.verdict, first.pair)


def wording(move: Move, verdict: str, pair: RefPair) -> str:
    return f"{_WORDS[move].format(verdict)} {pair_name(pair)}"


def pair_name(pair: RefPair) -> str:
    return " and ".join(" ".join(ref) for ref in pair)
