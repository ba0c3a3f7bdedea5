"""Issues and checks API tokens. Only a digest is stored, so a token is shown once."""

import hashlib
import secrets

from django.contrib.auth.models import User
from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils import timezone

from mastering.engine.core.errors import InputError, quoted
from mastering.projects.models import ApiToken
from mastering.projects.queries import tokens_seen_by
from mastering.projects.rows import select
from mastering.projects.services.audit import audit_account


def create_token(username: str) -> str:
    """Issues a token for the command line."""
    user = User.objects.filter(username__iexact=username, is_active=True).first()
    if user is None:
        raise InputError(f"There is no user {quoted(username)}. Add one with `samewise adduser`.")
    return issue_token(user, "Command line", by=None)[1]


@transaction.atomic
def issue_token(user: User, name: str, *, by: User | None) -> tuple[ApiToken, str]:
    secret = secrets.token_hex(20)
    token = ApiToken.objects.create(user=user, name=name, digest=_digest(secret))
    audit_account(by, "token created", user, name=name, token=token.pk)
    return token, secret


@transaction.atomic
def revoke_token(by: User, token_id: int) -> None:
    token = get_object_or_404(tokens_seen_by(by), pk=token_id)
    audit_account(by, "token revoked", token.user, name=token.name, token=token.pk)
    token.delete()


def use_token(secret: str) -> ApiToken | None:
    """Finds a token. Its last use is kept to the day, so that a request seldom writes."""
    for token in select(ApiToken, "digest = %s AND is_active", [_digest(secret)], related=["user"]):
        if token.last_used_on != (today := timezone.localdate()):
            ApiToken.objects.filter(pk=token.pk).update(last_used_on=today)
        return token
    return None


def _digest(secret: str) -> str:
    """Hashes a token.

    Tokens are long and random, so a quick hash protects them as well as a slow one.
    """
    return hashlib.sha256(secret.encode()).hexdigest()
