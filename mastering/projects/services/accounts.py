"""Creates and changes accounts. `by` is the person who acts, or None for the command line."""

import secrets

from axes.utils import reset as forget_failed_sign_ins
from django.contrib.auth.models import User
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction

from mastering.engine.core.errors import InputError, quoted
from mastering.projects.models import ApiToken, Identity, Member, Role
from mastering.projects.queries import active_managers, memberships
from mastering.projects.services.audit import audit, audit_account
from mastering.projects.services.tokens import revoke_token
from mastering.projects.subjects import account_state

ADMIN = "admin"


def require_admin(user: User | None) -> None:
    if user and not user.is_superuser:
        raise PermissionDenied("Only an administrator manages accounts.")


@transaction.atomic
def create_user(
    username: str,
    password: str | None,
    email: str = "",
    *,
    by: User | None = None,
    is_admin: bool = False,
) -> User:
    """Creates a user.

    A user with no password can use API tokens, single sign-on and a password link.
    """
    require_admin(by)
    if User.objects.filter(username__iexact=username).exists():
        raise InputError(f"There is already a user {quoted(username)}.")
    user = User(username=username, email=email, is_superuser=is_admin)
    user.set_password(password)
    _save(user, password)
    audit_account(by, "user created", user, admin=is_admin)
    return user


def create_first_admin() -> str | None:
    """Creates the first administrator if there is none, and gives the password."""
    if User.objects.filter(username__iexact=ADMIN).exists():
        return None
    password = secrets.token_hex(10)
    create_user(ADMIN, password, is_admin=True)
    return password


@transaction.atomic
def change_account(
    by: User,
    user: User,
    seen: str | None = None,
    *,
    email: str | None = None,
    is_admin: bool | None = None,
    is_active: bool | None = None,
) -> None:
    """Changes an account. What is not given stays as it is."""
    require_admin(by)
    user.refresh_from_db(from_queryset=User.objects.select_for_update(no_key=True))
    account_state(user).require(seen, "Check it, then save again.")
    email = user.email if email is None else email
    is_admin = user.is_superuser if is_admin is None else is_admin
    is_active = user.is_active if is_active is None else is_active
    if user == by and not (is_admin and is_active):
        raise InputError("You cannot lock yourself out. Ask another administrator.")
    is_leaving = user.is_active and not is_active
    readdressed = {"email": email} if email != user.email else {}
    user.email, user.is_superuser, user.is_active = email, is_admin, is_active
    if is_leaving:
        user.set_unusable_password()  # so that no session or link works again on reactivation
    _save(user)
    if is_leaving:
        for token in ApiToken.objects.filter(user=user):
            revoke_token(by, token.pk)
        _take_over_projects(by, user)
    if is_leaving or readdressed:
        Identity.objects.filter(user=user).delete()
    audit_account(by, "user changed", user, admin=is_admin, active=is_active, **readdressed)


def note_new_password(user: User, *, by: User | None) -> None:
    forget_failed_sign_ins(username=user.username)
    audit_account(by, "password set", user)


def _save(user: User, password: str | None = None) -> None:
    # Single sign-on and resets find an account by its address.
    if user.email and User.objects.filter(email__iexact=user.email).exclude(pk=user.pk).exists():
        raise InputError(f"Another account has the address {quoted(user.email)}.")
    try:
        user.full_clean()
        if password is not None:
            validate_password(password, user)
    except ValidationError as error:
        raise InputError(" ".join(error.messages)) from error
    user.save()


def _take_over_projects(admin: User, leaver: User) -> None:
    for project in (each.project for each in memberships(leaver)):
        if not active_managers(project).exists():
            manager, _ = Member.objects.update_or_create(
                project=project, user=admin, defaults={"role": Role.MANAGER}
            )
            audit(manager, "member set", username=admin.username, role=Role.MANAGER)
