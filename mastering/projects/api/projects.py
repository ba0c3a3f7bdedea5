from datetime import datetime

from django.conf import settings
from django.shortcuts import get_object_or_404

from mastering.projects import queries
from mastering.projects.inputs import EngineChoice, LogFilter, NewMember, NewProject
from mastering.projects.models import AuditEntry, Member, Role
from mastering.projects.routes import ManagerRoute, ProjectRoute, Route
from mastering.projects.services.audit import Detail
from mastering.projects.services.engine import set_engine
from mastering.projects.services.projects import create_project, remove_member, set_member
from mastering.projects.shapes import Created, Output, Page
from mastering.projects.subjects import chosen_engine, membership


class ProjectOut(Output):
    id: int
    name: str
    seed: int
    is_archived: bool
    role: Role


class MemberOut(Output):
    id: int
    username: str
    role: Role


class EngineOut(Output):
    spark_master: str
    allowed: list[str]


class LogEntryOut(Output):
    id: int
    created_at: datetime
    action: str
    details: dict[str, Detail]
    username: str | None


class Projects(Route):
    def get(self) -> Page[ProjectOut]:
        return self.paged(queries.memberships(self.user).order_by("project_id"), project_out)

    def post(self, body: NewProject) -> Created[ProjectOut]:
        return project_out(create_project(self.user, body.name, body.seed))


class Members(ProjectRoute):
    subject = membership
    changes_archived = True

    def get(self) -> Page[MemberOut]:
        return self.paged(queries.members_of(self.project), _member)

    def post(self, body: NewMember) -> Created[MemberOut]:
        return _member(set_member(self.member, body.username, body.role))


class MemberDetail(ProjectRoute):
    subject = membership
    changes_archived = True

    def delete(self, member_id: int) -> None:
        remove_member(self.member, get_object_or_404(self.project.members, pk=member_id))


class Engine(ManagerRoute):
    subject = chosen_engine

    def get(self) -> EngineOut:
        return EngineOut.of(self.project, allowed=settings.SPARK_MASTERS)

    def put(self, body: EngineChoice) -> EngineOut:
        set_engine(self.member, body.spark_master)
        return self.get()


class AuditLog(ManagerRoute):
    def get(self, query: LogFilter) -> Page[LogEntryOut]:
        return self.paged(queries.log_entries(self.project, **vars(query)), entry_out)


def project_out(member: Member) -> ProjectOut:
    return ProjectOut.of(member.project, role=member.role)


def entry_out(entry: AuditEntry) -> LogEntryOut:
    return LogEntryOut.of(entry, username=entry.user and entry.user.username)


def _member(member: Member) -> MemberOut:
    return MemberOut.of(member, username=member.user.username)
