from django.http import Http404
from rest_framework.request import Request
from rest_framework.response import Response

from mastering.blocking import queries, services
from mastering.engine.blocking.model import parse_blocking_model
from mastering.jobs.api import job_response
from mastering.projects.routes import ProjectRoute


class BlockingModelDetail(ProjectRoute):
    def get(self, request: Request) -> Response:
        version = queries.current_blocking(self.member.project)
        if version is None:
            raise Http404("The project has no blocking model yet.")
        return Response(version.spec)

    def put(self, request: Request) -> Response:
        return Response(services.save_model(self.member, parse_blocking_model(request.data)).spec)


class Suggestions(ProjectRoute):
    def post(self, request: Request) -> Response:
        return job_response(services.start_suggestion(self.member))


class Estimates(ProjectRoute):
    def post(self, request: Request) -> Response:
        return job_response(services.start_estimate(self.member))


class PairRuns(ProjectRoute):
    def post(self, request: Request) -> Response:
        return job_response(services.start_pair_run(self.member))
