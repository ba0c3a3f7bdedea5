from django.urls import path

from mastering.entities import api
from mastering.entities.views import golden, matching, publishing, runs

project_pages = [
    path("cluster-runs/", runs.train_and_cluster, name="train-and-cluster"),
    path("clustering/runs/", runs.runs, name="runs"),
    path("clustering/model/", runs.model, name="model"),
    path("clustering/comparisons/", matching.comparisons, name="comparisons"),
    path("clustering/rules/", matching.rules, name="rules"),
    path("clustering/rules/preview/", matching.rule_previews, name="rule-previews"),
    path("golden/", golden.survivorship, name="golden"),
    path("golden/warnings/", golden.warnings, name="golden-warnings"),
    path("golden/mailing-list/", golden.mailing_list, name="mailing-list"),
    path("golden/overrides/", golden.overrides, name="overrides"),
    path("golden/overrides/<str:entity_id>/", golden.override, name="override"),
    path("publish/", publishing.publications, name="publications"),
    path("publish/now/", publishing.publish, name="publish"),
    path("publish/adopt/", publishing.adopt_ids, name="adopt-ids"),
    path("publish/<int:number>/roll-back/", publishing.roll_back, name="roll-back"),
]
project_routes = [
    path("cluster-runs/", api.ClusterRuns.as_view()),
    path("cluster-runs/<int:number>/changes/<int:earlier>/", api.RunChanges.as_view()),
    path("model/", api.ModelDetail.as_view()),
    path("rules/", api.Rules.as_view()),
    path("rules/preview/", api.RulePreviews.as_view()),
    path("golden-preview/", api.GoldenPreviews.as_view()),
    path("overrides/", api.OverrideList.as_view()),
    path("entities/<str:entity_id>/", api.EntityDetail.as_view()),
    path("entities/<str:entity_id>/overrides/", api.Overrides.as_view()),
    path("publications/", api.Publications.as_view()),
    path("publication-preview/", api.PublicationPreview.as_view()),
    path("publications/<int:number>/rollback/", api.Rollback.as_view()),
]
