from typing import Any

from django.contrib.auth.forms import PasswordChangeForm
from django.contrib.auth.models import User
from django.shortcuts import get_object_or_404
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from mastering.engine.core.errors import InputError
from mastering.projects import queries
from mastering.projects.api.projects import entry_json
from mastering.projects.forms import LogFilter
from mastering.projects.models import ApiToken
from mastering.projects.pages import public_url
from mastering.projects.routes import AdminRoute, Body, Route
from mastering.projects.services import accounts
from mastering.projects.services.password_links import password_link
from mastering.projects.services.tokens import issue_token, revoke_token
from mastering.projects.subjects import account_state


class NewAccountBody(Body):
    username = serializers.CharField(max_length=150)
    email = serializers.EmailField(default="", allow_blank=True)
    password = serializers.CharField(default=None, trim_whitespace=False)


class AccountBody(Body):
    email = serializers.EmailField(required=False, allow_blank=True)
    is_admin = serializers.BooleanField(default=None, allow_null=True)
    is_active = serializers.BooleanField(default=None, allow_null=True)


class PasswordBody(Body):
    old_password = serializers.CharField(trim_whitespace=False)
    new_password = serializers.CharField(trim_whitespace=False)


class TokenBody(Body):
    name = serializers.CharField(max_length=100)


class Accounts(AdminRoute):
    def get(self, request: Request) -> Response:
        return self.page_of(User.objects.order_by("pk"), _account)

    def post(self, request: Request) -> Response:
        user = accounts.create_user(**self.parsed(NewAccountBody), by=self.user)
        return Response(_account(user), 201)


class AccountDetail(AdminRoute):
    def patch(self, request: Request, user_id: int) -> Response:
        user = get_object_or_404(User, pk=user_id)
        accounts.change_account(self.user, user, self.seen, **self.parsed(AccountBody))
        return Response(_account(user))


class PasswordLink(AdminRoute):
    def post(self, request: Request, user_id: int) -> Response:
        """An invitation or a reset: the address at which the user chooses a password, once."""
        path = password_link(self.user, get_object_or_404(User, pk=user_id))
        return Response({"url": public_url(request, path)}, 201)


class AccountLog(AdminRoute):
    def get(self, request: Request) -> Response:
        return self.page_of(LogFilter(request.query_params, None).entries(), entry_json)


class Password(Route):
    def post(self, request: Request) -> Response:
        old, new = self.parsed(PasswordBody).values()
        typed = {"old_password": old, "new_password1": new, "new_password2": new}
        form = PasswordChangeForm(self.user, typed)
        if not form.is_valid():
            raise InputError(" ".join(str(x) for each in form.errors.values() for x in each))
        accounts.note_new_password(form.save(), by=self.user)
        return Response(status=204)


class Tokens(Route):
    def get(self, request: Request) -> Response:
        """Your own; an administrator gets everyone's."""
        return self.page_of(queries.tokens_seen_by(self.user), _token)

    def post(self, request: Request) -> Response:
        token, secret = issue_token(self.user, self.parsed(TokenBody)["name"], by=self.user)
        return Response({**_token(token), "token": secret}, 201)


class TokenDetail(Route):
    def delete(self, request: Request, token_id: int) -> Response:
        revoke_token(self.user, token_id)
        return Response(status=204)


def _account(user: User) -> dict[str, Any]:
    shown = ("id", "username", "email", "is_active", "last_login")
    more = {"is_admin": user.is_superuser, "version": account_state(user).version}
    return {name: getattr(user, name) for name in shown} | more


def _token(token: ApiToken) -> dict[str, Any]:
    shown = ("id", "name", "created_at", "last_used_on")
    return {**{name: getattr(token, name) for name in shown}, "username": token.user.username}
