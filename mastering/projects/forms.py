from django import forms
from django.conf import settings
from django.db.models import Q, QuerySet
from django.http import QueryDict

from mastering.projects.models import AuditEntry, Project, Role


class ProjectForm(forms.Form):
    name = forms.CharField(max_length=200, label="Name of a new project")


class MemberForm(forms.Form):
    username = forms.CharField(max_length=150)
    role = forms.ChoiceField(choices=Role.choices)


class EngineForm(forms.Form):
    spark_master = forms.ChoiceField(
        label="Where cleaning, blocking, comparing, scoring and clustering run",
        required=False,
        choices=lambda: [("", "Embedded"), *((x, f"Spark at {x}") for x in settings.SPARK_MASTERS)],
    )


class NewAccountForm(forms.Form):
    username = forms.CharField(max_length=150, widget=forms.TextInput({"autocomplete": "off"}))
    email = forms.EmailField(label="Email address", required=False)
    password = forms.CharField(
        label="First password",
        required=False,
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )


class AccountForm(forms.Form):
    email = forms.EmailField(
        label="Email address", required=False, help_text="For single sign-on, and resets by mail."
    )
    is_admin = forms.BooleanField(
        label="Administrator", required=False, help_text="Manages accounts, and everyone's tokens."
    )
    is_active = forms.BooleanField(
        label="Active",
        required=False,
        help_text="Unticking ends their password, sessions and tokens. Their work stays, and "
        "you become the manager of any project that would have none.",
    )


class TokenForm(forms.Form):
    name = forms.CharField(max_length=100, label="What a new token is for")


class LogFilter(forms.Form):
    """Of a project's audit log, or with no project, of the accounts'."""

    action = forms.CharField(required=False, widget=forms.Select)
    username = forms.CharField(required=False, label="By or about the user")

    def __init__(self, query: QueryDict, project: Project | None) -> None:
        super().__init__(query)
        self._entries = AuditEntry.objects.filter(project=project)
        actions = self._entries.values_list("action", flat=True).distinct().order_by("action")
        self.fields["action"].widget.choices = lambda: [("", "Any"), *((x, x) for x in actions)]

    def entries(self) -> QuerySet[AuditEntry]:
        if not self.is_valid():
            return self._entries.none()
        found = self._entries
        if action := self.cleaned_data["action"]:
            found = found.filter(action=action)
        if name := self.cleaned_data["username"]:
            found = found.filter(Q(user__username__iexact=name) | Q(details__username__iexact=name))
        return found.select_related("user").order_by("-pk")
