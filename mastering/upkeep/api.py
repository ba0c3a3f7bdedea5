from typing import Annotated, Any

from django.db import transaction
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from msgspec import Meta
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from labeling.clusters.subjects import shown_cluster
from labeling.pairs.api import FileBody
from mastering.engine.core.errors import InputError
from mastering.engine.core.records import RecordRef
from mastering.entities.queries.arrivals import match_record
from mastering.entities.queries.ledger import current_entity
from mastering.jobs.api import job_response
from mastering.jobs.models import Delivery, Webhook
from mastering.jobs.webhooks import set_webhook
from mastering.projects.downloads import DownloadRoute
from mastering.projects.models import Role
from mastering.projects.pages import or_404
from mastering.projects.routes import Body, ManagerRoute, ProjectRoute, VerifierRoute, spec_from
from mastering.sources.queries import sources_of
from mastering.upkeep.arrivals import matched_export, start_matching
from mastering.upkeep.erasing.scope import Scope, scope_of_entity
from mastering.upkeep.forms import LONGEST_PAUSE_MINUTES, LONGEST_VALUE
from mastering.upkeep.models import Feed, Mode, Recheck, Refresh
from mastering.upkeep.rechecks import mark_checked, open_rechecks
from mastering.upkeep.services.erasures import start_erasure
from mastering.upkeep.services.feeds import feed_of, fetch_now, set_feed
from mastering.upkeep.services.refreshes import (
    confirm_refresh,
    discard_refresh,
    source_named,
    start_refresh,
)
from mastering.upkeep.subjects import saved_feed, saved_webhook

_DELIVERIES_SHOWN = 20
_Name = Annotated[str, Meta(pattern=r"^[^\x00\ud800-\udfff]*$")]


class ColumnsBody(Body):
    columns = serializers.JSONField(default=dict)

    def validate_columns(self, given: object) -> dict[str, str | None]:
        return spec_from(given, dict[_Name, _Name | None])


class MatchFileBody(ColumnsBody, FileBody):
    pass


class RefreshBody(Body):
    source = serializers.CharField()  # type: ignore[assignment]  # also an attribute of fields
    file = serializers.FileField(allow_empty_file=True, default=None)
    mode = serializers.ChoiceField(Mode.choices, default=None)


class FeedBody(Body):
    mode = serializers.ChoiceField(Mode.choices, default=Mode.REPLACE)
    folder = serializers.CharField(default="", allow_blank=True)
    url = serializers.CharField(default="", allow_blank=True)
    query = serializers.CharField(default="", allow_blank=True)
    every_minutes = serializers.IntegerField(
        default=None, allow_null=True, min_value=1, max_value=LONGEST_PAUSE_MINUTES
    )
    publish_within = serializers.FloatField(
        default=None, allow_null=True, min_value=0, max_value=100
    )


class ErasureBody(Body):
    source = serializers.CharField(default="")  # type: ignore[assignment]
    id = serializers.CharField(default="")
    entity_id = serializers.CharField(default="")


class WebhookBody(Body):
    url = serializers.CharField(allow_blank=True, max_length=2_000)


class ValuesBody(Body):
    values = serializers.DictField(
        child=serializers.CharField(allow_blank=True, allow_null=True, max_length=LONGEST_VALUE)
    )


class MatchRecord(ProjectRoute):
    writes_need = Role.CURATOR

    def post(self, request: Request) -> Response:
        return Response(match_record(self.member.project, self.parsed(ValuesBody)["values"]))


class MatchFiles(VerifierRoute):
    def post(self, request: Request) -> Response:
        return job_response(start_matching(self.member, **self.parsed(MatchFileBody)))


class MatchedFile(DownloadRoute):
    reads_need = Role.VERIFIER

    def get(self, request: Request, match_job_id: int) -> HttpResponseBase:
        return matched_export(match_job_id).response(request, self.member)


class Lookup(ProjectRoute):
    def get(self, request: Request) -> Response:
        asked = (request.query_params.get(name, "") for name in ("source", "id", "entity_id"))
        with or_404():
            return Response({"entity_id": current_entity(self.member.project, *asked)})


class Refreshes(ManagerRoute):
    def get(self, request: Request) -> Response:
        listed = Refresh.objects.filter(source__project=self.member.project).order_by("-pk")
        return self.page_of(listed.select_related("source__project", "job"), _refresh)

    def post(self, request: Request) -> Response:
        body = self.parsed(RefreshBody)
        source, mode = source_named(self.member.project, body["source"]), body["mode"]
        if body["file"] is None:
            return job_response(fetch_now(self.member, source, mode and Mode(mode)))
        mode = Mode(mode or Mode.REPLACE)
        return job_response(start_refresh(self.member, source, mode, body["file"]))


class Confirmation(ManagerRoute):
    def post(self, request: Request, refresh_job_id: int) -> Response:
        columns = self.parsed(ColumnsBody)["columns"]
        return job_response(confirm_refresh(self.member, refresh_job_id, columns))


class Discarding(ManagerRoute):
    def post(self, request: Request, refresh_job_id: int) -> Response:
        discard_refresh(self.member, refresh_job_id)
        return Response(status=204)


class FeedDetail(ManagerRoute):
    subject = saved_feed

    def get(self, request: Request, source_id: int) -> Response:
        source = get_object_or_404(sources_of(self.member.project), pk=source_id)
        return Response(_feed(feed_of(source)))

    def put(self, request: Request, source_id: int) -> Response:
        source = get_object_or_404(sources_of(self.member.project), pk=source_id)
        return Response(_feed(set_feed(self.member, source, **self.parsed(FeedBody))))


class Rechecks(VerifierRoute):
    def get(self, request: Request) -> Response:
        return self.page_of(open_rechecks(self.member.project), _recheck)


class RecheckDetail(VerifierRoute):
    def delete(self, request: Request, recheck_id: int) -> Response:
        mark_checked(self.member, recheck_id)
        return Response(status=204)


class Erasures(ManagerRoute):
    def post(self, request: Request) -> Response:
        """With `entity_id`, the version is that of `clusters/{entity_id}/`."""
        source, key, entity_id = self.parsed(ErasureBody).values()
        if bool(source or key) == bool(entity_id):
            raise InputError("Give source and id, or else entity_id.")
        project = self.member.project
        if not entity_id:
            return job_response(start_erasure(self.member, Scope([RecordRef(source, key)])))
        with transaction.atomic():
            project.lock()
            if self.seen:
                shown_cluster.read(project, entity_id).require(self.seen)
            return job_response(start_erasure(self.member, scope_of_entity(project, entity_id)))


class WebhookDetail(ManagerRoute):
    subject = saved_webhook

    def get(self, request: Request) -> Response:
        webhook = Webhook.objects.filter(project=self.member.project).first()
        sent = Delivery.objects.filter(webhook=webhook).order_by("-pk")[:_DELIVERIES_SHOWN]
        deliveries = sent.values("id", "payload", "attempts", "outcome", "due_at")
        return Response({"url": webhook.url if webhook else "", "deliveries": [*deliveries]})

    def put(self, request: Request) -> Response:
        url = self.parsed(WebhookBody)["url"]
        return Response({"url": url, "secret": set_webhook(self.member, url)})


def _refresh(refresh: Refresh) -> dict[str, Any]:
    assert refresh.job
    return {
        "source": refresh.source.name,
        "mode": refresh.mode,
        "halted": refresh.is_halted,
        "job": job_response(refresh.job).data,
    }


def _feed(feed: Feed) -> dict[str, Any]:
    shown = ("mode", "folder", "query", "every_minutes", "publish_within", "due_at")
    return {name: getattr(feed, name) for name in shown}


def _recheck(recheck: Recheck) -> dict[str, Any]:
    return {
        "id": recheck.pk,
        "record": recheck.ref._asdict(),
        "removed": not recheck.changes,
        "changes": [dict(zip(("column", "old", "new"), x, strict=True)) for x in recheck.changes],
    }
