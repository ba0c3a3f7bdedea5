from dataclasses import replace

from labeling.clusters.queries import signed_decisions
from labeling.clusters.queries.review import LeftApart
from mastering.engine.core.writing import Rows
from mastering.engine.reading.decisions import write_decisions
from mastering.entities.models import ClusterRun
from mastering.entities.queries import run_or_404
from mastering.entities.queries.clusters import Clusters
from mastering.entities.queries.overrides import overrides_to_export
from mastering.projects.downloads import Export
from mastering.projects.models import Project
from mastering.sources.queries.records import known_records


def _decisions_file(project: Project) -> bytes:
    run = ClusterRun.current(project)
    overrides = overrides_to_export(Clusters(run)) if run else []
    decisions = replace(signed_decisions(project), overrides=overrides)
    return write_decisions(decisions.only({*known_records(project, decisions.records)}))


DECISIONS_EXPORT = Export(
    "decisions",
    "Labels, edits, approvals and overrides, for resolve --decisions.",
    _decisions_file,
    formats=("json",),
)

REVIEW_EXPORT = Export(
    "review",
    "Pairs that might match but were left apart, the likeliest first.",
    lambda project: Rows.of_table(LeftApart(Clusters(run_or_404(project))).table()),
    run_or_404,
    run=run_or_404,
)
