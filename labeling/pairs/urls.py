from django.urls import path

from labeling.pairs import api, views

project_pages = [
    path("label/", views.desk, name="desk"),
    path("label/answer/", views.answer, name="answer"),
    path("verify/", views.verification_queue, name="verification-queue"),
    path("verify/pair/", views.any_pair, name="pair"),
    path("verify/label/", views.verify, name="verify"),
]
project_routes = [
    path("questions/next/", api.NextQuestion.as_view()),
    path("labels/", api.Labels.as_view()),
    path("answers/unverified/", api.UnverifiedAnswers.as_view()),
]
