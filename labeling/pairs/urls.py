from django.urls import path

from labeling.pairs.api import desk as desk_api
from labeling.pairs.api import imports, team, verifying
from labeling.pairs.views import desk, lists, review, steps
from labeling.pairs.views import verifying as verifying_pages

project_pages = [
    path("label/", desk.desk, name="desk"),
    path("label/answer/", desk.answer, name="answer"),
    path("label/update/", desk.update, name="desk-update"),
    path("label/opinion/", desk.opinion, name="opinion"),
    path("verify/", review.verification_queue, name="verification-queue"),
    path("verify/pair/", review.any_pair, name="pair"),
    path("verify/label/", verifying_pages.verify, name="verify"),
    path("verify/ticked/", verifying_pages.verify_ticked, name="verify-ticked"),
    path("verify/undo/", steps.undo_or_redo, name="undo-on-verify"),
    path("verify/contradictions/", review.contradictions, name="contradictions"),
    path("verify/pairs/", lists.pairs, name="pairs"),
    path("verify/pairs/assign/", lists.assign, name="assign"),
    path("verify/import/", lists.upload_labels, name="upload-labels"),
    path("verify/import/<int:import_id>/", lists.label_import, name="label-import"),
]
project_routes = [
    path("questions/next/", desk_api.NextQuestion.as_view()),
    path("questions/skip/", desk_api.Skips.as_view()),
    path("opinion/", desk_api.Opinion.as_view()),
    path("labels/", desk_api.Labels.as_view()),
    path("labels/bulk/", verifying.BulkLabels.as_view()),
    path("labels/history/", verifying.History.as_view()),
    path("labels/contradictions/", verifying.Contradictions.as_view()),
    path("label-imports/", imports.LabelImports.as_view()),
    path("label-imports/<int:import_id>/", imports.LabelImportDetail.as_view()),
    path("answers/unverified/", verifying.UnverifiedAnswers.as_view()),
    path("answers/undo/", desk_api.Undo.as_view()),
    path("answers/redo/", desk_api.Redo.as_view()),
    path("answers/return/", verifying.Returns.as_view()),
    path("pairs/", verifying.PairSearch.as_view()),
    path("assignments/", team.Assignments.as_view()),
    path("team/", team.TeamDetail.as_view()),
]
