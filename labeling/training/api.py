from typing import Any

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from labeling.training import services
from labeling.training.queries import AuditState, audit_states
from labeling.training.subjects import newest_audit
from mastering.projects.routes import Body, ManagerRoute


class AuditBody(Body):
    size = serializers.IntegerField(
        min_value=services.SMALLEST_SAMPLE,
        max_value=services.LARGEST_SAMPLE,
        default=services.USUAL_SAMPLE,
    )


class Audits(ManagerRoute):
    subject = newest_audit

    def get(self, request: Request) -> Response:
        return self.page_of(audit_states(self.member.project), audit_json)

    def post(self, request: Request) -> Response:
        """It takes the place of one that is under way."""
        started = services.start_audit(self.member, self.parsed(AuditBody)["size"])
        return Response(audit_json(started), 201)


class AuditCancel(ManagerRoute):
    subject = newest_audit

    def post(self, request: Request, audit_id: int) -> Response:
        return Response(audit_json(services.cancel_audit(self.member, audit_id)))


def audit_json(state: AuditState) -> dict[str, Any]:
    findings = state.findings
    return {
        "id": state.audit.pk,
        "state": state.status,
        "run": state.audit.run.number,
        "pairs": state.pairs,
        "answered": state.answered,
        "waiting": state.waiting,
        "unsure": state.unsure,
        "verified": state.verified,
        "precision": findings and findings.precision._asdict(),
        "recall": findings and findings.recall._asdict(),
    }
