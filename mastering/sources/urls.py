from django.urls import path

from mastering.sources import api, views

project_pages = [
    path("sources/", views.sources, name="sources"),
    path("sources/tags/", views.save_tags, name="save-tags"),
]
project_routes = [
    path("sources/", api.Sources.as_view()),
    path("schema/", api.SchemaDetail.as_view()),
]
