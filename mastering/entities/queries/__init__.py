"""A project's settings for clusters, and its current run. The modules beside this read runs."""

from django.http import Http404

from mastering.blocking.models import PairRun
from mastering.blocking.queries import current_blocking
from mastering.engine.settings import Method, Outputs
from mastering.entities.models import ClusterRun, OutputsVersion, Publication
from mastering.entities.queries.relationships import relationship_marks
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


def needs_pairs(project: Project) -> bool:
    """Graded rules have their own window keys, and take the pairs of a blocking model too."""
    method = current_outputs(project).matching.method
    return (
        current_blocking(project) is not None
        if method is Method.GRADED
        else method is Method.LEARNER
    )


def side_inputs(project: Project) -> dict[str, str]:
    """What else a run depends on, under the words that say it has changed."""
    outputs, inputs = current_outputs(project), {}
    if outputs.matching.method is Method.GRADED and (pair_run := PairRun.current(project)):
        inputs["there are newer pairs"] = str(pair_run.pk)
    if outputs.merge_list.keep_apart:
        related = f"{outputs.merge_list.household} {relationship_marks(project)}"
        inputs["the records to keep apart have changed"] = related
    return inputs


def why_stale(run: ClusterRun) -> str:
    """Empty if none of the run's settings and data has changed. Labels are not looked at."""
    if run.has_newer_data:
        return "sources or tags have changed"
    if run.pair_run and run.pair_run != PairRun.current(run.project):
        return "there are newer pairs"
    if not run.is_upgraded:
        return "the model of an earlier release could not be refitted"
    if run.matching.in_effect != current_outputs(run.project).matching.in_effect:
        return "the rules or the threshold have changed"
    if changed := run.side_inputs.items() ^ side_inputs(run.project).items():
        return str(min(changed)[0])
    return "there are ids to adopt" if column_to_adopt(run.project, run) else ""
