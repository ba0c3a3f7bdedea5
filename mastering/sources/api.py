from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404

from mastering.engine.core.kinds import Kind
from mastering.engine.core.records import RecordRef
from mastering.engine.core.schema import Schema, SourceSpec
from mastering.engine.preparing.profile import ColumnProfile
from mastering.engine.reading.options import ReadOptions
from mastering.engine.reading.preview import Preview, preview_source
from mastering.jobs.api import StartedJob, job_out
from mastering.jobs.results import BadValueOut
from mastering.projects.downloads import DownloadRoute
from mastering.projects.models import Project, Role
from mastering.projects.routes import ManagerRoute, ProjectRoute
from mastering.projects.shapes import Created, Output, Page
from mastering.projects.shapes.common import Confirmation, Search
from mastering.sources import queries
from mastering.sources.exports import set_aside_export
from mastering.sources.inputs import NewParty, NewQuery, NewSource, NewUpload, Reading
from mastering.sources.models import Source, Upload
from mastering.sources.queries.cleaning import (
    BadValueList,
    Cell,
    PreparedList,
    run_or_404,
)
from mastering.sources.services import imports, uploads
from mastering.sources.services.parties import add_party, remove_party
from mastering.sources.services.schema import change_schema, start_cleaning
from mastering.sources.subjects import saved_schema


class ColumnOut(ColumnProfile, frozen=True, kw_only=True):
    name: str


class PartyOut(Output):
    """Its records go by `name` as their source, and by the ids of their rows."""

    name: str
    source: str
    role: str
    kind: Kind | None
    columns: list[str]
    id_column: str


class NamedParty(Confirmation):
    name: str


class SourceOut(Output):
    id: int
    name: str
    records: int
    rows: int
    set_aside: int
    options: ReadOptions
    notes: list[str]
    columns: list[ColumnOut]
    other_names: dict[str, str]


class UploadOut(Output):
    id: int
    name: str


class PreparedRecordOut(Output):
    source: str
    id: str
    values: dict[str, Cell]


class Sources(ProjectRoute):
    def get(self) -> Page[SourceOut]:
        return self.paged(queries.sources_of(self.project), _source)

    def post(self, body: NewSource) -> StartedJob:
        file = _upload(self.project, body.upload) if body.file is None else body.file
        return job_out(
            imports.start_import(self.member, file, body.name, body.options, body.duplicate_free)
        )


class SetAsideRows(DownloadRoute):
    reads_need = Role.MANAGER

    def get(self, source_id: int) -> HttpResponseBase:
        source = get_object_or_404(queries.sources_of(self.project), pk=source_id)
        return set_aside_export(source).response(self.request, self.member)


class Uploads(ManagerRoute):
    def get(self) -> Page[UploadOut]:
        return self.paged(queries.waiting_uploads(self.project), UploadOut.of)

    def post(self, body: NewUpload) -> Created[UploadOut]:
        return UploadOut.of(uploads.add_upload(self.member, body.file, body.name))


class UploadDetail(ManagerRoute):
    def get(self, upload_id: int, query: Reading) -> Preview:
        return preview_source(_upload(self.project, upload_id).path, query.options)

    def delete(self, upload_id: int) -> None:
        uploads.discard_upload(self.member, _upload(self.project, upload_id))


class Queries(ProjectRoute):
    def post(self, body: NewQuery) -> StartedJob:
        return job_out(uploads.start_query(self.member, **vars(body)))


class SchemaDetail(ProjectRoute):
    subject = saved_schema

    def get(self) -> Schema:
        return queries.current_schema(self.project)

    def put(self, body: Schema, query: Confirmation) -> Schema:
        return change_schema(self.member, lambda _: body, query.confirm)


class Parties(ProjectRoute):
    subject = saved_schema

    def get(self) -> Page[PartyOut]:
        return self.paged(queries.current_schema(self.project).parties, _party)

    def post(self, body: NewParty, query: Confirmation) -> Created[PartyOut]:
        return _party(add_party(self.member, body.party, query.confirm))

    def delete(self, query: NamedParty) -> None:
        remove_party(self.member, query.name, query.confirm)


class Cleanings(ProjectRoute):
    def post(self) -> StartedJob:
        return job_out(start_cleaning(self.member))


class PreparedValues(ManagerRoute):
    def get(self, query: Search) -> Page[PreparedRecordOut]:
        run = run_or_404(self.project)
        names = [each.name for each in run.schema_version.schema.cleaned]

        def record(row: tuple[RecordRef, list[Cell]]) -> PreparedRecordOut:
            ref, cells = row
            return PreparedRecordOut.of(ref, values=dict(zip(names, cells, strict=True)))

        return self.paged(PreparedList(run, query.text), record)


class BadValues(ManagerRoute):
    def get(self) -> Page[BadValueOut]:
        return self.paged(BadValueList(run_or_404(self.project)), BadValueOut.of)


def _upload(project: Project, upload_id: int | None) -> Upload:
    return get_object_or_404(Upload, project=project, pk=upload_id)


def _party(party: SourceSpec) -> PartyOut:
    return PartyOut.of(party, source=party.of)


def _source(source: Source) -> SourceOut:
    columns = zip(source.columns, source.profiles, strict=True)
    return SourceOut.of(
        source,
        records=source.record_count,
        rows=source.row_count,
        set_aside=source.set_aside.count(),
        columns=[ColumnOut(name=name, **profile) for name, profile in columns],
    )
