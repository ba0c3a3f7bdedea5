from collections.abc import Callable
from typing import Any

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest, HttpResponse


class SignInRequired(LoginRequiredMiddleware):
    def handle_no_permission(self, request: HttpRequest, view_func: Callable[..., Any]) -> Any:
        """htmx would follow a redirect, and take the sign-in page for the piece it asked for."""
        if "HX-Request" in request.headers:
            return HttpResponse("Sign in again.", status=401)
        return super().handle_no_permission(request, view_func)
