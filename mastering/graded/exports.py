from django.http import Http404

from mastering.engine.core.writing import Rows
from mastering.engine.core.yaml_files import write_yaml
from mastering.engine.graded.rules import GradedRules
from mastering.entities.graded_store import levels_of
from mastering.entities.models import ClusterRun
from mastering.entities.queries import current_outputs, run_or_404
from mastering.entities.queries.standing import standing_result
from mastering.projects.downloads import Export, rows_of
from mastering.projects.models import Project


def _run_or_404(project: Project) -> ClusterRun:
    run = run_or_404(project)
    if not levels_of(run):
        raise Http404("The current clusters were made without graded rules.")
    return run


def _pairs(project: Project) -> Rows:
    return rows_of(standing_result(_run_or_404(project)).graded_pairs())


def _rules_or_404(project: Project) -> GradedRules:
    if rules := current_outputs(project).matching.graded:
        return rules
    raise Http404("There are no graded rules.")


GRADED_PAIRS_EXPORT = Export(
    "graded-pairs",
    "Each pair's scores, grades and deciding pattern.",
    _pairs,
    _run_or_404,
    run=_run_or_404,
)
GRADED_RULES_EXPORT = Export(
    "graded-rules",
    "The graded rules, for resolve --graded-rules.",
    lambda project: write_yaml(_rules_or_404(project)).encode(),
    _rules_or_404,
    formats=("yaml",),
)
