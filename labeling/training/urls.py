from django.urls import path

from labeling.training import api, views

project_pages = [
    path("dashboard/audits/", views.audits, name="audits"),
    path("dashboard/audits/<int:audit_id>/cancel/", views.cancel, name="cancel-audit"),
]
project_routes = [
    path("audits/", api.Audits.as_view()),
    path("audits/<int:audit_id>/cancel/", api.AuditCancel.as_view()),
]
