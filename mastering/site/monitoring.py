"""Serves `/healthz`, and `/metrics` for Prometheus.

No label names a project, a person or a record.
"""

import shutil
import time
from collections.abc import Callable, Iterator
from http import HTTPMethod

from django.conf import settings
from django.db import OperationalError, connection
from django.db.models import Count, Min
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from prometheus_client import CONTENT_TYPE_LATEST, REGISTRY, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily as Gauge
from prometheus_client.registry import Collector

from mastering.jobs.models import ACTIVE, Job

_REQUESTS = Histogram(
    "samewise_request_seconds",
    "Time until a response starts.",
    ["method", "route", "status"],
    buckets=(0.025, 0.1, 0.25, 1, 5, 30),
)

_Handler = Callable[[HttpRequest], HttpResponse]


def timed(get_response: _Handler) -> _Handler:
    def respond(request: HttpRequest) -> HttpResponse:
        start = time.perf_counter()
        response = get_response(request)
        method = request.method if request.method in HTTPMethod.__members__ else "other"
        route = request.resolver_match.route if request.resolver_match else "other"
        _REQUESTS.labels(method, route, response.status_code).observe(time.perf_counter() - start)
        return response

    return respond


def probes(get_response: _Handler) -> _Handler:
    """Answers ahead of the checks on host and scheme, since a probe asks by the pod's address."""
    views = {"/healthz": _health, "/metrics": _metrics}
    return lambda request: views.get(request.path_info, get_response)(request)


def _health(request: HttpRequest) -> HttpResponse:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except OperationalError:
        return JsonResponse({"status": "no database"}, status=503)
    return JsonResponse({"status": "ok"})


def _metrics(request: HttpRequest) -> HttpResponse:
    if not settings.METRICS_TOKEN:
        return HttpResponse(status=404)
    given = request.headers.get("Authorization", "")
    if not constant_time_compare(given, f"Bearer {settings.METRICS_TOKEN}"):
        return HttpResponse(status=401, headers={"WWW-Authenticate": "Bearer"})
    return HttpResponse(generate_latest(REGISTRY) + generate_latest(_State()), CONTENT_TYPE_LATEST)


class _State(Collector):
    """Reads the state at each scrape, so that workers need no port of their own."""

    def collect(self) -> Iterator[Gauge]:
        jobs = Gauge("samewise_jobs", "Jobs, ended ones too.", labels=["kind", "state"])
        for kind, state, count in Job.objects.values_list("kind", "state").annotate(Count("pk")):
            jobs.add_metric([kind, state], count)
        yield jobs
        now = timezone.now()
        oldest = Job.objects.filter(state__in=ACTIVE).aggregate(at=Min("created_at"))["at"] or now
        age = (now - oldest).total_seconds()
        yield Gauge("samewise_oldest_job_seconds", "Age of the oldest job not yet ended.", age)
        free = shutil.disk_usage(settings.HOME).free
        yield Gauge("samewise_disk_free_bytes", "Free space in the home.", free)
