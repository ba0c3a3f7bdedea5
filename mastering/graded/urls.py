from django.urls import path

from mastering.graded import api, views

project_pages = [
    path("clustering/graded/", views.editor, name="graded-rules"),
    path("clustering/graded/check/", views.check, name="check-graded-rules"),
    path("clustering/graded/try/", views.try_out, name="try-graded-rules"),
    path("clustering/graded/pairs/", views.pairs, name="graded-pairs"),
    path("clustering/groups/", views.groups, name="groups"),
]
project_routes = [
    path("graded-rules/", api.Rules.as_view()),
    path("graded-rules/check/", api.Check.as_view()),
    path("graded-rules/try/", api.Trial.as_view()),
    path("graded-rules/patterns/", api.Patterns.as_view()),
    path("graded-rules/pairs/", api.PatternPairs.as_view()),
    path("graded-rules/score/", api.Score.as_view()),
    path("grades/", api.Grades.as_view()),
    path("groups/", api.GroupsFound.as_view()),
]
