from django.urls import path

from labeling.workflow import api, views
from labeling.workflow.queries import EXPORTS
from mastering.projects.downloads import ExportRoute

project_pages = [
    path("", views.land, name="project"),
    path("overview/", views.overview, name="overview"),
    path("sources/<int:source_id>/remove/", views.remove_source, name="remove-source"),
    path("downloads/", views.downloads, name="downloads"),
    *(
        path(f"downloads/{each.file_name}", views.download, {"export": each}, each.file_name)
        for each in EXPORTS
    ),
]
project_routes = [
    path("sources/<int:source_id>/", api.SourceDetail.as_view()),
    *(
        path(f"exports/{each.file_name}", ExportRoute.as_view(), {"export": each})
        for each in EXPORTS
    ),
]
