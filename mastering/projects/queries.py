from django.contrib.auth.models import AnonymousUser, User
from django.db.models import Q, QuerySet
from django.http import Http404

from mastering.projects.models import ApiToken, AuditEntry, Member, Project, Role
from mastering.projects.rows import select


def memberships(user: User | AnonymousUser) -> QuerySet[Member]:
    return Member.objects.filter(user=user.pk).select_related("project", "user")


def member_or_404(user: User | AnonymousUser, project_id: int) -> Member:
    """Finds a member. An outsider cannot tell a project that exists from one that does not."""
    condition = "user_id = %s AND project_id = %s"
    for member in select(Member, condition, [user.pk, project_id], related=["project", "user"]):
        return member
    raise Http404


def members_of(project: Project) -> QuerySet[Member]:
    return project.members.select_related("user").order_by("user__username")


def active_managers(project: Project) -> QuerySet[Member]:
    return project.members.filter(role=Role.MANAGER, user__is_active=True)


def tokens_seen_by(user: User) -> QuerySet[ApiToken]:
    tokens = ApiToken.objects.select_related("user").order_by("-pk")
    return tokens if user.is_superuser else tokens.filter(user=user)


def log_entries(project: Project | None, action: str, username: str) -> QuerySet[AuditEntry]:
    """Gives a project's audit log, newest first, or with no project that of the accounts."""
    found = AuditEntry.objects.filter(project=project)
    if action:
        found = found.filter(action=action)
    if username:
        found = found.filter(
            Q(user__username__iexact=username) | Q(details__username__iexact=username)
        )
    return found.select_related("user").order_by("-pk")


def logged_actions(project: Project | None) -> list[str]:
    entries = AuditEntry.objects.filter(project=project)
    return [*entries.values_list("action", flat=True).distinct().order_by("action")]
