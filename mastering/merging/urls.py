from django.urls import path

from mastering.merging import api, views

project_pages = [
    path("merge-list/", views.merge_list, name="merge-list"),
    path("merge-list/suppressed/", views.suppressed, name="suppressed"),
    path("merge-list/patterns/", views.patterns, name="match-patterns"),
    path("merge-list/load-back/", views.load_back, name="load-back"),
    path("merge-list/settings/", views.settings, name="merge-settings"),
    path("merge-list/exact-passes/", views.exact_pass, name="add-exact-pass"),
    path("merge-list/files/", views.files, name="merge-files"),
    path("merge-list/relationships/", views.change_relationships, name="relationships"),
    path("merge-list/past-merges/", views.past_merges, name="past-merges"),
]
project_routes = [
    path("merge-list/", api.MergeList.as_view()),
    path("merge-list/suppressed/", api.Suppressed.as_view()),
    path("merge-list/patterns/", api.Patterns.as_view()),
    path("exact-passes/", api.ExactPasses.as_view()),
    path("relationships/", api.Relationships.as_view()),
    path("past-merges/", api.PastMerges.as_view()),
]
