"""Gathers what a manager sees of the team's progress."""

from typing import NamedTuple, Self

from labeling.clusters.queries.queue import ClusterFilter, Queue, Show
from labeling.pairs import queries as pairs
from labeling.pairs.queries.review import contradicting_chains
from labeling.training.queries import AuditState, Status, audit_states, newest
from mastering.blocking.models import PairRun
from mastering.entities.models import ClusterRun
from mastering.entities.queries.clusters import Clusters
from mastering.projects.models import Member
from mastering.workflow.queries.stages import Stage, next_stage, stages
from mastering.workflow.queries.team import Work, work_of_team


class Dashboard(NamedTuple):
    next: Stage | None
    pairs: int
    answers: int
    labels: int
    waiting: int
    contradictions: int
    to_approve: int
    approved: int
    audit: AuditState | None
    """This is the newest audit that has finished, or else the one under way."""
    to_audit: int
    members: list[Work]

    @classmethod
    def of(cls, manager: Member) -> Self:
        project = manager.project
        pair_run, run = PairRun.current(project), ClusterRun.current(project)
        queue = Queue(Clusters(run), ClusterFilter()) if run else None
        audits = audit_states(project)
        under_way = newest(audits[:1], Status.UNDER_WAY)
        return cls(
            next=next_stage(stages(manager)),
            pairs=pair_run.pair_count if pair_run else 0,
            answers=pairs.answers(project).count(),
            labels=pairs.labels(project).count(),
            waiting=pairs.pairs_to_verify(project),
            contradictions=len(contradicting_chains(project)),
            to_approve=len(queue.listed(Show.TO_APPROVE)) if queue else 0,
            approved=len(queue.listed(Show.APPROVED)) if queue else 0,
            audit=newest(audits, Status.FINISHED) or under_way,
            to_audit=under_way.waiting if under_way else 0,
            members=work_of_team(project),
        )
