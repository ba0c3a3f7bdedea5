from django import forms

from mastering.projects.models import Role


class ProjectForm(forms.Form):
    name = forms.CharField(max_length=200, label="Name of a new project")


class MemberForm(forms.Form):
    username = forms.CharField(max_length=150)
    role = forms.ChoiceField(choices=Role.choices)


class AccountForm(forms.Form):
    username = forms.CharField(max_length=150, widget=forms.TextInput({"autocomplete": "off"}))
    password = forms.CharField(
        label="First password",
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )
