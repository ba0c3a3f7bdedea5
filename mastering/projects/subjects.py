"""Declares what a project's own pages and routes change."""

from django.contrib.auth.models import User

from mastering.projects.models import Project
from mastering.projects.queries import members_of
from mastering.projects.versions import State, Subject, last_to


@Subject
def membership(project: Project) -> State:
    roles = {f"the role of {each.user.username}": each.role for each in members_of(project)}
    return State(roles, last_to(project, "member set", "member removed"))


@Subject
def chosen_engine(project: Project) -> State:
    master = Project.objects.get(pk=project.pk).spark_master
    return State({"the engine": master}, last_to(project, "engine set"))


@Subject
def naming(project: Project) -> State:
    name = Project.objects.get(pk=project.pk).name
    return State({"the project's name": name}, last_to(project, "project renamed"))


@Subject
def archival(project: Project) -> State:
    is_archived = Project.objects.get(pk=project.pk).is_archived
    by = last_to(project, "project archived", "project reopened")
    return State({"whether the project is archived": is_archived}, by)


def account_state(user: User) -> State:
    """Gives an account's state. No project holds an account, so its own row is the lock."""
    rights = {"being an administrator": user.is_superuser, "being active": user.is_active}
    return State({"the email address": user.email, **rights})
