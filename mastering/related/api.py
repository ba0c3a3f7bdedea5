from django.shortcuts import get_object_or_404

from mastering.jobs.api import StartedJob, job_out
from mastering.projects.routes import ProjectRoute
from mastering.projects.shapes import Output, Page
from mastering.related import services
from mastering.related.inputs import NewRelatedTable, TotalsChoice
from mastering.related.subjects import attached_tables
from mastering.sources.models import RelatedTable
from mastering.sources.queries.related import related_tables, unknown_rows


class RelatedTableOut(Output):
    """Survivorship rules and the merge list's criteria may name its `totals`."""

    id: int
    name: str
    source: str
    column: str
    columns: list[str]
    rows: int
    unknown_ids: int
    sums: list[str]
    latest: list[str]
    totals: list[str]
    notes: list[str]


def describe(table: RelatedTable) -> RelatedTableOut:
    return RelatedTableOut.of(
        table,
        source=table.source.name,
        rows=table.row_count,
        unknown_ids=unknown_rows(table).count(),
        totals=[each.name for each in table.spec.totals],
    )


class RelatedTables(ProjectRoute):
    subject = attached_tables

    def get(self) -> Page[RelatedTableOut]:
        return self.paged(related_tables(self.project), describe)

    def post(self, body: NewRelatedTable) -> StartedJob:
        return job_out(services.start_attaching(self.member, body))


class RelatedTableDetail(ProjectRoute):
    subject = attached_tables

    def put(self, table_id: int, body: TotalsChoice) -> RelatedTableOut:
        table = get_object_or_404(related_tables(self.project), pk=table_id)
        return describe(services.choose_totals(self.member, table, body.sums, body.latest))

    def delete(self, table_id: int) -> None:
        services.remove_table(
            self.member, get_object_or_404(related_tables(self.project), pk=table_id)
        )
