from datetime import date, datetime

from django.contrib.auth.forms import PasswordChangeForm
from django.contrib.auth.models import User
from django.shortcuts import get_object_or_404

from mastering.engine.core.errors import InputError
from mastering.projects import queries
from mastering.projects.api.projects import LogEntryOut, entry_out
from mastering.projects.inputs import AccountChange, LogFilter, NewAccount, NewToken, PasswordChange
from mastering.projects.models import ApiToken
from mastering.projects.pages import public_url
from mastering.projects.routes import AdminRoute, Route
from mastering.projects.services import accounts
from mastering.projects.services.password_links import password_link
from mastering.projects.services.tokens import issue_token, revoke_token
from mastering.projects.shapes import Created, Output, Page
from mastering.projects.subjects import account_state


class AccountOut(Output):
    id: int
    username: str
    email: str
    is_active: bool
    last_login: datetime | None
    is_admin: bool
    version: str


class PasswordLinkOut(Output):
    url: str


class TokenOut(Output):
    id: int
    name: str
    created_at: datetime
    last_used_on: date | None
    username: str


class IssuedTokenOut(TokenOut):
    token: str


class Accounts(AdminRoute):
    def get(self) -> Page[AccountOut]:
        return self.paged(User.objects.order_by("pk"), _account)

    def post(self, body: NewAccount) -> Created[AccountOut]:
        return _account(accounts.create_user(**vars(body), by=self.user))


class AccountDetail(AdminRoute):
    takes_version = True

    def patch(self, user_id: int, body: AccountChange) -> AccountOut:
        user = get_object_or_404(User, pk=user_id)
        accounts.change_account(self.user, user, self.seen, **vars(body))
        return _account(user)


class PasswordLink(AdminRoute):
    def post(self, user_id: int) -> Created[PasswordLinkOut]:
        """Makes an invitation or a reset: an address at which the user chooses a password, once."""
        path = password_link(self.user, get_object_or_404(User, pk=user_id))
        return PasswordLinkOut(url=public_url(self.request, path))


class AccountLog(AdminRoute):
    def get(self, query: LogFilter) -> Page[LogEntryOut]:
        return self.paged(queries.log_entries(None, **vars(query)), entry_out)


class Password(Route):
    def post(self, body: PasswordChange) -> None:
        typed_twice = dict.fromkeys(("new_password1", "new_password2"), body.new_password)
        form = PasswordChangeForm(self.user, {"old_password": body.old_password, **typed_twice})
        if not form.is_valid():
            raise InputError(" ".join(str(x) for each in form.errors.values() for x in each))
        accounts.note_new_password(form.save(), by=self.user)


class Tokens(Route):
    def get(self) -> Page[TokenOut]:
        """Lists your own tokens. An administrator gets everyone's."""
        return self.paged(queries.tokens_seen_by(self.user), _token)

    def post(self, body: NewToken) -> Created[IssuedTokenOut]:
        token, secret = issue_token(self.user, body.name, by=self.user)
        return IssuedTokenOut.of(_token(token), token=secret)


class TokenDetail(Route):
    def delete(self, token_id: int) -> None:
        revoke_token(self.user, token_id)


def _account(user: User) -> AccountOut:
    return AccountOut.of(user, is_admin=user.is_superuser, version=account_state(user).version)


def _token(token: ApiToken) -> TokenOut:
    return TokenOut.of(token, username=token.user.username)
