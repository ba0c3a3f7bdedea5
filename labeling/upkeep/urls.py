from django.urls import path

from labeling.upkeep import api, views

project_pages = [
    path("upkeep/", views.refreshes, name="refreshes"),
    path("upkeep/refreshes/<int:refresh_job_id>/confirm/", views.confirm, name="confirm-refresh"),
    path("upkeep/sources/<int:source_id>/", views.feed, name="feed"),
    path("upkeep/sources/<int:source_id>/fetch/", views.fetch, name="fetch"),
    path("upkeep/webhook/", views.webhook, name="webhook"),
    path("upkeep/erasure/", views.erasure, name="erasure"),
    path("verify/changed/", views.rechecks, name="rechecks"),
    path("verify/changed/<int:recheck_id>/", views.checked, name="recheck"),
]
project_routes = [
    path("refreshes/", api.Refreshes.as_view()),
    path("refreshes/<int:refresh_job_id>/confirm/", api.Confirmation.as_view()),
    path("sources/<int:source_id>/feed/", api.FeedDetail.as_view()),
    path("rechecks/", api.Rechecks.as_view()),
    path("rechecks/<int:recheck_id>/", api.RecheckDetail.as_view()),
    path("erasures/", api.Erasures.as_view()),
    path("webhook/", api.WebhookDetail.as_view()),
]
