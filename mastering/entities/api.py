from rest_framework.request import Request
from rest_framework.response import Response

from mastering.entities.services import start_cluster_run
from mastering.jobs.api import job_response
from mastering.projects.models import Role
from mastering.projects.routes import ProjectRoute


class ClusterRuns(ProjectRoute):
    writes_need = Role.VERIFIER

    def post(self, request: Request) -> Response:
        return job_response(start_cluster_run(self.member))
