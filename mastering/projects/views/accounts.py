from django.conf import settings
from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from mastering.projects import queries
from mastering.projects.inputs import AccountChange, NewAccount, NewToken
from mastering.projects.pages import SignedInRequest, errors_shown_on, public_url
from mastering.projects.services import accounts as services
from mastering.projects.services.password_links import password_link
from mastering.projects.services.tokens import issue_token, revoke_token
from mastering.projects.shapes.forms import InputForm, posted_form
from mastering.projects.subjects import account_state
from mastering.projects.views.projects import log_context


@never_cache
def accounts(request: SignedInRequest) -> HttpResponseBase:
    services.require_admin(request.user)
    form = posted_form(request, NewAccount)
    if form.is_valid():
        with errors_shown_on(form):
            user = services.create_user(**vars(form.value), by=request.user)
            if not form.value.password:
                return _link_page(request, user)
            messages.success(request, f"{user.username} can now sign in.")
            return redirect("accounts")
    context = {"accounts": User.objects.order_by("-is_active", "username"), "form": form}
    return TemplateResponse(request, "projects/accounts.html", context)


@never_cache
def account(request: SignedInRequest, user_id: int) -> HttpResponseBase:
    services.require_admin(request.user)
    user = get_object_or_404(User, pk=user_id)
    if "link" in request.POST and user.is_active:
        return _link_page(request, user)
    saved = {"email": user.email, "is_admin": user.is_superuser, "is_active": user.is_active}
    form = posted_form(request, AccountChange, initial=saved)
    seen, latest = request.POST.get("version"), account_state(user).version
    if form.is_valid():
        with errors_shown_on(form):
            services.change_account(request.user, user, seen, **vars(form.value))
            messages.success(request, f"The account {user.username} is saved.")
            return redirect("accounts")
    context = {
        "account": user,
        "form": form,
        "is_active": saved["is_active"],
        # A form with a faulty field never came to the check.
        "versions_shown": {"version": latest if form.non_field_errors() else seen or latest},
    }
    return TemplateResponse(request, "projects/account.html", context)


def log(request: SignedInRequest) -> HttpResponseBase:
    services.require_admin(request.user)
    return TemplateResponse(request, "projects/account_log.html", log_context(request, None))


@never_cache
def tokens(request: SignedInRequest) -> HttpResponseBase:
    form, secret = posted_form(request, NewToken), ""
    if form.is_valid():
        _, secret = issue_token(request.user, form.value.name, by=request.user)
        form = InputForm(NewToken)
    context = {"tokens": queries.tokens_seen_by(request.user), "form": form, "secret": secret}
    return TemplateResponse(request, "projects/tokens.html", context, status=201 if secret else 200)


@require_POST
def revoke(request: SignedInRequest, token_id: int) -> HttpResponseBase:
    revoke_token(request.user, token_id)
    messages.success(request, "The token is revoked.")
    return redirect("tokens")


def _link_page(request: SignedInRequest, user: User) -> HttpResponseBase:
    """Shows the link on a page. A message after a redirect would put it in a cookie."""
    context = {
        "account": user,
        "link": public_url(request, password_link(request.user, user)),
        "hours": settings.PASSWORD_RESET_TIMEOUT // 3600,
    }
    return TemplateResponse(request, "projects/password_link.html", context, status=201)
