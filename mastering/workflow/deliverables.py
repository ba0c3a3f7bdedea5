"""Makes the workbook and the report, which give the results to someone who has no account."""

from functools import partial
from typing import IO

from django.utils import formats, timezone

from labeling.pairs.queries import labels
from labeling.training.queries import Status, audit_states, newest
from mastering.engine.deliverables.account import Account, Accuracy, Background
from mastering.engine.deliverables.report import report_page
from mastering.engine.deliverables.workbook import write_results
from mastering.entities.exports import check_rules
from mastering.entities.models import ClusterRun
from mastering.entities.queries import run_or_404
from mastering.entities.queries.freshness import Freshness
from mastering.projects.downloads import Export, temporary_file
from mastering.projects.models import Project
from mastering.sources.queries import sources_of
from mastering.workflow.result_tables import current_result


def _workbook(project: Project) -> IO[bytes]:
    check_rules(project)
    result = current_result(project)
    account = Account.of(result.outcome, _background(run_or_404(project)))
    return temporary_file(partial(write_results, result.outcome, account, result.golden()))


def _report(project: Project) -> bytes:
    outcome = current_result(project).outcome
    return report_page(outcome, Account.of(outcome, _background(run_or_404(project))))


def _state(project: Project) -> str:
    return repr(_background(run_or_404(project)))


def _background(run: ClusterRun) -> Background:
    project, renamed = run.project, run.schema_version.renaming(None)
    return Background(
        project.name,
        renamed(run.matching),
        renamed(run.report.importances) if run.report else (),
        labels(project).count(),
        {each.name: each.set_aside.count() for each in sources_of(project)},
        _accuracy(run),
        formats.date_format(timezone.localtime(run.created_at), "j F Y"),
        Freshness(run).why_stale,
    )


def _accuracy(run: ClusterRun) -> Accuracy | None:
    state = newest(audit_states(run.project), Status.FINISHED)
    if state is None or (found := state.findings) is None:
        return None
    return Accuracy(state.answered, found.precision, found.recall, state.audit.run_id == run.pk)


WORKBOOK_EXPORT = Export(
    "results",
    "One workbook: a summary, the clean list, the duplicates side by side, and what is doubtful.",
    _workbook,
    check_rules,
    formats=("xlsx",),
    run=run_or_404,
    state=_state,
)
REPORT_EXPORT = Export(
    "report",
    "One page to print or pass on: what was read and found, how, and how much of it was checked.",
    _report,
    run_or_404,
    formats=("html",),
    run=run_or_404,
    state=_state,
)
