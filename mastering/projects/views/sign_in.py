"""Adds a row in the audit log to Django's own pages for signing in and for passwords."""

import hashlib
from collections.abc import Iterable
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import views as auth
from django.contrib.auth.forms import AuthenticationForm, PasswordResetForm
from django.contrib.auth.models import User
from django.core.cache import cache
from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse_lazy

from mastering.projects.services.accounts import note_new_password
from mastering.projects.services.audit import audit_account
from mastering.projects.services.password_links import LinkTokens
from mastering.projects.views.single_sign_on import link_to_connect

_SECONDS_BETWEEN_MAILS = 300


class SignIn(auth.LoginView):
    def get_context_data(self, **given: Any) -> dict[str, Any]:
        return super().get_context_data(**given, has_oidc=bool(settings.OIDC_ISSUER))

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        audit_account(form.get_user(), "signed in", form.get_user())
        return super().form_valid(form)


class ChangePassword(auth.PasswordChangeView):
    success_url = reverse_lazy("projects")

    def get_context_data(self, **given: Any) -> dict[str, Any]:
        context = super().get_context_data(**given)
        return context | {"connect": link_to_connect(self.request, context["form"].user)}

    def form_valid(self, form: Any) -> HttpResponse:
        note_new_password(form.user, by=form.user)
        messages.success(self.request, "Your password is changed.")
        return super().form_valid(form)


class _AddressForm(PasswordResetForm):
    def get_users(self, email: str) -> Iterable[User]:
        """Includes those who were invited and have set no password, whom Django leaves out."""
        return User.objects.filter(email__iexact=email, is_active=True)


class ForgotPassword(auth.PasswordResetView):
    form_class = _AddressForm
    success_url = reverse_lazy("sign-in")
    email_template_name = "registration/reset_mail.txt"
    subject_template_name = "registration/reset_subject.txt"
    token_generator = LinkTokens()

    def get_context_data(self, **given: Any) -> dict[str, Any]:
        return super().get_context_data(**given, has_mail=settings.SENDS_MAIL)

    def form_valid(self, form: Any) -> HttpResponse:
        if not settings.SENDS_MAIL:
            raise Http404
        address = hashlib.sha256(form.cleaned_data["email"].lower().encode()).hexdigest()
        if cache.add(f"reset-{address}", True, _SECONDS_BETWEEN_MAILS):
            # The link starts with the configured address, never with what a Host header says.
            self.extra_email_context = {"public_url": settings.PUBLIC_URL}
            super().form_valid(form)
        messages.success(self.request, "If an account has that address, a link is on its way.")
        return redirect("sign-in")


class SetPassword(auth.PasswordResetConfirmView):
    success_url = reverse_lazy("sign-in")
    token_generator = LinkTokens()

    def get_context_data(self, **given: Any) -> dict[str, Any]:
        context = super().get_context_data(**given)
        if context["validlink"]:
            context["connect"] = link_to_connect(self.request, context["form"].user)
        return context

    def get_user(self, uidb64: str) -> User | None:
        user = super().get_user(uidb64)
        return user if user and user.is_active else None

    def form_valid(self, form: Any) -> HttpResponse:
        note_new_password(form.user, by=form.user)
        messages.success(self.request, f"Your password is set. Sign in as {form.user.username}.")
        return super().form_valid(form)
