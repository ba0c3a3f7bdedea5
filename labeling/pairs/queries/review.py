"""Gives what a verifier looks at: waiting answers, contradictions, and a pair's history."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import IntEnum

import msgspec

from labeling.pairs import queries, shown
from labeling.pairs.models import Answer, Label, Skip, pair_fields
from mastering.engine.core.chains import contradictions
from mastering.engine.core.decisions import RefPair, Verdict
from mastering.entities.queries.scores import scored_run, scores_of
from mastering.projects.models import Project
from mastering.sources.queries.records import RecordValues, record_values

_DOUBTED = 0.8


class Concern(IntEnum):
    RECORD_CHANGED_OR_GONE = 0
    DISAGREEMENT = 1
    UNSURE = 2
    DOUBTED_BY_THE_MODEL = 3
    NONE = 4

    @property
    def label(self) -> str:
        return "" if self is Concern.NONE else self.name.replace("_", " ").capitalize()


class Choice(msgspec.Struct, frozen=True, array_like=True):
    """Holds a pair as a list showed it, for a verifier to tick."""

    pair: RefPair
    proposed: Verdict | None
    version: str


@dataclass
class PairState:
    pair: RefPair
    answers: list[Answer]
    label: Label | None
    score: float | None = None
    suggested: Verdict | None = None
    records: Sequence[RecordValues] = ()

    @property
    def is_waiting(self) -> bool:
        return any(each.settled_by_id is None for each in self.answers)

    @property
    def agreed(self) -> Verdict | None:
        """Gives the verdict of the waiting answers, if they all agree."""
        said = {each.verdict for each in self.answers if each.settled_by_id is None}
        return Verdict(said.pop()) if len(said) == 1 else None

    @property
    def doubt(self) -> float:
        if self.score is None or self.agreed in (None, Verdict.UNSURE):
            return 0
        return abs((self.agreed is Verdict.MATCH) - self.score)

    @property
    def is_outdated(self) -> bool:
        return any(each.record_changed and each.settled_by_id is None for each in self.answers)

    @property
    def concern(self) -> Concern:
        if self.is_outdated:
            return Concern.RECORD_CHANGED_OR_GONE
        said = {each.verdict for each in [*self.answers, self.label] if each}
        if {Verdict.MATCH, Verdict.DISTINCT} <= said:
            return Concern.DISAGREEMENT
        if self.agreed in (None, Verdict.UNSURE):
            return Concern.UNSURE
        return Concern.DOUBTED_BY_THE_MODEL if self.doubt >= _DOUBTED else Concern.NONE

    @property
    def proposed(self) -> Verdict | None:
        """Gives the verdict that a tick stands for.

        The model's suggestion yields to any person who differs.
        """
        if not self.suggested:
            return self.agreed
        waiting = (each for each in self.answers if each.settled_by_id is None)
        said = {each.verdict for each in [*waiting, self.label] if each}
        return self.suggested if said <= {self.suggested} else None

    @property
    def version(self) -> str:
        """Gives the version that a verifier sees, for which `records` must be loaded."""
        return shown.to_verifier(self.records, self.answers, self.label).version

    @property
    def choice(self) -> str:
        return msgspec.json.encode(Choice(self.pair, self.proposed, self.version)).decode()


def states_of(project: Project, pairs: Collection[RefPair]) -> list[PairState]:
    said = defaultdict(list)
    for answer in queries.about(queries.answers(project).select_related("user"), pairs):
        said[answer.pair].append(answer)
    labels = queries.labels_on(project, pairs)
    return [PairState(pair, said[pair], labels.get(pair)) for pair in pairs]


def with_records(project: Project, states: Sequence[PairState]) -> Sequence[PairState]:
    values = iter(record_values(project, [ref for each in states for ref in each.pair]))
    for each in states:
        each.records = [next(values), next(values)]
    return states


def waiting_pairs(project: Project) -> list[PairState]:
    """Lists the pairs whose answers wait: the most worrying first, and then the oldest."""
    pairs = queries.verdicts_of(queries.unverified_answers(project)).keys()
    states, scores = states_of(project, pairs), scores_of(scored_run(project), pairs)
    for each in states:
        each.score = scores.get(each.pair)
    return sorted(states, key=lambda each: (each.concern, -each.doubt * (each.doubt >= _DOUBTED)))


def contradicting_chains(project: Project) -> list[list[RefPair]]:
    return contradictions(queries.verdicts_of(queries.binding(project)))


def contradictions_through(project: Project, verdicts: Mapping[RefPair, Verdict]) -> int:
    """Counts the contradictions that these labels are part of, or would be."""
    if not verdicts:
        return 0
    chains = contradictions(queries.verdicts_of(queries.binding(project)) | {**verdicts})
    return sum(not verdicts.keys().isdisjoint(chain) for chain in chains)


@dataclass(frozen=True, order=True)
class Event:
    at: datetime
    username: str
    action: str
    verdict: str
    comment: str
    ending: str
    """It is empty while it is in force."""
    origin: str
    """Only a label has an origin."""


def history(project: Project, pair: RefPair) -> list[Event]:
    """Gives all that was said of a pair, the oldest first."""
    of_pair = {"project": project, **pair_fields(pair)}

    def event(said: Answer | Label | Skip, action: str, verdict: str, ending: str) -> Event:
        who, origin = said.user.username, said.origin if isinstance(said, Label) else ""
        return Event(said.created_at, who, action, verdict, said.comment, ending, origin)

    events = [event(x, "answered", x.verdict, x.ending) for x in Answer.objects.filter(**of_pair)]
    ending = {True: "", False: "no longer in force"}
    events += [event(x, "skipped", "", ending[x.in_force]) for x in Skip.objects.filter(**of_pair)]
    labels = Label.objects.filter(**of_pair)
    events += [event(x, "verified", x.verdict, ending[x.in_force]) for x in labels]
    return sorted(events)
