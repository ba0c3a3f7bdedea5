"""Runs what every move shares: it reads the pairs, arranges their questions, and notes a step."""

import secrets
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from operator import attrgetter
from random import Random

from labeling.pairs import queries, shown
from labeling.pairs.life import Move
from labeling.pairs.models import Page, Question, Step, Team, pair_fields
from labeling.pairs.services.copies import copy_keys
from labeling.pairs.standing import Standing, standings
from mastering.engine.core.decisions import RefPair
from mastering.projects.models import Member, Project
from mastering.projects.rows import execute, insert
from mastering.sources.services.records import lock_records

Standings = dict[RefPair, Standing]

_ARRANGED = ("is_open", "why", "note", "rank", "leased_to_id", "leased_at", "leased_until")
_arrangement = attrgetter(*_ARRANGED)
_OR_ARRANGE = f"""
    ON CONFLICT ON CONSTRAINT asked_once
    DO UPDATE SET {", ".join(f"{column} = excluded.{column}" for column in _ARRANGED)}"""
_FORGET_UNDONE = """
    DELETE FROM pairs_step WHERE project_id = %s AND user_id = %s AND page = %s AND is_undone"""


@dataclass(frozen=True)
class Action:
    """Stands for one key, click or request. Its steps are undone together."""

    page: Page = Page.API
    key: str = field(default_factory=lambda: secrets.token_hex(12))


@contextmanager
def moving(member: Member, pairs: Collection[RefPair]) -> Iterator[Standings]:
    """Takes the project's lock, and reads the records too."""
    records = iter(lock_records(member.project, [ref for pair in pairs for ref in pair]))
    with arranging(member.project, pairs) as found:
        for pair in pairs:
            found[pair].records = next(records), next(records)
        yield found


@contextmanager
def arranging(project: Project, pairs: Collection[RefPair]) -> Iterator[Standings]:
    """Reads some pairs, and arranges their questions afterwards.

    The caller holds the project's lock, and keeps the standings true to what it writes.
    """
    found = standings(project, pairs, locked=True)
    stored = {x.pk: _arrangement(x) for each in found.values() for x in each.questions}
    yield found
    arrange(project, found.values())
    _store(project, found, stored)


def rearrange(project: Project, pairs: Collection[RefPair]) -> None:
    """Arranges some pairs' questions after a change to what they are worked out from."""
    with arranging(project, pairs):
        pass


def arrange(project: Project, found: Collection[Standing]) -> None:
    """Opens and closes questions. A pair that was never asked gets none, whoever answers it."""
    if asked := [each for each in found if each.questions]:
        team = queries.team_of(project)
        has_own = any(x.for_user_id for each in asked for x in each.questions)
        members = active_users(project) if has_own else set()
        for each in asked:
            each.arrange(opinions_wanted(project, team, each.pair), members)


def opinions_wanted(project: Project, team: Team, pair: RefPair) -> int:
    """Draws how many people to ask, seeded by the pair, so that who answers first is moot."""
    return team.opinions if Random(f"{project.seed} {pair}").randrange(100) < team.overlap else 1


def active_users(project: Project) -> set[int]:
    return {*project.members.filter(user__is_active=True).values_list("user", flat=True)}


class Journal:
    """Notes what an action does to some pairs, so that it can be undone."""

    def __init__(self, member: Member, action: Action, found: Standings) -> None:
        self._member, self._action, self._found = member, action, found
        self._before = {pair: each.facts for pair, each in found.items()}

    def note(self, move: Move, comment: str = "") -> None:
        """Notes a step for each pair that changed.

        A pair that is as it was gets no step. A new step ends the page's chance to redo.
        """
        member, action = self._member, self._action
        mine = {"project": member.project, "user": member.user, "page": action.page}
        steps = [
            Step(
                **mine,
                **pair_fields(pair),
                key=action.key,
                move=move,
                verdict=self._verdict(move, each),
                comment=comment,
                before=[*self._before[pair]],
                after=[*each.facts],
                records=shown.of_records(each.records).version,
            )
            for pair, each in self._found.items()
            if each.facts != self._before[pair]
        ]
        if steps:
            execute(_FORGET_UNDONE, [member.project_id, member.user_id, action.page])
            insert(steps)

    def _verdict(self, move: Move, standing: Standing) -> str:
        said = standing.label if move is Move.VERIFY else standing.answer_of(self._member.user_id)
        return said.verdict if said else ""


def _store(project: Project, found: Standings, stored: Mapping[int, object]) -> None:
    questions = [each for standing in found.values() for each in standing.questions]
    if dropped := stored.keys() - {each.pk for each in questions}:
        Question.objects.filter(pk__in=dropped).delete()
    new = [each for each in questions if each.pk is None]
    keys = copy_keys(project, [each.pair for each in new if not found[each.pair].copy_key])
    for each in new:
        each.copy_key = found[each.pair].copy_key or keys[each.pair]
    # The learner takes no lock, so it may have added one of the new questions meanwhile.
    insert([each for each in questions if stored.get(each.pk) != _arrangement(each)], _OR_ARRANGE)
