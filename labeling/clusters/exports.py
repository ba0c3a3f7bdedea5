from labeling.clusters.queries import decisions_of
from mastering.engine.reading.decisions import write_decisions
from mastering.projects.downloads import Export
from mastering.projects.models import Project
from mastering.sources.queries.records import known_records


def _decisions_file(project: Project) -> bytes:
    decisions = decisions_of(project)
    return write_decisions(decisions.only({*known_records(project, decisions.records)}))


DECISIONS_EXPORT = Export(
    "decisions",
    "Labels, edits, approvals and overrides, for resolve --decisions.",
    _decisions_file,
    formats=("json",),
)
