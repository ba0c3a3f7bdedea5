from django.urls import path

from mastering.blocking import api, views

project_pages = [
    path("blocking/", views.blocking, name="blocking"),
    path("blocking/suggest/", views.suggest, name="suggest"),
]
project_routes = [
    path("blocking-model/", api.BlockingModelDetail.as_view()),
    path("blocking-model/suggest/", api.Suggestions.as_view()),
    path("estimates/", api.Estimates.as_view()),
    path("pair-runs/", api.PairRuns.as_view()),
]
