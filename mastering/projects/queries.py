from django.contrib.auth.models import AnonymousUser, User
from django.db.models import QuerySet
from django.http import Http404

from mastering.projects.models import Member, Project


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
