from dataclasses import asdict
from typing import Any

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from labeling.clusters import queries, services
from labeling.clusters.forms import ClusterFilter
from mastering.entities.queries import Cluster, cluster_or_404, records_of, run_or_404
from mastering.projects.models import Role
from mastering.projects.routes import Body, ProjectRoute
from mastering.sources.queries.records import record_values


class ApprovalBody(Body):
    fingerprint = serializers.CharField(default=None)


class _VerifierRoute(ProjectRoute):
    reads_need = writes_need = Role.VERIFIER


class Clusters(_VerifierRoute):
    def get(self, request: Request) -> Response:
        project = self.member.project
        show, text = ClusterFilter(request.query_params).chosen(queries.Show.ALL)
        approved = set(queries.approved_fingerprints(project))
        return self.page_of(
            queries.cluster_list(run_or_404(project), show, text),
            lambda cluster: _cluster(cluster, approved=cluster.fingerprint in approved),
        )


class ClusterDetail(_VerifierRoute):
    def get(self, request: Request, entity_id: str) -> Response:
        project = self.member.project
        run = run_or_404(project)
        cluster = cluster_or_404(run, entity_id)
        summary = _cluster(cluster, approved=queries.approval_of(project, cluster) is not None)
        records = record_values(project, records_of(run, cluster))
        return Response({**summary, "records": [asdict(record) for record in records]})


class ClusterApproval(_VerifierRoute):
    def post(self, request: Request, entity_id: str) -> Response:
        seen = self.parsed(ApprovalBody)["fingerprint"]
        cluster = services.approve_cluster(self.member, entity_id, seen)
        return Response(_cluster(cluster, approved=True), 201)

    def delete(self, request: Request, entity_id: str) -> Response:
        services.withdraw_approval(self.member, entity_id)
        return Response(status=204)


def _cluster(cluster: Cluster, *, approved: bool) -> dict[str, Any]:
    return {**cluster._asdict(), "approved": approved}
