from dataclasses import asdict
from typing import Any

import msgspec
from django.http import Http404
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from mastering.engine.settings import Outputs
from mastering.engine.survivorship.rules import Survivorship
from mastering.entities.models import ClusterRun, Publication
from mastering.entities.queries import current_outputs, ledger, run_or_404
from mastering.entities.queries.changes import Comparison, Unpublished, runs_on_disk
from mastering.entities.queries.clusters import Clusters
from mastering.entities.queries.golden import golden_lines, preview_golden
from mastering.entities.queries.groups import group_id_of
from mastering.entities.queries.overrides import placed_overrides
from mastering.entities.queries.restored import restored_entity
from mastering.entities.queries.rules import preview_rules
from mastering.entities.services.overrides import set_override
from mastering.entities.services.publications import roll_back, start_publication
from mastering.entities.services.runs import start_cluster_run
from mastering.entities.services.settings import change_outputs
from mastering.entities.subjects import publishable, saved_rules, shown_overrides
from mastering.jobs.api import job_response
from mastering.projects.pages import or_404
from mastering.projects.routes import Body, ManagerRoute, ProjectRoute, VerifierRoute, spec_from


class OverrideBody(Body):
    attribute = serializers.CharField()
    value = serializers.CharField(allow_null=True, allow_blank=True, trim_whitespace=False)
    fingerprint = serializers.CharField(default=None)
    replacing = serializers.IntegerField(default=None)


class RulePreviewBody(Body):
    rules = serializers.ListField(child=serializers.CharField(), max_length=20)


class ClusterRuns(VerifierRoute):
    def get(self, request: Request) -> Response:
        runs = ClusterRun.objects.filter(project=self.member.project).order_by("-pk")
        return self.page_of(runs, _run)

    def post(self, request: Request) -> Response:
        return job_response(start_cluster_run(self.member))


class RunChanges(VerifierRoute):
    def get(self, request: Request, number: int, earlier: int) -> Response:
        runs = {run.number: run for run in runs_on_disk(self.member.project)}
        if not {number, earlier} <= runs.keys():
            raise Http404(f"Only the last {ClusterRun.kept_folders} runs can be compared.")
        comparison = Comparison(runs[earlier], runs[number])
        response = self.page_of(comparison, lambda each: each._asdict())
        response.data["counts"] = comparison.counts
        return response


class ModelDetail(VerifierRoute):
    def get(self, request: Request) -> Response:
        run = run_or_404(self.member.project)
        model = run.model_spec if run.is_upgraded else None
        return Response({"model": model, "report": run.report_spec})


class Rules(ProjectRoute):
    subject = saved_rules

    def get(self, request: Request) -> Response:
        return Response(msgspec.to_builtins(current_outputs(self.member.project)))

    def put(self, request: Request) -> Response:
        given = spec_from(request.data, Outputs)
        saved = change_outputs(self.member, **msgspec.structs.asdict(given))
        return Response(msgspec.to_builtins(saved))


class RulePreviews(ProjectRoute):
    def post(self, request: Request) -> Response:
        """What these equality rules would group, without saving them."""
        previews = preview_rules(self.member.project, tuple(self.parsed(RulePreviewBody)["rules"]))
        return Response({"rules": [*map(asdict, previews)]})


class GoldenPreviews(ProjectRoute):
    def post(self, request: Request) -> Response:
        """A few golden records under these survivorship rules, without saving them."""
        rules = spec_from(request.data, Survivorship)
        previews = preview_golden(run_or_404(self.member.project), rules, self.searched)
        return Response({x: {y.attribute: y.value for y in lines} for x, lines in previews.items()})


class EntityDetail(ProjectRoute):
    subject = shown_overrides

    def get(self, request: Request, entity_id: str) -> Response:
        """An old id answers with the entity that holds most of its records."""
        clusters = Clusters(run_or_404(self.member.project))
        if restored := restored_entity(clusters, entity_id):
            history = ledger.history(self.member.project, entity_id)
            return Response(restored | {"history": [each._asdict() for each in history]})
        with or_404():
            cluster = clusters.get_or_404(ledger.current_id(clusters, entity_id))
        lines = golden_lines(clusters, [cluster.entity_id])[cluster.entity_id]
        return Response(
            {
                "entity_id": cluster.entity_id,
                "group_id": group_id_of(clusters, cluster.entity_id),
                "records": [ref._asdict() for ref in lines[0].written],
                "golden": {line.attribute: line.value for line in lines},
                "lineage": {
                    line.attribute: {
                        "record": line.donor and line.donor._asdict(),
                        "rule": line.reason,
                    }
                    for line in lines
                    if line.value or line.is_overridden
                },
                "history": [x._asdict() for x in ledger.history(self.member.project, entity_id)],
            }
        )


class Overrides(VerifierRoute):
    subject = shown_overrides

    def post(self, request: Request, entity_id: str) -> Response:
        body = self.parsed(OverrideBody)
        set_override(
            self.member,
            entity_id,
            body["attribute"],
            body["value"],
            body["fingerprint"],
            body["replacing"],
        )
        return Response(body, 201)


class OverrideList(VerifierRoute):
    def get(self, request: Request) -> Response:
        return self.page_of(
            placed_overrides(Clusters(run_or_404(self.member.project))),
            lambda each: {
                "id": each.override.pk,
                "entity_id": each.cluster.entity_id,
                "attribute": each.override.attribute,
                "value": each.override.value,
                "username": each.override.user.username,
                "flagged": each.is_flagged,
                "outranked": each.is_outranked,
            },
        )


class Publications(ProjectRoute):
    subject = publishable

    def get(self, request: Request) -> Response:
        listed = Publication.objects.filter(project=self.member.project).order_by("-pk")
        return self.page_of(listed.select_related("run"), _publication)

    def post(self, request: Request) -> Response:
        return job_response(start_publication(self.member, self.seen))


class PublicationPreview(ManagerRoute):
    subject = publishable

    def get(self, request: Request) -> Response:
        """What publishing the current clusters would change."""
        preview = Unpublished.of(run_or_404(self.member.project))
        return Response({"changes": preview.counts, "warning": preview.warning or None})


class Rollback(ProjectRoute):
    def post(self, request: Request, number: int) -> Response:
        current = roll_back(self.member, number)
        return Response({"current": current and _publication(current)})


def _run(run: ClusterRun) -> dict[str, Any]:
    return {
        "number": run.number,
        "created_at": run.created_at,
        "records": run.record_count,
        "clusters": run.cluster_count,
        "labels": run.label_count,
        "threshold": run.threshold,
        "overruled": run.overruled,
    }


def _publication(publication: Publication) -> dict[str, Any]:
    return {
        "number": publication.number,
        "created_at": publication.created_at,
        "run": publication.run.number,
        "records": publication.record_count,
        "entities": publication.entity_count,
        "changes": publication.changes,
        "rolled_back": publication.is_rolled_back,
    }
