from django.urls import path

from mastering.linking import api
from mastering.linking.views import questions, reconciliation, results

pages = [
    path(
        "reconcile/<int:project_id>/<int:token_id>/<slug:key>/",
        reconciliation.reconcile,
        name="reconcile",
    ),
]
project_pages = [
    path("links/", results.results, name="links"),
    path("links/settings/", results.change_settings, name="link-settings"),
    path("links/files/", results.files, name="link-files"),
    path("links/connect/", results.connect, name="link-connect"),
    path("links/question/", questions.question, name="link-question"),
    path("links/question/answer/", questions.answer, name="link-answer"),
    path("links/answers/", questions.answers, name="link-answers"),
    path("links/answers/<int:answer_id>/undo/", questions.undo, name="link-undo"),
]
project_routes = [
    path("list/", api.List.as_view()),
    path("links/", api.Links.as_view()),
    path("links/file/", api.File.as_view()),
    path("links/questions/", api.Questions.as_view()),
    path("links/answers/", api.Answers.as_view()),
    path("links/answers/<int:answer_id>/", api.AnswerDetail.as_view()),
]
