from django.contrib.auth.models import AnonymousUser, User
from django.db.models import QuerySet
from django.http import Http404

from mastering.projects.models import ApiToken, Member, Project, Role


def memberships(user: User | AnonymousUser) -> QuerySet[Member]:
    return Member.objects.filter(user=user.pk).select_related("project", "user")


def member_or_404(user: User | AnonymousUser, project_id: int) -> Member:
    """An outsider cannot tell a project that exists from one that does not."""
    member = memberships(user).filter(project=project_id).first()
    if member is None:
        raise Http404
    return member


def members_of(project: Project) -> QuerySet[Member]:
    return project.members.select_related("user").order_by("user__username")


def active_managers(project: Project) -> QuerySet[Member]:
    return project.members.filter(role=Role.MANAGER, user__is_active=True)


def tokens_seen_by(user: User) -> QuerySet[ApiToken]:
    tokens = ApiToken.objects.select_related("user").order_by("-pk")
    return tokens if user.is_superuser else tokens.filter(user=user)
