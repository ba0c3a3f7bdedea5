import hashlib
import secrets

from django.contrib.auth.models import User
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import transaction

from mastering.engine.core.errors import InputError, quoted
from mastering.projects.models import ApiToken, AuditEntry

ADMIN = "admin"


@transaction.atomic
def create_user(
    username: str, password: str | None, *, by: User | None = None, is_admin: bool = False
) -> User:
    """A user with no password can only use API tokens."""
    if User.objects.filter(username__iexact=username).exists():
        raise InputError(f"There is already a user {quoted(username)}.")
    user = User(username=username, is_superuser=is_admin)
    user.set_password(password)
    try:
        user.full_clean()
        if password is not None:
            validate_password(password, user)
    except ValidationError as error:
        raise InputError(" ".join(error.messages)) from error
    user.save()
    AuditEntry.objects.create(user=by, action="user created", details={"username": username})
    return user


def create_first_admin() -> str | None:
    """The password, if the user had to be created."""
    if User.objects.filter(username__iexact=ADMIN).exists():
        return None
    password = secrets.token_hex(10)
    create_user(ADMIN, password, is_admin=True)
    return password


@transaction.atomic
def create_token(username: str) -> str:
    user = User.objects.filter(username__iexact=username).first()
    if user is None:
        raise InputError(f"There is no user {quoted(username)}. Add one with `samewise adduser`.")
    token = secrets.token_hex(20)
    ApiToken.objects.create(user=user, digest=token_digest(token))
    AuditEntry.objects.create(action="token created", details={"username": user.username})
    return token


def token_digest(token: str) -> str:
    """Tokens are long and random, so a quick hash protects them as well as a slow one."""
    return hashlib.sha256(token.encode()).hexdigest()
