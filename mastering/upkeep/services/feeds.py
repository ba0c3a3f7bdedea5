"""Starts refreshes that fetch their own data, when asked or on a schedule."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from mastering.engine.core.errors import InputError
from mastering.jobs.models import ACTIVE, Job
from mastering.jobs.secrets import seal
from mastering.projects.models import Member, Role
from mastering.projects.queries import active_managers
from mastering.projects.services.audit import audit
from mastering.sources.connectors import connector_for
from mastering.sources.models import Source
from mastering.upkeep.folders import watched_files
from mastering.upkeep.inputs import NewRefresh
from mastering.upkeep.models import Feed, Mode, Refresh
from mastering.upkeep.services.refreshes import source_named, start_refresh


def feed_of(source: Source) -> Feed:
    return Feed.objects.filter(source=source).first() or Feed(source=source)


@transaction.atomic
def set_feed(
    manager: Member,
    source: Source,
    mode: str,
    folder: str,
    url: str,
    query: str,
    every_minutes: int | None,
    publish_within: float | None,
) -> Feed:
    """Saves how a source is kept current. With no `url`, the one that was saved stays."""
    manager.require(Role.MANAGER)
    manager.project.lock()
    feed = feed_of(source)
    if folder and query:
        raise InputError("Give a folder or a query, not both.")
    if every_minutes and not (folder or query):
        raise InputError("A schedule needs a folder or a query.")
    if folder:
        watched_files(folder)
    if query and (url or not feed.sealed_url):
        connector_for(url)
        feed.sealed_url = seal(url)
    feed.sealed_url = feed.sealed_url if query else ""
    feed.last_file = feed.last_file if folder == feed.folder else []
    feed.mode, feed.folder, feed.query, feed.set_by = mode, folder, query, manager.user
    feed.every_minutes, feed.publish_within = every_minutes, publish_within
    feed.due_at = timezone.now() if every_minutes else None
    feed.save()
    audit(manager, "feed set", source=source.pk, every_minutes=every_minutes)
    return feed


def refresh_as_asked(manager: Member, asked: NewRefresh) -> Job:
    source = source_named(manager.project, asked.source)
    if asked.file is None:
        return fetch_now(manager, source, asked.mode)
    return start_refresh(manager, source, asked.mode or Mode.REPLACE, asked.file)


@transaction.atomic
def fetch_now(manager: Member, source: Source, mode: Mode | None = None) -> Job:
    """Fetches at once. From a folder with nothing new, it takes the newest file again."""
    manager.require(Role.MANAGER)
    manager.project.lock()
    feed = feed_of(source)
    if not (feed.folder or feed.query):
        raise InputError("Give a file: the source has no watched folder and no query.")
    if job := _fetch(manager, feed, mode or Mode(feed.mode), even_if_old=True):
        return job
    raise InputError("The watched folder has no such file, or it is still being written.")


def start_due_feeds() -> None:
    feeds = Feed.objects.filter(due_at__lte=timezone.now(), source__project__is_archived=False)
    for due in feeds.select_related("source__project"):
        with transaction.atomic():
            due.source.project.lock()
            feed = Feed.objects.filter(pk=due.pk, due_at=due.due_at).first()
            is_busy = Refresh.objects.filter(source=due.source, job__state__in=ACTIVE).exists()
            if feed and not is_busy and not Refresh.holding_up(due.source):
                _start_due(feed)


def _start_due(feed: Feed) -> None:
    """Starts a refresh as the manager who set the feed, or as another if they have left."""
    managers = active_managers(feed.source.project).order_by("pk")
    manager = managers.filter(user=feed.set_by).first() or managers[0]
    feed.due_at = timezone.now() + timedelta(minutes=feed.every_minutes or 0)
    feed.save()
    try:
        _fetch(manager, feed, Mode(feed.mode), even_if_old=False)
    except InputError as fault:
        # As a job that fails, so that the page and the webhook tell of it.
        start_refresh(manager, feed.source, Mode(feed.mode), None, fault=str(fault))


def _fetch(manager: Member, feed: Feed, mode: Mode, *, even_if_old: bool) -> Job | None:
    """Upserts are all taken, in order. Of whole files only the newest matters."""
    if not feed.folder:
        return start_refresh(manager, feed.source, mode, None)
    listed, job = watched_files(feed.folder), None
    fresh = [(at, path) for at, path in listed if [at, path.name] > feed.last_file]
    fresh = fresh or (listed[-1:] if even_if_old else [])
    for at, path in fresh if mode is Mode.UPSERT else fresh[-1:]:
        job = start_refresh(manager, feed.source, mode, None, path=str(path))
        feed.last_file = [at, path.name]
        feed.save()
    return job
