from typing import Any

from django.conf import settings
from django.shortcuts import get_object_or_404
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from mastering.projects import queries
from mastering.projects.forms import LogFilter
from mastering.projects.models import MAX_SEED, AuditEntry, Member, Role
from mastering.projects.routes import Body, ManagerRoute, ProjectRoute, Route
from mastering.projects.services.engine import set_engine
from mastering.projects.services.projects import create_project, remove_member, set_member
from mastering.projects.subjects import chosen_engine, membership


class ProjectBody(Body):
    name = serializers.CharField(max_length=200)
    seed = serializers.IntegerField(min_value=0, max_value=MAX_SEED, default=0)


class MemberBody(Body):
    username = serializers.CharField(max_length=150)
    role = serializers.ChoiceField(Role.choices)


class EngineBody(Body):
    spark_master = serializers.CharField(max_length=500, allow_blank=True)


class Projects(Route):
    def get(self, request: Request) -> Response:
        mine = queries.memberships(request.user).order_by("project_id")
        return self.page_of(mine, project_json)

    def post(self, request: Request) -> Response:
        manager = create_project(self.user, **self.parsed(ProjectBody))
        return Response(project_json(manager), 201)


class Members(ProjectRoute):
    subject = membership
    changes_archived = True

    def get(self, request: Request) -> Response:
        return self.page_of(queries.members_of(self.member.project), _member)

    def post(self, request: Request) -> Response:
        return Response(_member(set_member(self.member, **self.parsed(MemberBody))), 201)


class MemberDetail(ProjectRoute):
    subject = membership
    changes_archived = True

    def delete(self, request: Request, member_id: int) -> Response:
        remove_member(self.member, get_object_or_404(self.member.project.members, pk=member_id))
        return Response(status=204)


class Engine(ManagerRoute):
    subject = chosen_engine

    def get(self, request: Request) -> Response:
        master = self.member.project.spark_master
        return Response({"spark_master": master, "allowed": settings.SPARK_MASTERS})

    def put(self, request: Request) -> Response:
        """An empty master is the embedded engine."""
        set_engine(self.member, **self.parsed(EngineBody))
        return self.get(request)


class AuditLog(ManagerRoute):
    def get(self, request: Request) -> Response:
        entries = LogFilter(request.query_params, self.member.project).entries()
        return self.page_of(entries, entry_json)


def project_json(member: Member) -> dict[str, Any]:
    shown = {name: getattr(member.project, name) for name in ("id", "name", "seed", "is_archived")}
    return {**shown, "role": member.role}


def entry_json(entry: AuditEntry) -> dict[str, Any]:
    shown = {name: getattr(entry, name) for name in ("id", "created_at", "action", "details")}
    return {**shown, "username": entry.user and entry.user.username}


def _member(member: Member) -> dict[str, Any]:
    return {"id": member.pk, "username": member.user.username, "role": member.role}
