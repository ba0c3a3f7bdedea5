from django.urls import path

from labeling.clusters import api
from labeling.clusters.views import cluster, explaining, queue, steps

# An adopted entity id may be any word, so nothing else lives under clusters/.
project_pages = [
    path("clusters/", queue.clusters, name="clusters"),
    path("clusters/<str:entity_id>/", cluster.cluster, name="cluster"),
    path("clusters/<str:entity_id>/approve/", cluster.approve, name="approve"),
    path("clusters/<str:entity_id>/withdraw/", cluster.withdraw, name="withdraw"),
    path("clusters/<str:entity_id>/edit/", cluster.edit, name="edit-cluster"),
    path("clustering/doubtful/", queue.first_doubtful, name="review-doubtful"),
    path("clustering/approve/", queue.approve_all, name="approve-all"),
    path("clustering/undo/", steps.undo_or_redo, name="undo-edit"),
    path("clustering/why/", explaining.why, name="why"),
    path("clustering/threshold/", explaining.threshold, name="threshold-preview"),
]
project_routes = [
    path("clusters/", api.ClusterList.as_view()),
    path("clusters/<str:entity_id>/", api.ClusterDetail.as_view()),
    path("clusters/<str:entity_id>/approval/", api.ClusterApproval.as_view()),
    path("clusters/<str:entity_id>/split/", api.Split.as_view()),
    path("clusters/<str:entity_id>/move/", api.Move.as_view()),
    path("clusters/<str:entity_id>/merge/", api.Merge.as_view()),
    path("approvals/", api.Approvals.as_view()),
    path("edits/", api.Edits.as_view()),
    path("edits/<int:edit_id>/undo/", api.Undo.as_view()),
    path("edits/<int:edit_id>/redo/", api.Redo.as_view()),
    path("why/", api.WhyDetail.as_view()),
    path("threshold-preview/", api.ThresholdPreviews.as_view()),
]
