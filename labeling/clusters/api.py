from dataclasses import asdict
from typing import Any

import msgspec
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from labeling.clusters import queries
from labeling.clusters.forms import ClusterFilter, named_rules, named_threshold
from labeling.clusters.models import Edit, Mode
from labeling.clusters.queries.queue import Queue, Show
from labeling.clusters.queries.surroundings import Surroundings
from labeling.clusters.queries.threshold import preview_threshold
from labeling.clusters.queries.why import Why
from labeling.clusters.services import approvals, edits
from labeling.clusters.services.undo import redo_edit, undo_edit
from labeling.clusters.subjects import listed_clusters, shown_cluster
from labeling.pairs.api import RecordBody, pair_json
from labeling.pairs.forms import named_pair
from mastering.engine.core.records import RecordRef
from mastering.entities.queries import run_or_404
from mastering.entities.queries.clusters import Cluster, Clusters
from mastering.entities.queries.groups import group_id_of
from mastering.projects.routes import Body, VerifierRoute
from mastering.sources.queries.records import record_values


class ApprovalBody(Body):
    mode = serializers.ChoiceField(Mode.choices, default=Mode.LOCK)
    fingerprint = serializers.CharField(default=None)


class _EditBody(Body):
    fingerprint = serializers.CharField(default=None)
    replace = serializers.BooleanField(default=False)
    conflicts = serializers.CharField(
        default=None, help_text="From a refusal. `replace` then replaces only what that listed."
    )


class SplitBody(_EditBody):
    records = serializers.ListField(child=RecordBody())


class MergeBody(_EditBody):
    target = serializers.CharField()
    target_fingerprint = serializers.CharField(default=None)


class MoveBody(SplitBody, MergeBody):
    pass


class _ClusterRoute(VerifierRoute):
    @property
    def clusters(self) -> Clusters:
        return Clusters(run_or_404(self.member.project))

    def handle_exception(self, exc: Exception) -> Response:
        response = super().handle_exception(exc)
        if isinstance(exc, edits.ConflictError):
            response.status_code = 409
            response.data["conflicts"] = exc.conflicts.version
            response.data["labels"] = [
                {**pair_json(each.pair), "verdict": each.verdict, "username": each.user.username}
                for each in exc.conflicts.labels
            ]
            response.data["approvals"] = [
                {"fingerprint": each.fingerprint, "username": each.user.username}
                for each in exc.conflicts.approvals
            ]
        return response


class ClusterList(_ClusterRoute):
    subject = listed_clusters

    def get(self, request: Request) -> Response:
        form = ClusterFilter(request.query_params)
        queue = Queue(self.clusters, form.required_filter())
        return self.page_of(
            queue.listed(form.showing(Show.ALL)),
            lambda cluster: _cluster(cluster, approved=cluster.fingerprint in queue.approved),
        )


class ClusterDetail(_ClusterRoute):
    subject = shown_cluster

    def get(self, request: Request, entity_id: str) -> Response:
        project, clusters = self.member.project, self.clusters
        cluster, records = clusters.get_or_404(entity_id), clusters.records_of(entity_id)
        approval = queries.approval_of(project, cluster)
        return Response(
            {
                **_cluster(cluster, approved=approval is not None),
                "group_id": group_id_of(clusters, entity_id),
                "mode": approval and approval.mode,
                "records": [*map(asdict, record_values(project, [*records.values()]))],
                "neighbours": [
                    {"entity_id": each.cluster.entity_id, "score": each.score}
                    for each in Surroundings(clusters, records).neighbours()
                ],
            }
        )


class ClusterApproval(_ClusterRoute):
    subject = shown_cluster

    def post(self, request: Request, entity_id: str) -> Response:
        body = self.parsed(ApprovalBody)
        mode, seen = Mode(body["mode"]), body["fingerprint"]
        cluster = approvals.approve_cluster(self.member, entity_id, mode, seen)
        return Response(_cluster(cluster, approved=True), 201)

    def delete(self, request: Request, entity_id: str) -> Response:
        approvals.withdraw_approval(self.member, entity_id)
        return Response(status=204)


class Approvals(_ClusterRoute):
    subject = listed_clusters

    def post(self, request: Request) -> Response:
        """Takes the filter of the list of clusters, in the query."""
        only = ClusterFilter(request.query_params).required_filter()
        mode = Mode(self.parsed(ApprovalBody)["mode"])
        approved, passed = approvals.approve_listed(self.member, only, mode)
        return Response({"approved": approved, "passed_over": passed}, 201)


class Split(_ClusterRoute):
    subject = shown_cluster

    def post(self, request: Request, entity_id: str) -> Response:
        body = self.parsed(SplitBody)
        records = [RecordRef(**each) for each in body["records"]]
        made = edits.split_cluster(
            self.member, entity_id, records, body["fingerprint"], _replacing(body)
        )
        return Response(_edit(made), 201)


class Merge(_ClusterRoute):
    subject = shown_cluster
    takes: type[MergeBody] = MergeBody

    def post(self, request: Request, entity_id: str) -> Response:
        body = self.parsed(self.takes)
        made = edits.move_records(
            self.member,
            entity_id,
            [RecordRef(**each) for each in body["records"]] if "records" in body else None,
            body["target"],
            body["fingerprint"],
            body["target_fingerprint"],
            _replacing(body),
        )
        return Response(_edit(made), 201)


class Move(Merge):
    takes = MoveBody


class Edits(_ClusterRoute):
    def get(self, request: Request) -> Response:
        return self.page_of(queries.edits(self.member.project), _edit)


class Undo(_ClusterRoute):
    def post(self, request: Request, edit_id: int) -> Response:
        undone, is_restored = undo_edit(self.member, edit_id)
        return Response({**_edit(undone), "waits_for_a_run": not is_restored})


class Redo(_ClusterRoute):
    def post(self, request: Request, edit_id: int) -> Response:
        return Response(_edit(redo_edit(self.member, edit_id)))


class WhyDetail(_ClusterRoute):
    def get(self, request: Request) -> Response:
        why = Why(self.clusters, named_pair(request.query_params))
        return Response(
            {
                "entity_ids": why.entities,
                "together": why.are_together,
                "chain": [{**pair_json(link.pair), "reason": link.reason} for link in why.chain],
                "obstacles": [
                    {"reason": each.text, "pair": each.pair and pair_json(each.pair)}
                    for each in why.obstacles
                ],
                "clauses": [{"clause": x, "failed_terms": terms} for x, terms in why.failed_terms],
                "explanation": msgspec.to_builtins(why.explanation),
            }
        )


class ThresholdPreview(_ClusterRoute):
    def get(self, request: Request) -> Response:
        threshold, rules = named_threshold(request.query_params), named_rules(request.query_params)
        return Response(preview_threshold(self.clusters.run, threshold, rules)._asdict())


def _replacing(body: dict[str, Any]) -> edits.Replacing:
    return body["conflicts"] or True if body["replace"] else False


def _cluster(cluster: Cluster, *, approved: bool) -> dict[str, Any]:
    shown = ("entity_id", "size", "score", "risk", "warnings", "fingerprint")
    return {**{name: getattr(cluster, name) for name in shown}, "approved": approved}


def _edit(edit: Edit) -> dict[str, Any]:
    return {
        "id": edit.pk,
        "username": edit.user.username,
        "summary": edit.summary,
        "created_at": edit.created_at,
        "undone": edit.undone_by is not None,
        "clusters": {x: [ref._asdict() for ref in refs] for x, refs in edit.groupings[1].items()},
    }
