"""What each member has done."""

from collections import defaultdict
from datetime import datetime, timedelta
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from django.db.models import Count
from django.utils import timezone

from labeling.pairs import queries
from labeling.pairs.models import pair_from
from mastering.engine.core.decisions import Verdict
from mastering.engine.reading.labels import PAIR_COLUMNS
from mastering.projects.models import Project
from mastering.projects.queries import members_of

_A_BREAK = timedelta(minutes=5)


class Work(NamedTuple):
    username: str
    role: str
    answers: int
    last_day: int
    seconds_each: float | None
    """The median, leaving out breaks."""
    unsure: int
    checked: int
    """Answers of match or distinct on a pair that someone else has labelled."""
    agreed: int
    assigned: int


def work_of_members(project: Project) -> list[Work]:
    labels = {
        pair_from(row): row[4:]
        for row in queries.binding(project).values_list(*PAIR_COLUMNS, "verdict", "user")
    }
    times, verdicts, agreements = defaultdict(list), defaultdict(list), defaultdict(list)
    answers = queries.answers(project).values_list(*PAIR_COLUMNS, "verdict", "user", "created_at")
    for *names, verdict, user, at in answers:
        times[user].append(at)
        verdicts[user].append(verdict)
        label, verifier = labels.get(pair_from(names), ("", user))
        if verifier != user and verdict != Verdict.UNSURE:
            agreements[user].append(verdict == label)
    questions = queries.open_questions(project).values_list("for_user")
    assigned = dict(questions.annotate(count=Count("pk")))
    yesterday = timezone.now() - timedelta(days=1)
    return [
        Work(
            member.user.username,
            member.role,
            len(times[member.user_id]),
            sum(at > yesterday for at in times[member.user_id]),
            _pace(times[member.user_id]),
            verdicts[member.user_id].count(Verdict.UNSURE),
            len(agreements[member.user_id]),
            sum(agreements[member.user_id]),
            assigned.get(member.user_id, 0),
        )
        for member in members_of(project)
    ]


def _pace(times: list[datetime]) -> float | None:
    gaps = [later - at for at, later in pairwise(times) if later - at < _A_BREAK]
    return median(gap.total_seconds() for gap in gaps) if gaps else None
