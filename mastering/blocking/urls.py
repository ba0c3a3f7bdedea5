from django.urls import path

from mastering.blocking import api, views

project_pages = [
    path("blocking/", views.blocking, name="blocking"),
    path("blocking/suggest/", views.suggest, name="suggest"),
    path("blocking/mark-as-bad/", views.mark_as_bad, name="mark-as-bad"),
    path("blocking/estimates/", views.history, name="estimates"),
    path("blocking/estimates/<int:estimate_id>/", views.estimate, name="estimate"),
    path("blocking/versions/", views.versions, name="blocking-versions"),
    path("blocking/versions/<int:number>/restore/", views.restore, name="restore-blocking"),
]
project_routes = [
    path("blocking-model/", api.BlockingModelDetail.as_view()),
    path("blocking-model/suggest/", api.Suggestions.as_view()),
    path("blocking-model/versions/", api.BlockingVersions.as_view()),
    path(
        "blocking-model/versions/<int:number>/changes/<int:earlier>/", api.VersionChanges.as_view()
    ),
    path("blocking-model/advice/", api.Advice.as_view()),
    path("estimates/", api.Estimates.as_view()),
    path("pair-runs/", api.PairRuns.as_view()),
]
