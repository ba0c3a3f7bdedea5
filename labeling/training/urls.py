from django.urls import path

from labeling.training import api, views

project_pages = [path("dashboard/audits/", views.audits, name="audits")]
project_routes = [path("audits/", api.Audits.as_view())]
