"""Exports the tables of the current run, and the frozen ones of the published run."""

import re

from django.http import Http404

from mastering.blocking.exports import pair_rows, pair_run_or_404
from mastering.blocking.store import load_scores
from mastering.engine.core.writing import Rows
from mastering.entities.models import ClusterRun, Publication, Series
from mastering.entities.queries import check_on_run, current_outputs, run_or_404
from mastering.entities.queries.golden_lists import mailing_layout, mailing_rows, warning_rows
from mastering.entities.queries.published import Published
from mastering.entities.queries.scores import scored_run, trained_model
from mastering.projects.downloads import Export, parquet_rows, rows_of
from mastering.projects.models import Project


def check_rules(project: Project) -> None:
    check_on_run(current_outputs(project).survivorship, run_or_404(project))


GOLDEN_LIST_EXPORTS = (
    Export(
        "mailing-list",
        "One row for each household or company group: its addressee, address, totals and flags.",
        lambda project: mailing_rows(run_or_404(project)).rows(),
        lambda project: mailing_layout(run_or_404(project)),
    ),
    Export(
        "warnings",
        "The golden values that a minority holds, and the totals that leave out an amount.",
        lambda project: warning_rows(run_or_404(project)).rows(),
        check_rules,
    ),
)


def _pair_rows(project: Project) -> Rows:
    run = pair_run_or_404(project)
    return pair_rows(run, load_scores(scored_run(project) or run))


PAIRS_EXPORT = Export(
    "pairs",
    "Every pair that was compared, with its score and the blocking clauses that found it.",
    _pair_rows,
    pair_run_or_404,
    run=pair_run_or_404,
)


def _run_with_a_model(project: Project) -> ClusterRun:
    run = run_or_404(project)
    if run.pair_run is None:
        raise Http404("Rules made these results, so there is no model.")
    return run


MODEL_EXPORT = Export(
    "model",
    "What was learnt here, to apply to other files with resolve --model.",
    lambda project: trained_model(_run_with_a_model(project)).to_json(),
    _run_with_a_model,
    formats=("json",),
)


def _publication_or_404(project: Project) -> Publication:
    if publication := Publication.current(project):
        return publication
    raise Http404("Nothing is published yet.")


def published_export(name: str, description: str) -> Export:
    return Export(
        f"published/{name}",
        description,
        lambda project: parquet_rows(_publication_or_404(project).folder / f"{name}.parquet"),
        _publication_or_404,
    )


def _changes_export(
    name: str, series: Series, description: str, since: int | None = None
) -> Export:
    def earlier(project: Project) -> int:
        current = _publication_or_404(project)
        number = current.took_over_from if since is None else since
        if number and number not in Published.of(project).numbers:
            raise Http404(f"Nothing is known of what publication {number} held.")
        return number

    def read(project: Project) -> Rows:
        return rows_of(Published.of(project).changes(series, earlier(project)))

    def state(project: Project) -> object:
        published = Published.of(project)
        return str(published.spans), published.current, earlier(project)

    return Export(name, description, read, earlier, run=run_or_404, state=state)


def changes_since(name: str) -> Export | None:
    """Gives the export for a name such as `published/changes-since-3`."""
    found = re.fullmatch(r"published/(group-)?changes-since-([0-9]{1,9})", name)
    series = Series.GROUP if found and found[1] else Series.ENTITY
    return _changes_export(name, series, "", int(found[2])) if found else None


CHANGES_EXPORTS = (
    _changes_export(
        "published/changes",
        Series.ENTITY,
        "The records that are new, removed or under another id than before.",
    ),
    _changes_export(
        "published/group-changes", Series.GROUP, "The same for the ids of households or companies."
    ),
)
