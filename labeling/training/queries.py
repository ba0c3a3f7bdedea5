from typing import NamedTuple

from labeling.pairs.queries import binding, latest_verdicts, verdicts_of
from labeling.training.models import Audit
from mastering.engine.core.decisions import Verdict
from mastering.engine.evaluation.audit import Findings, audit_findings
from mastering.projects.models import Project

_LISTED = 5


class AuditState(NamedTuple):
    audit: Audit
    pairs: int
    answered: int
    unsure: int
    verified: int
    findings: Findings | None


def audit_states(project: Project, count: int = _LISTED) -> list[AuditState]:
    """Newest first. A label counts where there is one, and otherwise the latest answer."""
    audits = Audit.objects.filter(project=project).select_related("run").order_by("-pk")[:count]
    if not audits:
        return []
    labels = verdicts_of(binding(project))
    verdicts = latest_verdicts(project) | labels
    is_match = {x: said is Verdict.MATCH for x, said in verdicts.items() if said != Verdict.UNSURE}
    states = []
    for audit in audits:
        pairs = {pair for stratum in audit.strata for pair in stratum.sample}
        answered = len(pairs & verdicts.keys())
        unsure, verified = answered - len(pairs & is_match.keys()), len(pairs & labels.keys())
        findings = audit_findings(audit.strata, is_match)
        states.append(AuditState(audit, len(pairs), answered, unsure, verified, findings))
    return states
