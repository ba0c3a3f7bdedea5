from labeling.training import services
from labeling.training.inputs import NewAudit
from labeling.training.queries import AuditState, Status, audit_states
from labeling.training.subjects import newest_audit
from mastering.projects.routes import ManagerRoute
from mastering.projects.shapes import Created, Output, Page


class FigureOut(Output):
    value: float
    low: float
    high: float


class AuditOut(Output):
    id: int
    state: Status
    run: int
    pairs: int
    answered: int
    waiting: int
    unsure: int
    verified: int
    precision: FigureOut | None
    recall: FigureOut | None


class Audits(ManagerRoute):
    subject = newest_audit

    def get(self) -> Page[AuditOut]:
        return self.paged(audit_states(self.project), audit_out)

    def post(self, body: NewAudit) -> Created[AuditOut]:
        """Starts an audit, which takes the place of one that is under way."""
        return audit_out(services.start_audit(self.member, body.size))


class AuditCancel(ManagerRoute):
    subject = newest_audit

    def post(self, audit_id: int) -> AuditOut:
        return audit_out(services.cancel_audit(self.member, audit_id))


def audit_out(state: AuditState) -> AuditOut:
    findings = state.findings
    return AuditOut.of(
        state,
        id=state.audit.pk,
        state=state.status,
        run=state.audit.run.number,
        precision=findings and FigureOut.of(findings.precision),
        recall=findings and findings.recall and FigureOut.of(findings.recall),
    )
