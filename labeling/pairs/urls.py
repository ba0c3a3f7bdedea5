from django.urls import path

from labeling.pairs import api
from labeling.pairs.views import desk, lists, review

project_pages = [
    path("label/", desk.desk, name="desk"),
    path("label/answer/", desk.answer, name="answer"),
    path("label/opinion/", desk.opinion, name="opinion"),
    path("verify/", review.verification_queue, name="verification-queue"),
    path("verify/pair/", review.any_pair, name="pair"),
    path("verify/label/", review.verify, name="verify"),
    path("verify/ticked/", review.verify_ticked, name="verify-ticked"),
    path("verify/contradictions/", review.contradictions, name="contradictions"),
    path("verify/pairs/", lists.pairs, name="pairs"),
    path("verify/pairs/assign/", lists.assign, name="assign"),
    path("verify/import/", lists.upload_labels, name="upload-labels"),
    path("verify/import/<int:import_id>/", lists.label_import, name="label-import"),
]
project_routes = [
    path("questions/next/", api.NextQuestion.as_view()),
    path("questions/skip/", api.Skips.as_view()),
    path("opinion/", api.Opinion.as_view()),
    path("labels/", api.Labels.as_view()),
    path("labels/bulk/", api.BulkLabels.as_view()),
    path("labels/history/", api.History.as_view()),
    path("labels/contradictions/", api.Contradictions.as_view()),
    path("label-imports/", api.LabelImports.as_view()),
    path("label-imports/<int:import_id>/", api.LabelImportDetail.as_view()),
    path("answers/unverified/", api.UnverifiedAnswers.as_view()),
    path("answers/undo/", api.Undo.as_view()),
    path("answers/return/", api.Returns.as_view()),
    path("pairs/", api.PairSearch.as_view()),
    path("assignments/", api.Assignments.as_view()),
    path("team/", api.TeamDetail.as_view()),
]
