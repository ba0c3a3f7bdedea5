from django.contrib.auth.decorators import login_not_required
from django.db import OperationalError, connection
from django.http import HttpRequest, JsonResponse
from django.urls import include, path

from labeling.clusters import urls as clusters
from labeling.graded import urls as graded
from labeling.merging import urls as merging
from labeling.pairs import urls as pairs
from labeling.training import urls as training
from labeling.upkeep import urls as upkeep
from labeling.workflow import urls as workflow
from mastering.blocking import urls as blocking
from mastering.entities import urls as entities
from mastering.jobs import urls as jobs
from mastering.projects import urls as projects
from mastering.sources import urls as sources


@login_not_required
def health(request: HttpRequest) -> JsonResponse:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except OperationalError:
        return JsonResponse({"status": "no database"}, status=503)
    return JsonResponse({"status": "ok"})


_STAGES = (
    projects,
    sources,
    blocking,
    entities,
    pairs,
    clusters,
    training,
    graded,
    merging,
    workflow,
    upkeep,
)
_project_pages = [page for app in (jobs, *_STAGES) for page in app.project_pages]
_project_routes = [route for app in _STAGES for route in app.project_routes]

urlpatterns = [
    path("healthz", health),
    *projects.pages,
    path("projects/<int:project_id>/", include(_project_pages)),
    path("api/v1/", include([*projects.routes, *jobs.routes])),
    path("api/v1/projects/<int:project_id>/", include(_project_routes)),
]
handler404 = "mastering.site.errors.not_found"
