from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from labeling.pairs.api import FileBody, import_json, pair_json
from labeling.pairs.models import pair_from
from mastering.engine.reading.labels import PAIR_COLUMNS
from mastering.entities.queries import run_or_404
from mastering.entities.queries.relationships import relationships
from mastering.entities.subjects import listed_relationships
from mastering.merging import queries, services
from mastering.projects.routes import Body, ProjectRoute, VerifierRoute


class RelationshipsBody(FileBody):
    replace = serializers.BooleanField(default=False)


class ExactPassBody(Body):
    columns = serializers.ListField(child=serializers.CharField())


class MergeList(VerifierRoute):
    rows_of = staticmethod(queries.merge_rows)

    def get(self, request: Request) -> Response:
        return self.page_of(self.rows_of(run_or_404(self.member.project), self.searched), dict)


class Suppressed(MergeList):
    rows_of = staticmethod(queries.suppressed_rows)


class Patterns(VerifierRoute):
    def get(self, request: Request) -> Response:
        only_likely = "likely" in request.query_params
        return self.page_of(queries.report_of(run_or_404(self.member.project), only_likely), dict)


class ExactPasses(ProjectRoute):
    def post(self, request: Request) -> Response:
        rule = services.add_exact_pass(self.member, self.parsed(ExactPassBody)["columns"])
        return Response({"rule": rule}, 201)


class Relationships(ProjectRoute):
    subject = listed_relationships

    def get(self, request: Request) -> Response:
        rows = relationships(self.member.project).values_list(*PAIR_COLUMNS)
        return self.page_of(rows, lambda row: pair_json(pair_from(row)))

    def post(self, request: Request) -> Response:
        body = self.parsed(RelationshipsBody)
        added = services.add_relationships(self.member, body["file"], replace_all=body["replace"])
        return Response(added._asdict(), 201)

    def delete(self, request: Request) -> Response:
        services.clear_relationships(self.member)
        return Response(status=204)


class PastMerges(VerifierRoute):
    def post(self, request: Request) -> Response:
        waiting = services.start_past_merges(self.member, self.parsed(FileBody)["file"])
        return Response(import_json(waiting), 201)
