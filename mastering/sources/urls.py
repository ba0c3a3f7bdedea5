from django.urls import path

from mastering.sources import api
from mastering.sources.views import attributes, cleaning, parties, sources

project_pages = [
    path("sources/", sources.sources, name="sources"),
    path("sources/settings/", sources.save_settings, name="source-settings"),
    path("sources/uploads/<int:upload_id>/", sources.preview, name="preview"),
    path("sources/uploads/<int:upload_id>/discard/", sources.discard, name="discard"),
    path("sources/<int:source_id>/set-aside.csv", sources.set_aside, name="set-aside"),
    path("sources/parties/", parties.parties, name="parties"),
    path("attributes/", attributes.attributes, name="attributes"),
    path("cleaning/", cleaning.prepared_values, name="cleaning"),
    path("cleaning/bad-values/", cleaning.bad_values, name="bad-values"),
    path("cleaning/lookups/", cleaning.lookups, name="lookups"),
    path("cleaning/rules/", cleaning.value_rule, name="value-rule"),
    path("cleaning/run/", cleaning.clean, name="clean"),
]
project_routes = [
    path("sources/", api.Sources.as_view()),
    path("sources/<int:source_id>/set-aside.csv", api.SetAsideRows.as_view()),
    path("uploads/", api.Uploads.as_view()),
    path("uploads/<int:upload_id>/", api.UploadDetail.as_view()),
    path("queries/", api.Queries.as_view()),
    path("schema/", api.SchemaDetail.as_view()),
    path("parties/", api.Parties.as_view()),
    path("cleanings/", api.Cleanings.as_view()),
    path("prepared-values/", api.PreparedValues.as_view()),
    path("bad-values/", api.BadValues.as_view()),
]
