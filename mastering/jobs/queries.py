from django.contrib.auth.models import AnonymousUser, User
from django.db.models import Q
from django.shortcuts import get_object_or_404

from mastering.jobs.models import ACTIVE, Job, Kind, State
from mastering.projects.models import Member, Project
from mastering.projects.queries import member_or_404


def job_or_404(user: User | AnonymousUser, job_id: int) -> tuple[Member, Job]:
    job = get_object_or_404(Job, pk=job_id)
    return member_or_404(user, job.project_id), job


def active_kinds(project: Project) -> set[str]:
    return set(Job.objects.filter(project=project, state__in=ACTIVE).values_list("kind", flat=True))


def jobs_to_show(project: Project, *kinds: Kind) -> list[Job]:
    """Gives the jobs under way, and those that did not succeed since one was last started.

    Call it before reading what they change. One that ends meanwhile then has the page drawn again.
    """
    jobs = Job.objects.filter(project=project, kind__in=kinds).order_by("pk")
    newest = jobs.last()
    if newest is None:
        return []
    recent = Q(state__in=ACTIVE) | Q(finished_at__gte=newest.created_at) | Q(pk=newest.pk)
    return list(jobs.filter(recent).exclude(state=State.SUCCEEDED))
