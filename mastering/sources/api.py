import msgspec
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from mastering.engine.core.schema import Tag
from mastering.jobs.api import job_response
from mastering.projects.routes import Body, ProjectRoute
from mastering.sources import queries, services
from mastering.sources.models import MAX_NAME_CHARACTERS


class SourceBody(Body):
    file = serializers.FileField(allow_empty_file=True)
    name = serializers.CharField(max_length=MAX_NAME_CHARACTERS)
    id_column = serializers.CharField(max_length=500, allow_blank=True, default="")
    duplicate_free = serializers.BooleanField(default=False)


class SchemaBody(Body):
    tags = serializers.DictField(child=serializers.ChoiceField([*Tag]), default=dict)
    duplicate_free = serializers.DictField(child=serializers.BooleanField(), default=dict)


class Sources(ProjectRoute):
    def get(self, request: Request) -> Response:
        return self.page_of(
            queries.sources_of(self.member.project),
            lambda each: {"name": each.name, "records": each.record_count, "columns": each.columns},
        )

    def post(self, request: Request) -> Response:
        return job_response(services.start_import(self.member, **self.parsed(SourceBody)))


class SchemaDetail(ProjectRoute):
    def get(self, request: Request) -> Response:
        return Response(msgspec.to_builtins(queries.current_schema(self.member.project)))

    def patch(self, request: Request) -> Response:
        schema = services.change_schema(self.member, **self.parsed(SchemaBody))
        return Response(msgspec.to_builtins(schema))
