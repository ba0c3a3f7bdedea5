from django.urls import path

from mastering.upkeep import api
from mastering.upkeep.views import erasure, inbox, lookups, refreshes, replacing

project_pages = [
    path("sources/<int:source_id>/replace/", replacing.replace, name="replace-source"),
    path("sources/<int:source_id>/empty/", replacing.empty, name="empty-source"),
    path("upkeep/", refreshes.refreshes, name="refreshes"),
    path(
        "upkeep/refreshes/<int:refresh_job_id>/confirm/", refreshes.confirm, name="confirm-refresh"
    ),
    path(
        "upkeep/refreshes/<int:refresh_job_id>/discard/", refreshes.discard, name="discard-refresh"
    ),
    path("upkeep/sources/<int:source_id>/", refreshes.feed, name="feed"),
    path("upkeep/sources/<int:source_id>/fetch/", refreshes.fetch, name="fetch"),
    path("upkeep/webhook/", refreshes.webhook, name="webhook"),
    path("upkeep/erasure/", erasure.erasure, name="erasure"),
    path("look-up/", lookups.look_up, name="look-up"),
    path("look-up/files/", lookups.match_file, name="match-file"),
    path("look-up/files/<int:match_job_id>.csv", lookups.matched_file, name="matched-file"),
    path("inbox/", inbox.inbox, name="inbox"),
    path("inbox/clear/", inbox.clear, name="clear-inbox"),
]
project_routes = [
    path("refreshes/", api.Refreshes.as_view()),
    path("refreshes/<int:refresh_job_id>/confirm/", api.Confirmation.as_view()),
    path("refreshes/<int:refresh_job_id>/discard/", api.Discarding.as_view()),
    path("sources/<int:source_id>/feed/", api.FeedDetail.as_view()),
    path("rechecks/", api.Rechecks.as_view()),
    path("rechecks/<int:recheck_id>/", api.RecheckDetail.as_view()),
    path("inbox/clear/", api.InboxClearing.as_view()),
    path("match/", api.MatchRecord.as_view()),
    path("match-files/", api.MatchFiles.as_view()),
    path("match-files/<int:match_job_id>.csv", api.MatchedFile.as_view()),
    path("lookup/", api.Lookup.as_view()),
    path("erasures/", api.Erasures.as_view()),
    path("webhook/", api.WebhookDetail.as_view()),
]
