from typing import Annotated

from django import forms

from mastering.projects.models import MAX_SEED, Role
from mastering.projects.shapes import UNTRIMMED, Email, Input, Text, about

MAX_PROJECT_NAME = 200

Password = Annotated[Text, UNTRIMMED]


class NewProject(Input):
    name: Annotated[Text, about("Name of a new project", max_length=MAX_PROJECT_NAME)]
    seed: Annotated[int, about(ge=0, le=MAX_SEED)] = 0


class ProjectName(Input):
    name: Annotated[Text, about("Name of the project", max_length=MAX_PROJECT_NAME)]


class NewMember(Input):
    username: Annotated[Text, about(max_length=150)]
    role: Role


class EngineChoice(Input):
    """An empty master is the embedded engine."""

    spark_master: Annotated[
        str,
        about("Where the work is done", max_length=500),
    ]


class NewAccount(Input):
    username: Annotated[
        Text, about(max_length=150, widget=forms.TextInput({"autocomplete": "off"}))
    ]
    email: Annotated[Email, about("Email address")] = ""
    password: Annotated[
        Password | None,
        about("First password", widget=forms.PasswordInput({"autocomplete": "new-password"})),
    ] = None


class AccountChange(Input):
    """What is left out stays as it is."""

    email: Annotated[
        Email | None, about("Email address", "For single sign-on, and resets by mail.")
    ] = None
    is_admin: Annotated[
        bool | None, about("Administrator", "Manages accounts, and everyone's tokens.")
    ] = None
    is_active: Annotated[
        bool | None,
        about(
            "Active",
            "Unticking ends their password, sessions and tokens. Their work stays, and you become "
            "the manager of any project that would have none.",
        ),
    ] = None


class PasswordChange(Input):
    old_password: Password
    new_password: Password


class NewToken(Input):
    name: Annotated[Text, about("What a new token is for", max_length=100)]


class LogFilter(Input):
    action: str = ""
    username: Annotated[str, about("Username")] = ""
