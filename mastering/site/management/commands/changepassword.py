import getpass
from typing import Any

from django.contrib.auth.management.commands import changepassword
from django.contrib.auth.models import User
from django.db import transaction

from mastering.projects.services.accounts import note_new_password


class Command(changepassword.Command):
    @transaction.atomic
    def handle(self, *args: Any, **options: Any) -> str | None:
        username = options["username"] or getpass.getuser()
        outcome = super().handle(*args, **options)
        note_new_password(User.objects.get(username=username), by=None)
        return outcome
