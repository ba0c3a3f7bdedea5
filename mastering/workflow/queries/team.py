"""Counts what each person has done, whether or not they are still a member."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from itertools import pairwise
from statistics import median

from django.contrib.auth.models import User
from django.db.models import Count, Model, Q, QuerySet
from django.utils import timezone

from labeling.clusters.models import Edit
from labeling.pairs import queries
from labeling.pairs.models import Answer, Label, Origin, pair_from
from mastering.engine.core.decisions import PAIR_COLUMNS, Verdict
from mastering.projects.models import Project

REMOVED = "removed"

_A_BREAK = timedelta(minutes=5)


@dataclass(frozen=True)
class Work:
    username: str
    role: str
    answers: int
    """Counts the answers in force, and those that were returned."""
    last_day: int
    seconds_each: float | None
    """This is the median, leaving out breaks."""
    unsure: int
    returned: int
    checked: int
    """Counts the answers of match or distinct on a pair that someone else has labelled."""
    agreed: int
    assigned: int
    verified: int
    sent_back: int
    cluster_edits: int


def work_of_team(project: Project) -> list[Work]:
    """Gives each person's work, the members' first."""
    labels = {
        pair_from(row): row[4:]
        for row in queries.binding(project).values_list(*PAIR_COLUMNS, "verdict", "user")
    }
    is_returned = Q(returned_by__isnull=False)
    answers = Answer.objects.filter(Q(in_force=True) | is_returned, project=project)
    times, verdicts, agreements = defaultdict(list), defaultdict(list), defaultdict(list)
    rows = answers.order_by("pk").values_list(*PAIR_COLUMNS, "verdict", "user", "created_at")
    for *names, verdict, user, at in rows:
        times[user].append(at)
        verdicts[user].append(verdict)
        label, verifier = labels.get(pair_from(names), ("", user))
        if verifier != user and verdict != Verdict.UNSURE:
            agreements[user].append(verdict == label)
    returned = _count_by("user", answers.filter(is_returned))
    sent_back = _count_by("returned_by", answers.filter(is_returned))
    assigned = _count_by("for_user", queries.open_questions(project))
    edits = _count_by("user", Edit.objects.filter(project=project, undone_by=None))
    verified = _pairs_verified(project)
    roles = dict(project.members.values_list("user", "role"))
    people = User.objects.filter(pk__in={*roles, *times, *verified, *sent_back, *edits})
    yesterday = timezone.now() - timedelta(days=1)
    return [
        Work(
            username=user.username,
            role=roles.get(user.pk, REMOVED),
            answers=len(times[user.pk]),
            last_day=sum(at > yesterday for at in times[user.pk]),
            seconds_each=_pace(times[user.pk]),
            unsure=verdicts[user.pk].count(Verdict.UNSURE),
            returned=returned[user.pk],
            checked=len(agreements[user.pk]),
            agreed=sum(agreements[user.pk]),
            assigned=assigned[user.pk],
            verified=verified[user.pk],
            sent_back=sent_back[user.pk],
            cluster_edits=edits[user.pk],
        )
        for user in sorted(people, key=lambda each: (each.pk not in roles, each.username))
    ]


def answers_by_day(project: Project) -> list[tuple[date, int]]:
    """Counts the answers in force that were given on each of the last seven days."""
    days = [timezone.localdate() - timedelta(days=ago) for ago in reversed(range(7))]
    recent = queries.answers(project).filter(created_at__date__gte=days[0]).order_by()
    counts = dict(recent.values_list("created_at__date").annotate(count=Count("pk")))
    return [(day, counts.get(day, 0)) for day in days]


def _count_by(field: str, rows: QuerySet[Model]) -> Counter[int]:
    return Counter(dict(rows.order_by().values_list(field).annotate(count=Count("pk"))))


def _pairs_verified(project: Project) -> Counter[int]:
    """Counts each person's verified pairs.

    A label that a later one replaced was work too. One that was undone was not.
    """
    labels = Label.objects.filter(project=project).order_by("-pk")
    rows = labels.values_list(*PAIR_COLUMNS, "pk", "replaces", "in_force", "origin", "user")
    replaced, done = set(), set()
    for *names, label, earlier, in_force, origin, user in rows:
        if in_force or label in replaced:
            replaced.add(earlier)
            if origin in (Origin.ANSWER, Origin.REVIEW):
                done.add((user, *names))
    return Counter(user for user, *_ in done)


def _pace(times: list[datetime]) -> float | None:
    gaps = [later - at for at, later in pairwise(times) if later - at < _A_BREAK]
    return median(gap.total_seconds() for gap in gaps) if gaps else None
