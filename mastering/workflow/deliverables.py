"""Makes the workbook and the report, which give the results to someone who has no account."""

from io import BytesIO

import numpy as np
from django.utils import formats, timezone

from labeling.clusters.queries.review import LeftApart
from labeling.pairs.queries import labels
from labeling.training.queries import Status, audit_states, newest
from mastering.engine.backends.dataset import in_memory
from mastering.engine.core.records import Records
from mastering.engine.core.values import codes_of
from mastering.engine.deliverables.account import Account, Accuracy, Background
from mastering.engine.deliverables.outcome import Outcome, with_cluster_facts
from mastering.engine.deliverables.report import report_page
from mastering.engine.deliverables.workbook import write_results
from mastering.entities.exports import check_rules
from mastering.entities.models import ClusterRun
from mastering.entities.queries import run_or_404
from mastering.entities.queries.freshness import Freshness
from mastering.entities.queries.golden import all_entities
from mastering.projects.downloads import Export
from mastering.projects.models import Project
from mastering.sources.queries import sources_of
from mastering.workflow.result_tables import ResultTables


def _workbook(project: Project) -> bytes:
    tables, file = ResultTables.of(project), BytesIO()
    entities = all_entities(tables.clusters)
    outcome = _outcome(tables, entities.originals)
    account = Account.of(outcome, _background(tables.clusters.run))
    write_results(outcome, account, iter([tables.golden_table(entities)]), file)
    return file.getvalue()


def _report(project: Project) -> bytes:
    tables = ResultTables.of(project)
    run = tables.clusters.run
    outcome = _outcome(tables, run.records_as_named_now.originals())
    return report_page(outcome, Account.of(outcome, _background(run)))


def _outcome(tables: ResultTables, originals: Records) -> Outcome:
    ids, records = tables.clusters.every_id(), in_memory(originals)
    standings = with_cluster_facts(tables.certainty, codes_of(ids), np.arange(len(ids)))
    standings = standings.append_column("entity_id", ids)
    return Outcome(records, records.divided(standings), LeftApart(tables.clusters).to_review())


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
)
REPORT_EXPORT = Export(
    "report",
    "One page to print or pass on: what was read and found, how, and how much of it was checked.",
    _report,
    run_or_404,
    formats=("html",),
)
