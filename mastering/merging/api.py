from typing import Annotated

from msgspec import Meta

from labeling.pairs.api.imports import LabelImportOut, import_out
from labeling.pairs.models import pair_from
from mastering.engine.core.decisions import PAIR_COLUMNS
from mastering.entities.queries import run_or_404
from mastering.entities.queries.relationships import relationships
from mastering.entities.subjects import listed_relationships
from mastering.jobs.api import StartedJob, job_out
from mastering.merging import queries, services
from mastering.merging.inputs import ExactPass, NewRelationships, PatternFilter
from mastering.projects.routes import ProjectRoute, VerifierRoute
from mastering.projects.shapes import Created, Output, Page
from mastering.projects.shapes.common import OneFile, PairOut, Search, sides

_PATTERN_COLUMNS = {"pattern": "string", "pairs": "integer", "posterior": "number"}
_PatternRow = Annotated[
    dict[str, str],
    Meta(
        description="Each further field is an attribute, and says how far the pairs agree on it.",
        extra_json_schema={
            "properties": {name: {"type": kind} for name, kind in _PATTERN_COLUMNS.items()},
            "required": [*_PATTERN_COLUMNS],
        },
    ),
]


class MatchPatternsOut(Page[_PatternRow]):
    pass


class _KeeperOut(Output):
    keep_source: str
    keep_id: str
    reason: str
    entity_id: str


class MergeOut(_KeeperOut):
    drop_source: str
    drop_id: str
    pattern: str
    probability: float | None
    matched_by: str


class SuppressedOut(_KeeperOut):
    source: str
    id: str
    related_source: str
    related_id: str


class ExactPassOut(Output):
    rule: str


class MergeList(VerifierRoute):
    def get(self, query: Search) -> Page[MergeOut]:
        rows = queries.merge_rows(run_or_404(self.project), query.text)
        return self.paged(rows, lambda row: MergeOut(**row))

    def post(self) -> StartedJob:
        """Has a worker make the list, so that reading it takes no time."""
        return job_out(services.start_merge_list(self.member))


class Suppressed(VerifierRoute):
    def get(self, query: Search) -> Page[SuppressedOut]:
        rows = queries.suppressed_rows(run_or_404(self.project), query.text)
        return self.paged(rows, lambda row: SuppressedOut(**row))


class Patterns(VerifierRoute):
    def get(self, query: PatternFilter) -> MatchPatternsOut:
        """Lists the patterns of agreement. `?likely` needs no value."""
        only_likely = query.likely or self.request.query_params.get("likely") == ""
        report = queries.report_of(run_or_404(self.project), only_likely)
        return MatchPatternsOut.of(self.paged(report))


class ExactPasses(ProjectRoute):
    def post(self, body: ExactPass) -> Created[ExactPassOut]:
        return ExactPassOut(rule=services.add_exact_pass(self.member, body.columns))


class Relationships(ProjectRoute):
    subject = listed_relationships

    def get(self) -> Page[PairOut]:
        rows = relationships(self.project).values_list(*PAIR_COLUMNS)
        return self.paged(rows, lambda row: PairOut(**sides(pair_from(row))))

    def post(self, body: NewRelationships) -> Created[services.Added]:
        return services.add_relationships(self.member, body.file, replace_all=body.replace)

    def delete(self) -> None:
        services.clear_relationships(self.member)


class PastMerges(VerifierRoute):
    def post(self, body: OneFile) -> Created[LabelImportOut]:
        return import_out(services.start_past_merges(self.member, body.file))
