from django.urls import path

from labeling.clusters import api, views

project_pages = [
    path("clusters/", views.clusters, name="clusters"),
    path("clusters/<slug:entity_id>/", views.cluster, name="cluster"),
    path("clusters/<slug:entity_id>/approve/", views.approve, name="approve"),
    path("clusters/<slug:entity_id>/withdraw/", views.withdraw, name="withdraw"),
]
project_routes = [
    path("clusters/", api.Clusters.as_view()),
    path("clusters/<slug:entity_id>/", api.ClusterDetail.as_view()),
    path("clusters/<slug:entity_id>/approval/", api.ClusterApproval.as_view()),
]
