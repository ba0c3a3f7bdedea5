from django.http import Http404

from mastering.engine.core.writing import Rows
from mastering.engine.core.yaml_files import write_yaml
from mastering.engine.graded.rules import GradedRules
from mastering.engine.graded.tables import graded_pairs
from mastering.entities.graded_store import levels_of, load_gradings
from mastering.entities.models import ClusterRun
from mastering.entities.queries import current_outputs, run_or_404
from mastering.projects.downloads import Export
from mastering.projects.models import Project


def _run_or_404(project: Project) -> ClusterRun:
    run = run_or_404(project)
    if not levels_of(run):
        raise Http404("The current clusters were made without graded rules.")
    return run


def _pairs(project: Project) -> Rows:
    run = _run_or_404(project)
    return graded_pairs(run.records.names(), load_gradings(run))


def _rules_or_404(project: Project) -> GradedRules:
    if rules := current_outputs(project).matching.graded:
        return rules
    raise Http404("There are no graded rules.")


GRADED_PAIRS_EXPORT = Export(
    "graded-pairs", "Each pair's scores, grades and deciding pattern.", _pairs, _run_or_404
)
GRADED_RULES_EXPORT = Export(
    "graded-rules",
    "The graded rules, for resolve --graded-rules.",
    lambda project: write_yaml(_rules_or_404(project)).encode(),
    _rules_or_404,
    formats=("yaml",),
)
