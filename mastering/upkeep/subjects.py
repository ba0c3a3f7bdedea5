from django.forms import model_to_dict

from mastering.jobs.models import State as JobState
from mastering.jobs.models import Webhook
from mastering.projects.models import Project
from mastering.projects.versions import State, Subject, last_to
from mastering.upkeep.models import Feed, Refresh

_FEED_PARTS = {
    "mode": "the mode",
    "folder": "the folder",
    "sealed_url": "the database",
    "query": "the query",
    "every_minutes": "the schedule",
    "publish_within": "when it publishes",
}


@Subject
def saved_feed(project: Project, source_id: int) -> State:
    feed = Feed.objects.filter(source__project=project, source=source_id).first()
    saved = model_to_dict(feed or Feed())
    return State(
        {words: saved[x] for x, words in _FEED_PARTS.items()}, feed.set_by if feed else None
    )


@Subject
def saved_webhook(project: Project) -> State:
    saved = Webhook.objects.filter(project=project).first() or Webhook()
    by = last_to(project, "webhook set", "webhook removed")
    return State({"the address": saved.sealed_url, "the secret": saved.sealed_secret}, by)


@Subject
def shown_inbox(project: Project) -> State:
    """Gives the inbox's state, so that clearing all of it spares what a later refresh added."""
    done = Refresh.objects.filter(source__project=project, job__state=JobState.SUCCEEDED)
    return State({"the latest refresh": done.count()})
