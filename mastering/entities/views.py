from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from mastering.entities.services import start_cluster_run
from mastering.projects.models import Member, Role
from mastering.projects.pages import member_action


@member_action(Role.VERIFIER)
def train_and_cluster(request: HttpRequest, member: Member) -> HttpResponseBase:
    start_cluster_run(member)
    return redirect("clusters", member.project_id)
