from dataclasses import asdict
from typing import Any

import msgspec
from django.http import StreamingHttpResponse
from django.shortcuts import get_object_or_404
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from mastering.engine.core.errors import InputError
from mastering.engine.core.schema import Schema
from mastering.engine.reading.options import ReadOptions
from mastering.engine.reading.preview import preview_source
from mastering.jobs.api import job_response
from mastering.projects.downloads import DownloadRoute
from mastering.projects.models import Project, Role
from mastering.projects.routes import Body, ManagerRoute, ProjectRoute, spec_from
from mastering.sources import queries
from mastering.sources.exports import set_aside_export
from mastering.sources.models import MAX_NAME_CHARACTERS, Source, Upload
from mastering.sources.queries.cleaning import BadValueList, PreparedList, run_or_404
from mastering.sources.services import imports, uploads
from mastering.sources.services.schema import change_schema, start_cleaning
from mastering.sources.subjects import saved_schema


def _option() -> serializers.CharField:
    return serializers.CharField(required=False, allow_blank=True, trim_whitespace=False)


class OptionsBody(Body):
    id_column = _option()
    separator = _option()
    quote = _option()
    encoding = _option()
    header_row = serializers.IntegerField(required=False, allow_null=True)
    sheet = _option()
    ragged_rows = _option()
    repeated_ids = _option()


class UploadBody(Body):
    file = serializers.FileField(allow_empty_file=True)
    name = serializers.CharField(max_length=MAX_NAME_CHARACTERS)


class SourceBody(Body):
    file = serializers.FileField(allow_empty_file=True, required=False)
    upload = serializers.IntegerField(required=False)
    name = serializers.CharField(max_length=MAX_NAME_CHARACTERS)
    duplicate_free = serializers.BooleanField(default=False)


class QueryBody(Body):
    name = serializers.CharField(max_length=MAX_NAME_CHARACTERS)
    url = serializers.CharField(max_length=2_000)
    query = serializers.CharField(max_length=100_000)


def _read_options(given: Any) -> ReadOptions:
    body = OptionsBody(data=given)
    body.is_valid(raise_exception=True)
    return ReadOptions(
        **{name: value for name, value in body.validated_data.items() if value != ""}
    )


def _upload(project: Project, upload_id: int) -> Upload:
    return get_object_or_404(Upload, project=project, pk=upload_id)


class Sources(ProjectRoute):
    def get(self, request: Request) -> Response:
        return self.page_of(queries.sources_of(self.member.project), _source)

    def post(self, request: Request) -> Response:
        body = self.parsed(SourceBody)
        if ("file" in body) == ("upload" in body):
            raise InputError("Send a file, or the id of an upload.")
        file = (
            body.pop("file") if "file" in body else _upload(self.member.project, body.pop("upload"))
        )
        options = _read_options(request.data)
        return job_response(imports.start_import(self.member, file, options=options, **body))


def _source(source: Source) -> dict[str, Any]:
    columns = zip(source.columns, source.profiles, strict=True)
    return {
        "id": source.pk,
        "name": source.name,
        "records": source.record_count,
        "rows": source.row_count,
        "set_aside": source.set_aside.count(),
        "options": source.read_with,
        "notes": source.notes,
        "columns": [{"name": name, **profile} for name, profile in columns],
        "other_names": source.other_names,
    }


class SetAsideRows(DownloadRoute):
    reads_need = Role.MANAGER

    def get(self, request: Request, source_id: int) -> StreamingHttpResponse:
        source = get_object_or_404(queries.sources_of(self.member.project), pk=source_id)
        return set_aside_export(source).response(request, self.member)


class Uploads(ManagerRoute):
    def get(self, request: Request) -> Response:
        waiting = queries.waiting_uploads(self.member.project)
        return self.page_of(waiting, lambda each: {"id": each.pk, "name": each.name})

    def post(self, request: Request) -> Response:
        upload = uploads.add_upload(self.member, **self.parsed(UploadBody))
        return Response({"id": upload.pk, "name": upload.name}, 201)


class UploadDetail(ManagerRoute):
    def get(self, request: Request, upload_id: int) -> Response:
        shown = preview_source(
            _upload(self.member.project, upload_id).path, _read_options(request.query_params)
        )
        return Response(msgspec.to_builtins(asdict(shown)))

    def delete(self, request: Request, upload_id: int) -> Response:
        uploads.discard_upload(self.member, _upload(self.member.project, upload_id))
        return Response(status=204)


class Queries(ProjectRoute):
    def post(self, request: Request) -> Response:
        return job_response(uploads.start_query(self.member, **self.parsed(QueryBody)))


class SchemaDetail(ProjectRoute):
    subject = saved_schema

    def get(self, request: Request) -> Response:
        return Response(msgspec.to_builtins(queries.current_schema(self.member.project)))

    def put(self, request: Request) -> Response:
        schema = spec_from(request.data, Schema)
        saved = change_schema(self.member, lambda _: schema, self.confirmation)
        return Response(msgspec.to_builtins(saved))


class Cleanings(ProjectRoute):
    def post(self, request: Request) -> Response:
        return job_response(start_cleaning(self.member))


class PreparedValues(ManagerRoute):
    def get(self, request: Request) -> Response:
        run = run_or_404(self.member.project)
        names = [each.name for each in run.schema_version.schema.cleaned]
        return self.page_of(
            PreparedList(run, self.searched),
            lambda each: {
                **each[0]._asdict(),
                "values": {x: cell._asdict() for x, cell in zip(names, each[1], strict=True)},
            },
        )


class BadValues(ManagerRoute):
    def get(self, request: Request) -> Response:
        listed = BadValueList(run_or_404(self.member.project))
        return self.page_of(listed, lambda each: each._asdict())
