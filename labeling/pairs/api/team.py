from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from labeling.pairs import queries
from labeling.pairs.api import PairBody, pair_in
from labeling.pairs.models import Team
from labeling.pairs.services.questions import MAX_ASSIGNED, assign_pairs
from labeling.pairs.services.team import set_team
from labeling.pairs.subjects import saved_team
from mastering.projects.routes import Body, ProjectRoute


class AssignmentBody(Body):
    username = serializers.CharField()
    pairs = serializers.ListField(child=PairBody(), max_length=MAX_ASSIGNED)


class TeamBody(serializers.ModelSerializer[Team]):
    class Meta:
        model = Team
        fields = ["guidelines", "overlap", "opinions"]


class Assignments(ProjectRoute):
    def post(self, request: Request) -> Response:
        body = self.parsed(AssignmentBody)
        pairs = dict.fromkeys(map(pair_in, body["pairs"]))
        return Response({"assigned": assign_pairs(self.member, body["username"], pairs)}, 201)


class TeamDetail(ProjectRoute):
    subject = saved_team

    def get(self, request: Request) -> Response:
        """Every member may read the guidelines, as they can at the desk."""
        return Response(TeamBody(queries.team_of(self.member.project)).data)

    def put(self, request: Request) -> Response:
        saved = TeamBody(queries.team_of(self.member.project)).data
        set_team(self.member, **{**saved, **self.parsed(TeamBody)})
        return self.get(request)
