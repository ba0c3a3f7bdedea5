"""Tells how far the work at the desk has come: the learner's headway, or a blind audit's."""

from typing import NamedTuple

from django.db.models import Exists, OuterRef

from labeling.pairs.models import Answer, Learning, Question, Skip, Why
from mastering.engine.core.decisions import PAIR_COLUMNS
from mastering.engine.learning.stopping import Headway
from mastering.projects.models import Member, Project


class AuditProgress(NamedTuple):
    pairs: int
    left: int

    @property
    def done(self) -> int:
        return self.pairs - self.left


def headway_of(project: Project) -> Headway | None:
    learning = Learning.objects.filter(project=project).first()
    return learning.headway if learning else None


def audit_progress(member: Member, latest: Answer | None) -> AuditProgress | None:
    """Tells a manager of an audit that is under way, or that their latest answer was part of.

    Nobody else may know which questions are an audit's.
    """
    asked = Question.objects.filter(project=member.project, why=Why.AUDIT)
    if not member.is_manager or not (pairs := asked.count()):
        return None
    same = {column: OuterRef(column) for column in ("project", *PAIR_COLUMNS)}
    seen = (~Exists(kind.objects.filter(**same, in_force=True)) for kind in (Answer, Skip))
    left = asked.filter(*seen, is_open=True).count()
    return AuditProgress(pairs, left) if left or (latest and latest.asked_as == Why.AUDIT) else None
