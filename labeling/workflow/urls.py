from django.urls import path

from labeling.workflow import api
from labeling.workflow.views import downloads, project

project_pages = [
    path("", project.land, name="project"),
    path("overview/", project.overview, name="overview"),
    path("dashboard/", project.dashboard, name="dashboard"),
    path("dashboard/team/", project.team, name="team"),
    path("settings/", project.settings_file, name="settings-file"),
    path("sources/<int:source_id>/remove/", project.remove_source, name="remove-source"),
    path("downloads/", downloads.downloads, name="downloads"),
    path("downloads/<path:file_name>", downloads.download, name="download"),
]
project_routes = [
    path("sources/<int:source_id>/", api.SourceDetail.as_view()),
    path("exports/<path:file_name>", api.Exports.as_view()),
    path("table-exports/", api.TableExports.as_view()),
    path("settings-imports/", api.SettingsImports.as_view()),
]
