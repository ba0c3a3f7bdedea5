from django.shortcuts import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response

from labeling.workflow.services import remove_source
from mastering.projects.routes import ProjectRoute
from mastering.sources.queries import sources_of


class SourceDetail(ProjectRoute):
    def delete(self, request: Request, source_id: int) -> Response:
        remove_source(self.member, get_object_or_404(sources_of(self.member.project), pk=source_id))
        return Response(status=204)
