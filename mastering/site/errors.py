"""Answers the errors that no view answers itself, as a page or in the API's shape."""

from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.template.loader import render_to_string

from mastering.projects.refusals import error_json


def refusal(request: HttpRequest, status: int, detail: str) -> HttpResponse:
    """Answers without the request's context, which would need the database."""
    if request.path.startswith("/api/"):
        return JsonResponse(error_json(detail), status=status)
    return HttpResponse(render_to_string("refusal.html", {"detail": detail}), status=status)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, RequestDataTooBig):
        most = settings.DATA_UPLOAD_MAX_MEMORY_SIZE / 2**20
        return refusal(request, 400, f"A form may have {most:g} MiB at most, beside its files.")
    return refusal(request, 400, "The request is malformed, or names another host.")


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if request.path.startswith("/api/"):
        return refusal(request, 404, "There is no such route.")
    return render(request, "404.html", status=404)


def server_error(request: HttpRequest) -> HttpResponse:
    return refusal(request, 500, "The request failed. Try it again; the server's log has more.")
