from datetime import datetime

from msgspec import UNSET, UnsetType

from mastering.engine.identity.changes import Change
from mastering.engine.learning.model import Model
from mastering.engine.learning.report import ModelReport
from mastering.entities.queries.rules import RulePreview
from mastering.jobs.results import OverruledDecision, RecordChanges
from mastering.projects.shapes import Output, Page
from mastering.projects.shapes.common import Record


class ClusterRunOut(Output):
    number: int
    created_at: datetime
    records: int
    clusters: int
    labels: int
    threshold: float
    overruled: list[OverruledDecision]


class ChangedClusterOut(Output):
    entity_id: str
    change: Change
    size: int
    came_from: list[str]


class RunChangesOut(Page[ChangedClusterOut]):
    counts: dict[str, int]


class ModelOut(Output):
    model: Model | None
    report: ModelReport | None


class RulePreviewsOut(Output):
    rules: list[RulePreview]


class LineageOut(Output):
    record: Record | None
    rule: str
    other_values: str
    warning: str


class IdEventOut(Output):
    at: datetime
    happening: str
    other_id: str
    cause: str


class EntityEventOut(IdEventOut):
    entity_id: str


class EntityOut(Output):
    """Describes an entity.

    One that a rollback has restored also has its `publication`, and the id that it `becomes`.
    """

    entity_id: str
    group_id: str | None
    records: list[Record]
    golden: dict[str, str]
    lineage: dict[str, LineageOut]
    history: list[EntityEventOut]
    publication: int | UnsetType = UNSET
    becomes: str | UnsetType | None = UNSET


class OverrideOut(Output):
    id: int
    entity_id: str
    attribute: str
    value: str
    username: str
    flagged: bool
    outranked: bool


class PublicationOut(Output):
    number: int
    created_at: datetime
    run: int
    records: int
    entities: int
    changes: RecordChanges
    rolled_back: bool


class PublicationPreviewOut(Output):
    changes: RecordChanges
    warning: str | None


class RollbackOut(Output):
    current: PublicationOut | None
