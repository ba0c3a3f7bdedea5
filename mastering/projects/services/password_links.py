"""Makes links at which a person chooses a password. Only an account's newest one works."""

from django.contrib.auth.models import User
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.db import transaction
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from mastering.engine.core.errors import InputError, quoted
from mastering.projects.models import AuditEntry
from mastering.projects.services.accounts import require_admin
from mastering.projects.services.audit import audit_account

_MADE = "password link made"


class LinkTokens(PasswordResetTokenGenerator):
    """A token is signed with the number of links in the log, so the next link cancels it."""

    def __init__(self, by: User | None = None) -> None:
        """With no administrator, the person asked for the link by mail."""
        super().__init__()
        self._by = by

    @transaction.atomic
    def make_token(self, user: User) -> str:
        User.objects.select_for_update(no_key=True).get(pk=user.pk)  # or two could share a number
        audit_account(self._by, _MADE, user, through="an administrator" if self._by else "mail")
        return super().make_token(user)

    def _make_hash_value(self, user: User, timestamp: int) -> str:
        theirs = AuditEntry.objects.filter(project=None, details__username=user.username)
        # Version 0.1.0 logged no `through`, so its open invitations last until the next link.
        made = theirs.filter(action=_MADE, details__has_key="through").count()
        return super()._make_hash_value(user, timestamp) + "+" * made


def password_link(by: User, user: User) -> str:
    """Gives the path at which the user chooses a password, once: an invitation, or a reset."""
    require_admin(by)
    if not user.is_active:
        raise InputError(f"{quoted(user.username)} is deactivated.")
    named = urlsafe_base64_encode(str(user.pk).encode())
    return reverse("set-password", args=[named, LinkTokens(by).make_token(user)])
