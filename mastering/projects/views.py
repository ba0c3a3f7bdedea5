from django.contrib import messages
from django.contrib.auth.forms import PasswordChangeForm
from django.contrib.auth.models import User
from django.contrib.auth.views import PasswordChangeView
from django.contrib.messages.views import SuccessMessageMixin
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.urls import reverse_lazy

from mastering.projects import queries
from mastering.projects.forms import AccountForm, MemberForm, ProjectForm
from mastering.projects.models import Member, Role
from mastering.projects.pages import SignedInRequest, errors_shown_on, member_action, member_page
from mastering.projects.services.accounts import create_user
from mastering.projects.services.projects import create_project, remove_member, set_member


def projects(request: SignedInRequest) -> HttpResponseBase:
    form = ProjectForm(request.POST or None)
    if form.is_valid():
        manager = create_project(request.user, form.cleaned_data["name"])
        return redirect("sources", manager.project_id)
    mine = queries.memberships(request.user).order_by("-project_id")
    return TemplateResponse(request, "projects/list.html", {"memberships": mine, "form": form})


@member_page(Role.MANAGER)
def members(request: HttpRequest, member: Member) -> HttpResponseBase:
    form = MemberForm(request.POST or None)
    if form.is_valid():
        with errors_shown_on(form):
            added = set_member(member, form.cleaned_data["username"], form.cleaned_data["role"])
            messages.success(request, f"{added.user.username} is now a {added.role}.")
            return redirect("project" if added == member else "members", member.project_id)
    context = {"members": queries.members_of(member.project), "form": form}
    return TemplateResponse(request, "projects/members.html", context)


@member_action(Role.MANAGER)
def remove(request: HttpRequest, member: Member, member_id: int) -> HttpResponseBase:
    leaving = get_object_or_404(member.project.members, pk=member_id)
    remove_member(member, leaving)
    messages.success(request, f"{leaving.user.username} has left the project. Their work stays.")
    if leaving.user == member.user:
        return redirect("projects")
    return redirect("members", member.project_id)


def accounts(request: SignedInRequest) -> HttpResponseBase:
    if not request.user.is_superuser:
        raise PermissionDenied("Only the administrator manages accounts.")
    form = AccountForm(request.POST or None)
    if form.is_valid():
        with errors_shown_on(form):
            user = create_user(**form.cleaned_data, by=request.user)
            messages.success(request, f"{user.username} can now sign in.")
            return redirect("accounts")
    context = {"accounts": User.objects.order_by("username"), "form": form}
    return TemplateResponse(request, "projects/accounts.html", context)


class PasswordChange(SuccessMessageMixin[PasswordChangeForm], PasswordChangeView):
    success_url = reverse_lazy("projects")
    success_message = "Your password is changed."
