from django.urls import include, path

from labeling.clusters import urls as clusters
from labeling.pairs import urls as pairs
from labeling.training import urls as training
from mastering.blocking import urls as blocking
from mastering.entities import urls as entities
from mastering.graded import urls as graded
from mastering.jobs import urls as jobs
from mastering.linking import urls as linking
from mastering.merging import urls as merging
from mastering.projects import urls as projects
from mastering.related import urls as related
from mastering.site import openapi
from mastering.sources import urls as sources
from mastering.upkeep import urls as upkeep
from mastering.workflow import urls as workflow

_APPS = (
    pairs,  # first, since addresses are tried in order and the desk asks most often
    jobs,
    projects,
    sources,
    blocking,
    entities,
    clusters,
    training,
    graded,
    merging,
    related,
    linking,
    workflow,
    upkeep,
)
_project_pages = [page for app in _APPS for page in app.project_pages]
_project_routes = [route for app in _APPS for route in app.project_routes]

urlpatterns = [
    path("projects/<int:project_id>/", include(_project_pages)),
    path("api/v1/projects/<int:project_id>/", include(_project_routes)),
    path("api/docs/", openapi.docs, name="api-docs"),
    path("api/openapi.json", openapi.description, name="openapi"),
    *projects.pages,
    *linking.pages,
    *workflow.pages,
    path("api/v1/", include([*projects.routes, *jobs.routes, *workflow.routes])),
]
handler400 = "mastering.site.errors.bad_request"
handler500 = "mastering.site.errors.server_error"
handler404 = "mastering.site.errors.not_found"
