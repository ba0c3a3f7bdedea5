"""Declares what each kind of job leaves as its result."""

from typing import NotRequired, TypedDict

from mastering.engine.blocking.estimate import Estimate
from mastering.engine.blocking.model import BlockingModel
from mastering.jobs.models import Kind
from mastering.projects.shapes import Output
from mastering.projects.shapes.common import PairOut, Record


class QueryResult(TypedDict):
    upload: int
    rows: int | None


class ImportResult(TypedDict):
    source: str
    records: int
    set_aside: int
    notes: list[str]


class RelatedImportResult(TypedDict):
    table: str
    rows: int
    unknown_ids: int
    notes: list[str]


class CleaningResult(TypedDict):
    ignored_values: int
    notes: list[str]


class SuggestionResult(BlockingModel, frozen=True):
    """Holds the suggested model, which has become the current one."""


class BadValueOut(Output):
    attribute: str
    value: str
    reason: str
    records: int


class EstimateResult(Estimate, frozen=True, kw_only=True):
    left_out: list[BadValueOut]


class PlanChoice(TypedDict):
    stage: str
    choice: str
    reason: str


class PairRunResult(TypedDict):
    pairs: int
    clauses: list[int]
    advice: list[str]
    plan: list[PlanChoice]


class OverruledDecision(PairOut):
    decision: str
    by: str


class ClusterRunResult(TypedDict):
    records: int
    clusters: int
    labels: int
    overruled: list[OverruledDecision]


class RecordChanges(TypedDict):
    """Counts how many records are new, are gone, or have another entity id."""

    new: int
    removed: int
    changed: int


class PublicationResult(TypedDict):
    publication: int
    records: int
    entities: int
    changes: RecordChanges
    warning: str | None


class TableExportResult(TypedDict):
    table: str
    rows: int


class _ClusteredAgain(TypedDict, total=False):
    records: int
    clusters: int
    labels: int
    overruled: list[OverruledDecision]
    retrained: bool
    run: int
    entities: dict[str, int]
    ids_changed: int


class RefreshResult(_ClusteredAgain):
    """It has the figures of a cluster run if records changed, and the project had clusters."""

    source: str
    added: int
    changed: int
    removed: int
    kept_out: int
    set_aside: int
    left_as_they_were: NotRequired[int]
    notes: list[str]
    flagged: NotRequired[int]
    publication: NotRequired[int]


class ErasureResult(TypedDict):
    erased: int
    now_elsewhere: NotRequired[list[Record]]


class MatchedColumn(TypedDict):
    name: str
    attribute: str | None
    why: str


class MatchFileResult(TypedDict):
    rows: int
    matched: int
    columns: list[MatchedColumn]
    unused_columns: list[str]
    notes: list[str]


class ListImportResult(TypedDict):
    rows: int
    id_column: str
    notes: list[str]


class MergeListResult(TypedDict):
    to_drop: int
    suppressed: int


class DerivationResult(TypedDict):
    folder: str


class LinkCounts(TypedDict):
    match: int
    review: int
    none: int


class LinkResult(TypedDict):
    """It has no counts if no column is paired."""

    rows: int
    counts: LinkCounts | None
    columns: list[MatchedColumn]
    notes: list[str]


RESULTS: dict[Kind, type] = {
    Kind.QUERY: QueryResult,
    Kind.IMPORT: ImportResult,
    Kind.RELATED_IMPORT: RelatedImportResult,
    Kind.CLEANING: CleaningResult,
    Kind.SUGGESTION: SuggestionResult,
    Kind.ESTIMATE: EstimateResult,
    Kind.PAIR_RUN: PairRunResult,
    Kind.CLUSTER_RUN: ClusterRunResult,
    Kind.RESOLUTION: ClusterRunResult,
    Kind.PUBLICATION: PublicationResult,
    Kind.TABLE_EXPORT: TableExportResult,
    Kind.REFRESH: RefreshResult,
    Kind.ERASURE: ErasureResult,
    Kind.MATCH_FILE: MatchFileResult,
    Kind.LIST_IMPORT: ListImportResult,
    Kind.LINK: LinkResult,
    Kind.MERGE_LIST: MergeListResult,
    Kind.DERIVATION: DerivationResult,
}
