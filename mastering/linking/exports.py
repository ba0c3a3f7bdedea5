import pyarrow.compute as pc
import pyarrow.parquet as pq
from django.http import Http404

from mastering.engine.core.writing import Rows
from mastering.engine.linking.links import SHEETS
from mastering.linking.models import LinkRun
from mastering.linking.queries import run_or_404, why_stale
from mastering.projects.downloads import Export
from mastering.projects.models import Project


def _finished_run(project: Project) -> LinkRun:
    """Gives the run, unless a download would lack an answer that has been given."""
    run = run_or_404(project)
    if reason := why_stale(run):
        raise Http404(f"{reason} Wait for the job, or match the file again.")
    if run.counts is None:
        raise Http404("No column of the file is paired with one of the list.")
    return run


def _sheets(project: Project) -> dict[str, Rows]:
    links = pq.read_table(_finished_run(project).links_file)
    has = pc.field("match_status")
    return {title: Rows.of_table(links.filter(has == str(x))) for x, title in SHEETS.items()}


LINKS_EXPORT = Export(
    "links",
    "Each row of the file, with its match in the master list.",
    lambda project: Rows.of_table(pq.read_table(_finished_run(project).links_file)),
    _finished_run,
    sheets=_sheets,
)
