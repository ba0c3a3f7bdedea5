from typing import Any

from axes.management.commands import axes_reset_username
from django.contrib.auth.models import User

from mastering.projects.services.audit import audit_account


class Command(axes_reset_username.Command):  # type: ignore[misc]
    def handle(self, *args: Any, **options: Any) -> None:
        super().handle(*args, **options)
        for user in User.objects.filter(username__in=options["username"]):
            audit_account(None, "wrong passwords forgiven", user)
