"""Finds which account is a person's, once a provider of single sign-on has vouched for them.

A person is known by issuer and subject. An address can be reused, so it counts only the first time.
"""

from typing import NamedTuple

from django.contrib.auth.models import User
from django.db import transaction

from mastering.projects.models import Identity
from mastering.projects.services.audit import audit_account


class Claims(NamedTuple):
    issuer: str
    subject: str
    verified_email: str | None


class RefusedError(Exception):
    """Its message is for the server's log, and names no person."""


class UnknownPersonError(RefusedError):
    """The provider vouched for someone whom no account is connected to."""


@transaction.atomic
def account_for(claims: Claims, connecting: User | None = None) -> User:
    """Finds the person's account. `connecting` is one that they have just proved to be theirs."""
    at_issuer = Identity.objects.filter(issuer=claims.issuer)
    if known := at_issuer.filter(subject=claims.subject).first():
        if connecting and known.user != connecting:
            raise RefusedError("the subject is connected to another account")
        return known.user
    user = connecting or _account_with(claims.verified_email)
    if not connecting and at_issuer.filter(user=user).exists():
        raise UnknownPersonError("another subject is connected to the account with its address")
    Identity.objects.update_or_create(
        issuer=claims.issuer, user=user, defaults={"subject": claims.subject}
    )
    audit_account(user, "single sign-on connected", user)
    return user


def _account_with(email: str | None) -> User:
    if not email:
        raise UnknownPersonError("the subject is new, and the provider gave no verified address")
    if user := User.objects.filter(email__iexact=email, is_active=True).first():
        return user
    raise UnknownPersonError("the subject is new, and no active account has its address")
