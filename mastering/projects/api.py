from typing import Any, cast

from django.contrib.auth.models import User
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from mastering.projects import queries
from mastering.projects.models import MAX_SEED, Member, Role
from mastering.projects.routes import Body, ProjectRoute, Route
from mastering.projects.services.projects import create_project, set_member


class ProjectBody(Body):
    name = serializers.CharField(max_length=200)
    seed = serializers.IntegerField(min_value=0, max_value=MAX_SEED, default=0)


class MemberBody(Body):
    username = serializers.CharField(max_length=150)
    role = serializers.ChoiceField(Role.choices)


class Projects(Route):
    def get(self, request: Request) -> Response:
        mine = queries.memberships(request.user).order_by("project_id")
        return self.page_of(mine, _project)

    def post(self, request: Request) -> Response:
        manager = create_project(cast(User, request.user), **self.parsed(ProjectBody))
        return Response(_project(manager), 201)


class ProjectDetail(ProjectRoute):
    def get(self, request: Request) -> Response:
        return Response(_project(self.member))


class Members(ProjectRoute):
    def get(self, request: Request) -> Response:
        return self.page_of(queries.members_of(self.member.project), _member)

    def post(self, request: Request) -> Response:
        return Response(_member(set_member(self.member, **self.parsed(MemberBody))), 201)


def _project(member: Member) -> dict[str, Any]:
    project = member.project
    return {"id": project.pk, "name": project.name, "seed": project.seed, "role": member.role}


def _member(member: Member) -> dict[str, Any]:
    return {"username": member.user.username, "role": member.role}
