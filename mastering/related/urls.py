from django.urls import path

from mastering.related import api, views

project_pages = [
    path("sources/related/", views.tables, name="related-tables"),
    path("sources/related/<int:table_id>/", views.change_table, name="change-related-table"),
]
project_routes = [
    path("related-tables/", api.RelatedTables.as_view()),
    path("related-tables/<int:table_id>/", api.RelatedTableDetail.as_view()),
]
