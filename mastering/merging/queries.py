"""Makes the merge list of the current clusters.

It is made when first asked for, and kept in the run's folder until anything that it rests on
changes. So it follows edits, labels and settings at once.
"""

from dataclasses import replace
from pathlib import Path

from labeling.clusters.queries import decisions_of
from mastering.blocking.store import stored_scores
from mastering.engine.merge_list.stage import match_patterns
from mastering.engine.result import Result
from mastering.engine.settings import Outputs
from mastering.entities.models import ClusterRun
from mastering.entities.queries import check_on_run, check_on_values, current_outputs
from mastering.entities.queries.freshness import Freshness
from mastering.entities.queries.standing import standing_result
from mastering.entities.queries.stored_tables import Listed, store
from mastering.projects.services.engine import backend_of
from mastering.sources.derived import derived
from mastering.sources.prepared import stored_records

_ROWS, _SUPPRESSED = "rows.parquet", "suppressed.parquet"


def report_of(run: ClusterRun, only_likely: bool = False) -> Listed:
    return Listed(_patterns(run) / _ROWS, where="posterior >= 0.5" if only_likely else "true")


def check_criteria(run: ClusterRun) -> None:
    """Refuses a criterion that no record can meet.

    It would leave the choice to the next, and nobody would know.
    """
    rules = current_outputs(run.project).merge_list
    check_on_run(rules, run)
    check_on_values(run.project, Outputs(merge_list=rules))


def merge_rows(run: ClusterRun, containing: str = "") -> Listed:
    check_criteria(run)
    return Listed(_merge_list(run) / _ROWS, containing)


def suppressed_rows(run: ClusterRun, containing: str = "") -> Listed:
    check_criteria(run)
    return Listed(_merge_list(run) / _SUPPRESSED, containing)


def result_for_merging(run: ClusterRun, *, with_rows: bool = False) -> Result:
    """Gives the results as they stand, with the run's patterns, which no edit changes."""
    patterns = report_of(run).table()
    result = standing_result(run, decisions_of(run.project), with_rows=with_rows)
    return replace(result, known_patterns=patterns)


@derived("Count the patterns", lambda run: run.records_as_named_now.new_names)
def _patterns(run: ClusterRun, folder: Path) -> None:
    with backend_of(run.project) as backend:
        records = stored_records(run.records_as_named_now, backend)
        store([match_patterns(records, stored_scores(run, records))], folder / _ROWS)


@derived("Make the merge list", lambda run: str(Freshness(run).results))
def _merge_list(run: ClusterRun, folder: Path) -> None:
    with backend_of(run.project):
        result = result_for_merging(run)
        store(result.merge_list(), folder / _ROWS)
        store(result.suppressed(), folder / _SUPPRESSED)
