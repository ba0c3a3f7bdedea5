"""Reads answers and labels. The modules beside this make the lists that pages show."""

from collections import defaultdict
from collections.abc import Collection
from datetime import UTC, datetime
from typing import TypeVar

from django.contrib.auth.models import User
from django.db.models import F, Q, QuerySet

from labeling.pairs.models import AboutPair, Answer, Label, Question, Team, pair_from
from mastering.engine.core.decisions import PAIR_COLUMNS, RefPair, Signature, Signatures, Verdict
from mastering.engine.reading.labels import LABEL_COLUMNS
from mastering.projects.models import Member, Project
from mastering.projects.rows import select

_Row = TypeVar("_Row", bound=AboutPair)

_ENOUGH_TO_EXPECT_A_MATCH = 5


def about(rows: QuerySet[_Row], pairs: Collection[RefPair]) -> list[_Row]:
    """Gives those of the rows that are about one of these pairs."""
    near = rows.filter(
        left_id__in={pair.left.id for pair in pairs},
        right_id__in={pair.right.id for pair in pairs},
    )
    wanted = set(pairs)
    return [row for row in near if row.pair in wanted]


def naming(project: Project, sources: list[str], keys: list[str]) -> Q:
    """Selects the rows about a pair that has one of these records."""
    left = Q(left_source__in=sources, left_id__in=keys)
    return Q(project=project) & (left | Q(right_source__in=sources, right_id__in=keys))


def open_questions(project: Project) -> QuerySet[Question]:
    return Question.objects.filter(project=project, is_open=True)


def answers(project: Project) -> QuerySet[Answer]:
    return Answer.objects.filter(project=project, in_force=True).order_by("pk")


def unverified_answers(project: Project) -> QuerySet[Answer]:
    return answers(project).filter(settled_by=None)


def pairs_to_verify(project: Project) -> int:
    return unverified_answers(project).order_by(*PAIR_COLUMNS).distinct(*PAIR_COLUMNS).count()


def settled(project: Project) -> QuerySet[Label]:
    """Gives all that verifiers have said and that is in force, unsure verdicts too."""
    return Label.objects.filter(project=project, in_force=True).order_by("pk")


def binding(project: Project) -> QuerySet[Label]:
    return settled(project).exclude(verdict=Verdict.UNSURE)


def labels(project: Project) -> QuerySet[Label]:
    """Gives the labels that train the model."""
    return binding(project).filter(trains=True)


def labels_on(project: Project, pairs: Collection[RefPair]) -> dict[RefPair, Label]:
    return {each.pair: each for each in about(settled(project).select_related("user"), pairs)}


def verdicts_of(rows: QuerySet[Answer] | QuerySet[Label]) -> dict[RefPair, Verdict]:
    return {pair_from(row): Verdict(row[-1]) for row in rows.values_list(*LABEL_COLUMNS)}


def signature_of(username: str, made_at: datetime, note: str = "") -> Signature:
    return Signature(username, f"{made_at.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}", note)


def signatures_of(rows: QuerySet[Label]) -> Signatures:
    """Tells who made each label, when and why.

    A label with no comment of its own takes those of the answers that it confirmed.
    """
    confirmed = Answer.objects.filter(settled_by__in=rows, verdict=F("settled_by__verdict"))
    remarks = confirmed.filter(in_force=True).exclude(comment="").order_by("pk")
    comments = defaultdict(list)
    for label, author, text in remarks.values_list("settled_by", "user__username", "comment"):
        comments[label].append((author, text))
    signatures: Signatures = {}
    for *names, label, user, made_at, own in rows.values_list(
        *PAIR_COLUMNS, "pk", "user__username", "created_at", "comment"
    ):
        taken = (
            text if author == user else f"{author}: {text}" for author, text in comments[label]
        )
        signatures[pair_from(names)] = signature_of(user, made_at, own or "; ".join(taken))
    return signatures


def latest_verdicts(project: Project) -> dict[RefPair, Verdict]:
    """Gives every answered pair a verifier's verdict, or else the latest answer."""
    said = verdicts_of(unverified_answers(project))
    return said | verdicts_of(settled(project).filter(trains=True))


def lacks_a_match(project: Project) -> bool:
    """Tells whether several pairs have been decided, and none as a match."""
    said = labels(project), unverified_answers(project)
    if any(each.filter(verdict=Verdict.MATCH).exists() for each in said):
        return False
    return sum(each.count() for each in said) >= _ENOUGH_TO_EXPECT_A_MATCH


def people_of(project: Project) -> QuerySet[User]:
    """Gives the members, and those who answered or labelled before they were removed."""
    is_known = Q()
    for kind in (Member, Answer, Label):
        is_known |= Q(pk__in=kind.objects.filter(project=project).values("user"))
    return User.objects.filter(is_known).order_by("username")


def team_of(project: Project) -> Team:
    return next(iter(select(Team, "project_id = %s", [project.pk])), None) or Team(project=project)


def verifies_own_answers(member: Member) -> bool:
    """Tells whether a member works alone, and so has nobody else to verify them."""
    return member.is_verifier and member.project.members.count() == 1
