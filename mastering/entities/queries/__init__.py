"""A project's settings for clusters, and its current run. The modules beside this read runs."""

from django.http import Http404

from mastering.blocking.models import PairRun
from mastering.engine.settings import Outputs
from mastering.entities.models import ClusterRun, OutputsVersion, Publication
from mastering.projects.models import Project


def current_outputs(project: Project) -> Outputs:
    version = OutputsVersion.objects.filter(project=project).order_by("pk").last()
    return version.outputs if version else Outputs()


def run_or_404(project: Project) -> ClusterRun:
    run = ClusterRun.current(project)
    if run is None:
        raise Http404("There are no clusters yet. Train and cluster first.")
    return run


def column_to_adopt(project: Project, previous: ClusterRun | None) -> str:
    """Ids are adopted once, and only before any have been published."""
    column = current_outputs(project).first_ids_from
    is_done = previous is not None and previous.ids_adopted_from == column
    return "" if is_done or Publication.current(project) else column


def why_stale(run: ClusterRun) -> str:
    """Empty if none of the run's settings and data has changed. Labels are not looked at."""
    if run.has_newer_data:
        return "sources or tags have changed"
    if run.pair_run and run.pair_run != PairRun.current(run.project):
        return "there are newer pairs"
    if run.matching != current_outputs(run.project).matching:
        return "the rules or the threshold have changed"
    return "there are ids to adopt" if column_to_adopt(run.project, run) else ""
