"""Reads a project's settings for clusters, and its current run.

The modules beside this read runs.
"""

from django.http import Http404
from msgspec.structs import replace

from mastering.blocking.queries import current_blocking
from mastering.engine.core.errors import InputError
from mastering.engine.merge_list.rules import MergeRules
from mastering.engine.settings import Method, Outputs
from mastering.engine.survivorship.rules import Survivorship
from mastering.entities.models import ClusterRun, OutputsVersion, Publication
from mastering.projects.models import Project
from mastering.sources.models import SchemaVersion
from mastering.sources.queries import current_schema, required_version
from mastering.sources.queries.related import related_specs, schema_for_rules
from mastering.sources.store import load_sample


def current_outputs(project: Project, named_as_in: SchemaVersion | None = None) -> Outputs:
    """Gives the settings in the attributes' current names, or in those of a run's version."""
    versions = OutputsVersion.objects.filter(project=project).select_related("schema_version")
    version = versions.order_by("pk").last()
    return version.outputs_for(named_as_in) if version else Outputs()


def outputs_to_run(project: Project, named_as_in: SchemaVersion | None = None) -> Outputs:
    """Gives the current outputs as a cluster run follows them."""
    outputs = current_outputs(project, named_as_in)
    if outputs.merge_list.keep_apart:
        return outputs
    schema = schema_for_rules(project, (named_as_in or required_version(project)).schema)
    return replace(
        outputs, merge_list=outputs.merge_list.beside_totals(outputs.survivorship, schema)
    )


def run_or_404(project: Project) -> ClusterRun:
    run = ClusterRun.current(project)
    if run is None:
        raise Http404("There are no results yet. Find duplicates first.")
    return run


def check_on_values(project: Project, outputs: Outputs) -> None:
    version = required_version(project)
    outputs.check(version.schema, related_specs(project))
    load_sample(version).check(outputs)


def check_on_run(rules: Survivorship | MergeRules, run: ClusterRun) -> None:
    """Checks rules against a run's attributes.

    These rules apply with no new run, so they may be ahead of its records.
    """
    try:
        rules.check(schema_for_rules(run.project, run.records_as_named_now.schema))
    except InputError as fault:
        rules.check(schema_for_rules(run.project, current_schema(run.project)))
        raise InputError(
            "A rule needs an attribute, a tag or a source that is newer than the results. "
            "Bring the results up to date first."
        ) from fault


def column_to_adopt(project: Project, previous: ClusterRun | None) -> str:
    """Names the column of ids to adopt. That happens once, and only before any is published."""
    column = current_outputs(project).first_ids_from
    is_done = previous is not None and previous.ids_adopted_from == column
    return "" if is_done or Publication.current(project) else column


def needs_pairs(project: Project) -> bool:
    """Tells whether clustering needs a pair run.

    Graded rules have their own window keys, and take the pairs of a blocking model too.
    """
    method = current_outputs(project).matching.method
    return (
        current_blocking(project) is not None
        if method is Method.GRADED
        else method is Method.LEARNER
    )
