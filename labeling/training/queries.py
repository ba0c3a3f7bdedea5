from collections.abc import Collection, Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from labeling.pairs.models import Answer, Label, Skip
from labeling.pairs.queries import about, binding, latest_verdicts, verdicts_of
from labeling.training.models import Audit
from mastering.engine.core.decisions import RefPair, Verdict
from mastering.engine.evaluation.audit import Findings, audit_findings
from mastering.projects.models import Project
from mastering.sources.queries.records import known_records


class Status(StrEnum):
    UNDER_WAY = "under way"
    FINISHED = "finished"
    CANCELLED = "cancelled"


@dataclass
class AuditState:
    audit: Audit
    is_newest: bool
    _said: Mapping[RefPair, Verdict]
    _labelled: Collection[RefPair]

    @property
    def status(self) -> Status:
        if self.audit.is_cancelled:
            return Status.CANCELLED
        if not self.waiting:
            return Status.FINISHED
        return Status.UNDER_WAY if self.is_newest else Status.CANCELLED

    @property
    def pairs(self) -> int:
        return len(self.audit.pairs)

    @property
    def answered(self) -> int:
        return sum(pair in self._said for pair in self.audit.pairs)

    @property
    def unsure(self) -> int:
        return sum(self._said.get(pair) is Verdict.UNSURE for pair in self.audit.pairs)

    @property
    def verified(self) -> int:
        return sum(pair in self._labelled for pair in self.audit.pairs)

    @cached_property
    def passed_over(self) -> set[RefPair]:
        """Gives the pairs that were skipped, or whose answer was taken back.

        They count as unsure, so that neither keeps an audit from finishing, or reopens it.
        """
        silent, project = self._unanswered, self.audit.project
        tables = (kind.objects.filter(project=project) for kind in (Skip, Answer, Label))
        return {row.pair for rows in tables for row in about(rows, silent)}

    @cached_property
    def waiting(self) -> int:
        """Counts the pairs that nobody has seen, unless a refresh took one of their records."""
        unseen = self._unanswered - self.passed_over
        here = known_records(self.audit.project, [ref for pair in unseen for ref in pair])
        return sum(pair.left in here and pair.right in here for pair in unseen)

    @cached_property
    def findings(self) -> Findings | None:
        """Gives findings once half the pairs are seen.

        The first few would mislead, as those answered before the draw are the learner's hard ones.
        """
        if self.waiting > self.pairs / 2:
            return None
        said = {pair: self._said[pair] for pair in self.audit.pairs if pair in self._said}
        doubted = dict.fromkeys(self.passed_over, Verdict.UNSURE)
        found = audit_findings(self.audit.strata, said | doubted)
        return found._replace(recall=None) if found and not self.measures_recall else found

    @property
    def measures_recall(self) -> bool:
        """Tells whether it could look for missed matches, which rules alone give no pairs for."""
        return bool(self.audit.run.pair_run_id) or not all(x.together for x in self.audit.strata)

    @property
    def _unanswered(self) -> set[RefPair]:
        return {pair for pair in self.audit.pairs if pair not in self._said}


def audit_states(project: Project) -> list[AuditState]:
    """Gives the audits, the newest first.

    A label counts where there is one, and otherwise the latest answer.
    """
    audits = Audit.objects.filter(project=project).select_related("run", "project").defer("sample")
    if not (newest_first := audits.order_by("-pk")):
        return []
    labels = verdicts_of(binding(project))
    said = latest_verdicts(project) | labels
    return [AuditState(each, not place, said, labels) for place, each in enumerate(newest_first)]


def newest(states: list[AuditState], status: Status) -> AuditState | None:
    return next((each for each in states if each.status is status), None)
