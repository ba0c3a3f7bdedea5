from django.urls import path

from mastering.workflow import api, reuse_api
from mastering.workflow.views import (
    archive,
    dashboard,
    downloads,
    overview,
    resolution,
    settings,
    sources,
    start,
)

pages = [path("", start.first_page, name="projects")]
routes = [path("resolutions/", api.NewResolutions.as_view())]
project_pages = [
    path("", overview.land, name="project"),
    path("columns/", resolution.columns, name="columns"),
    path("results/", resolution.results, name="results"),
    path("results/update/", resolution.find_duplicates, name="find-duplicates"),
    path("overview/", overview.overview, name="overview"),
    path("dashboard/", dashboard.dashboard, name="dashboard"),
    path("dashboard/team/", dashboard.team, name="team"),
    path("settings/", settings.settings_file, name="settings-file"),
    path("settings/pairing/", settings.pair_settings, name="pair-settings"),
    path("settings/model/remove/", settings.stop_using_model, name="stop-using-model"),
    path("copy/", settings.copy_project, name="copy-project"),
    path("archive/", archive.archive, name="archive"),
    path("sources/<int:source_id>/remove/", sources.remove_source, name="remove-source"),
    path("downloads/", downloads.downloads, name="downloads"),
    path("downloads/<path:file_name>", downloads.download, name="download"),
]
project_routes = [
    path("", api.ProjectDetail.as_view()),
    path("archive/", api.Archive.as_view()),
    path("sources/<int:source_id>/", api.SourceDetail.as_view()),
    path("resolutions/", api.Resolutions.as_view()),
    path("stages/", api.Stages.as_view()),
    path("dashboard/", api.DashboardDetail.as_view()),
    path("exports/", api.ExportList.as_view()),
    path("exports/<path:file_name>", api.Exports.as_view()),
    path("table-exports/", api.TableExports.as_view()),
    path("settings-imports/", reuse_api.SettingsImports.as_view()),
    path("copies/", reuse_api.Copies.as_view()),
    path("waiting-settings/", reuse_api.Waiting.as_view()),
    path("carried-model/", reuse_api.CarriedModelDetail.as_view()),
]
