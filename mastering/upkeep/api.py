from datetime import datetime
from typing import NotRequired, TypedDict

from django.db import transaction
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404

from labeling.clusters.subjects import shown_cluster
from mastering.engine.core.records import RecordRef
from mastering.entities.queries.ledger import current_entity
from mastering.jobs.api import JobOut, StartedJob, job_out
from mastering.jobs.models import Delivery, Kind, Webhook
from mastering.jobs.results import RecordChanges
from mastering.jobs.webhooks import address_of, set_webhook
from mastering.linking.queries.matches import match_values
from mastering.projects.downloads import DownloadRoute
from mastering.projects.models import Role
from mastering.projects.pages import or_404
from mastering.projects.routes import ManagerRoute, ProjectRoute, VerifierRoute
from mastering.projects.shapes import Output, Page
from mastering.projects.shapes.common import Record
from mastering.sources.queries import sources_of
from mastering.upkeep import inputs
from mastering.upkeep.arrivals import matched_export, start_matching
from mastering.upkeep.erasing.scope import Scope, scope_of_entity
from mastering.upkeep.inbox import clear_inbox
from mastering.upkeep.models import Mode, Recheck, Refresh
from mastering.upkeep.rechecks import mark_checked, open_rechecks
from mastering.upkeep.services.erasures import start_erasure
from mastering.upkeep.services.feeds import feed_of, refresh_as_asked, set_feed
from mastering.upkeep.services.refreshes import confirm_refresh, discard_refresh
from mastering.upkeep.subjects import saved_feed, saved_webhook

_DELIVERIES_SHOWN = 20


class MatchReasonOut(Output):
    about: str
    phrase: str
    log_odds: float | None


class MatchOut(Output):
    entity_id: str
    score: float
    record: Record
    reasons: list[MatchReasonOut]
    golden: dict[str, str | None]


class NearMissOut(Output):
    """Describes an entity that is no match, but is close or has the `same` contact or id."""

    entity_id: str
    score: float | None
    record: Record
    same: list[str]
    golden: dict[str, str | None]


class MatchesOut(Output):
    matches: list[MatchOut]
    near_misses: list[NearMissOut]
    unused_columns: list[str]


class LookupOut(Output):
    entity_id: str


class RefreshOut(Output):
    source: str
    mode: Mode
    halted: bool
    job: JobOut


class FeedOut(Output):
    mode: Mode
    folder: str
    query: str
    every_minutes: int | None
    publish_within: float | None
    due_at: datetime | None


class ChangedValueOut(Output):
    column: str
    old: str | None
    new: str | None


class RecheckOut(Output):
    id: int
    record: Record
    removed: bool
    changes: list[ChangedValueOut]


class Announcement(TypedDict):
    type: str
    project: int
    publication: NotRequired[int]
    changes: NotRequired[RecordChanges]
    job: NotRequired[int]
    kind: NotRequired[Kind]


class DeliveryOut(Output):
    id: int
    payload: Announcement
    attempts: int
    outcome: str
    due_at: datetime | None


class WebhookOut(Output):
    url: str
    deliveries: list[DeliveryOut]


class WebhookSecretOut(Output):
    url: str
    secret: str


class MatchRecord(ProjectRoute):
    writes_need = Role.CURATOR

    def post(self, body: inputs.ValuesToMatch) -> MatchesOut:
        return MatchesOut(**match_values(self.project, body.values))


class MatchFiles(VerifierRoute):
    def post(self, body: inputs.FileToMatch) -> StartedJob:
        return job_out(start_matching(self.member, body.file, body.columns))


class MatchedFile(DownloadRoute):
    reads_need = Role.VERIFIER

    def get(self, match_job_id: int) -> HttpResponseBase:
        return matched_export(match_job_id).response(self.request, self.member)


class Lookup(ProjectRoute):
    def get(self, query: inputs.RecordOrEntity) -> LookupOut:
        with or_404():
            found = current_entity(self.project, query.source, query.id, query.entity_id)
        return LookupOut(entity_id=found)


class Refreshes(ManagerRoute):
    def get(self) -> Page[RefreshOut]:
        listed = Refresh.objects.filter(source__project=self.project).order_by("-pk")
        return self.paged(listed.select_related("source__project", "job"), _refresh)

    def post(self, body: inputs.NewRefresh) -> StartedJob:
        return job_out(refresh_as_asked(self.member, body))


class Confirmation(ManagerRoute):
    def post(self, refresh_job_id: int, body: inputs.Columns) -> StartedJob:
        return job_out(confirm_refresh(self.member, refresh_job_id, body.columns))


class Discarding(ManagerRoute):
    def post(self, refresh_job_id: int) -> None:
        discard_refresh(self.member, refresh_job_id)


class FeedDetail(ManagerRoute):
    subject = saved_feed

    def get(self, source_id: int) -> FeedOut:
        return FeedOut.of(feed_of(get_object_or_404(sources_of(self.project), pk=source_id)))

    def put(self, source_id: int, body: inputs.FeedSettings) -> FeedOut:
        source = get_object_or_404(sources_of(self.project), pk=source_id)
        return FeedOut.of(set_feed(self.member, source, **vars(body)))


class Rechecks(VerifierRoute):
    def get(self) -> Page[RecheckOut]:
        return self.paged(open_rechecks(self.project), _recheck)


class RecheckDetail(VerifierRoute):
    def delete(self, recheck_id: int) -> None:
        mark_checked(self.member, recheck_id)


class InboxClearing(VerifierRoute):
    def post(self, body: inputs.Clearing) -> None:
        """Clears the inbox (`rechecks/` and `clusters/?show=changed`), which decides nothing."""
        clear_inbox(self.member, *body.chosen)


class Erasures(ManagerRoute):
    takes_version = True

    def post(self, body: inputs.NewErasure) -> StartedJob:
        """Erases a record or an entity.

        With `entity_id`, the version is that of `clusters/{entity_id}/`.
        """
        if not body.entity_id:
            return job_out(start_erasure(self.member, Scope([RecordRef(body.source, body.id)])))
        with transaction.atomic():
            self.project.lock()
            if self.seen:
                shown_cluster.read(self.project, body.entity_id).require(self.seen)
            scope = scope_of_entity(self.project, body.entity_id)
            return job_out(start_erasure(self.member, scope))


class WebhookDetail(ManagerRoute):
    subject = saved_webhook

    def get(self) -> WebhookOut:
        webhook = Webhook.objects.filter(project=self.project).first()
        sent = Delivery.objects.filter(webhook=webhook).order_by("-pk")[:_DELIVERIES_SHOWN]
        return WebhookOut(url=address_of(webhook), deliveries=[*map(DeliveryOut.of, sent)])

    def put(self, body: inputs.WebhookTarget) -> WebhookSecretOut:
        return WebhookSecretOut(url=body.url, secret=set_webhook(self.member, body.url))


def _refresh(refresh: Refresh) -> RefreshOut:
    assert refresh.job
    return RefreshOut.of(
        refresh, source=refresh.source.name, halted=refresh.is_halted, job=job_out(refresh.job)
    )


def _recheck(recheck: Recheck) -> RecheckOut:
    changes = [ChangedValueOut(column=x, old=old, new=new) for x, old, new in recheck.changes]
    return RecheckOut(
        id=recheck.pk, record=Record.of(recheck.ref), removed=not changes, changes=changes
    )
