from datetime import datetime
from typing import NotRequired

from labeling.clusters.models import Mode
from mastering.engine.core.decisions import Verdict
from mastering.engine.learning.explanations import Explanation
from mastering.projects.refusals import Refusal
from mastering.projects.shapes import Output
from mastering.projects.shapes.common import PairOut, Record
from mastering.sources.queries.records import RecordValues


class ClusterOut(Output):
    entity_id: str
    size: int
    score: float | None
    risk: float
    warnings: list[str]
    fingerprint: str
    approved: bool


class NeighbourOut(Output):
    entity_id: str
    score: float


class ClusterDetailOut(ClusterOut):
    group_id: str | None
    mode: Mode | None
    records: list[RecordValues]
    neighbours: list[NeighbourOut]


class ApprovedOut(Output):
    approved: int
    passed_over: int


class EditOut(Output):
    id: int
    username: str
    summary: str
    created_at: datetime
    undone: bool
    clusters: dict[str, list[Record]]


class UndoneEditOut(EditOut):
    waits_for_a_run: bool


class OpposedLabelOut(PairOut):
    verdict: Verdict
    username: str


class OpposedApprovalOut(Output):
    fingerprint: str
    username: str


class EditRefusal(Refusal):
    """If the edit goes against people's decisions, it lists them, with their version."""

    conflicts: NotRequired[str]
    labels: NotRequired[list[OpposedLabelOut]]
    approvals: NotRequired[list[OpposedApprovalOut]]


class LinkOut(PairOut):
    reason: str


class ObstacleOut(Output):
    reason: str
    pair: PairOut | None


class FailedClauseOut(Output):
    clause: str
    failed_terms: list[str]


class WhyOut(Output):
    entity_ids: list[str]
    together: bool
    chain: list[LinkOut]
    obstacles: list[ObstacleOut]
    clauses: list[FailedClauseOut]
    explanation: Explanation | None
