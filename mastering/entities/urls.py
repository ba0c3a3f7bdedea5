from django.urls import path

from mastering.entities import api, views

project_pages = [path("cluster-runs/", views.train_and_cluster, name="train-and-cluster")]
project_routes = [path("cluster-runs/", api.ClusterRuns.as_view())]
