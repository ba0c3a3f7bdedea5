import logging
from collections.abc import Callable
from typing import Any, cast

import duckdb
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin

from mastering.engine.core.errors import InputError
from mastering.projects.outages import DATABASE_GONE, DISK_FULL, is_database_gone, is_disk_full
from mastering.site.errors import refusal

_RETRIED = "samewise.retried"
logger = logging.getLogger(__name__)


class SignInRequired(LoginRequiredMiddleware):
    def handle_no_permission(self, request: HttpRequest, view_func: Callable[..., Any]) -> Any:
        """Answers htmx with a 401, or it would take the sign-in page for the piece it wanted."""
        if "HX-Request" in request.headers:
            return HttpResponse("Sign in again.", status=401)
        return super().handle_no_permission(request, view_func)


class Outages(MiddlewareMixin):
    """Names what is no fault of the code, where any view would otherwise answer 500."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if is_disk_full(error):
            return refusal(request, 507, DISK_FULL)
        if is_database_gone(error):
            return refusal(request, 503, DATABASE_GONE)
        # An erasure removes records and old runs at once, even under a request that reads them.
        if not isinstance(error, FileNotFoundError | duckdb.IOException | InputError):
            return None
        if request.method == "GET" and _RETRIED not in request.META:
            request.META[_RETRIED] = True
            return cast(HttpResponse, self.get_response(request))
        if isinstance(error, InputError):
            return refusal(request, 400, str(error))
        if request.method == "GET":
            return None  # a file that is missing twice is a fault
        logger.warning("A file vanished under a request", exc_info=error)
        return refusal(request, 409, "The project's results changed meanwhile. Try again.")
