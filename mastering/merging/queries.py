"""Makes the merge list of the current clusters.

It is made when first asked for, and kept in the run's folder until anything that it rests on
changes. So it follows edits, labels and settings at once.
"""

from pathlib import Path

from labeling.clusters.queries import decisions_of
from mastering.blocking.store import load_scores
from mastering.engine.backends.dataset import in_memory
from mastering.engine.clustering.related import Related
from mastering.engine.core.values import codes_of
from mastering.engine.merge_list.listing import Evidence, MergeList, merge_list
from mastering.engine.merge_list.stage import match_patterns
from mastering.engine.settings import Method, Outputs
from mastering.engine.survivorship.picking import Picker
from mastering.entities.graded_store import load_gradings
from mastering.entities.models import ClusterRun
from mastering.entities.queries import check_on_run, check_on_values, current_outputs
from mastering.entities.queries.clusters import Clusters
from mastering.entities.queries.freshness import Freshness
from mastering.entities.queries.relationships import related_pairs
from mastering.entities.queries.stored_tables import Listed, paths_of, store, stored
from mastering.entities.store import load_links
from mastering.projects.fingerprints import digest
from mastering.sources.queries.related import with_related_totals
from mastering.sources.queries.sizes import needs_a_job

_KIND, _TABLES = "merging", ("rows", "suppressed")


def awaits_a_job(run: ClusterRun) -> bool:
    """Tells whether the list is yet to be made, and would take too long for a page to make."""
    if not needs_a_job(run.record_count):
        return False
    paths = [_report_path(run), *paths_of(run, _KIND, Freshness(run).results, _TABLES)]
    return not all(path.exists() for path in paths)


def report_of(run: ClusterRun, only_likely: bool = False) -> Listed:
    if not (path := _report_path(run)).exists():
        records = in_memory(run.records_as_named_now.cleaned())
        store(match_patterns(records, records.backend.distribute([load_scores(run)])), path)
    return Listed(path, where="posterior >= 0.5" if only_likely else "true")


def check_criteria(run: ClusterRun) -> None:
    """Refuses a criterion that no record can meet.

    It would leave the choice to the next, and nobody would know.
    """
    rules = current_outputs(run.project).merge_list
    check_on_run(rules, run)
    check_on_values(run.project, Outputs(merge_list=rules))


def merge_rows(run: ClusterRun, containing: str = "") -> Listed:
    return Listed(_stored(run)[0], containing)


def suppressed_rows(run: ClusterRun, containing: str = "") -> Listed:
    return Listed(_stored(run)[1], containing)


def _report_path(run: ClusterRun) -> Path:
    return run.folder / f"match-patterns-{digest(run.records_as_named_now.new_names)}.parquet"


def _stored(run: ClusterRun) -> list[Path]:
    return stored(run, _KIND, Freshness(run).results, _TABLES, lambda: _made(run)[:2])


def _made(run: ClusterRun) -> MergeList:
    project, files = run.project, run.records_as_named_now
    originals, prepared = files.originals(), files.prepared()
    rules, records = current_outputs(project).merge_list, prepared.records
    check_criteria(run)
    equality_rules = run.schema_version.renaming()(run.matching).rules
    links = dict(zip(equality_rules, load_links(run), strict=True))
    grading = load_gradings(run)[-1] if run.matching.method is Method.GRADED else None
    entity_of = Clusters(run).every_id()
    return merge_list(
        Picker(with_related_totals(project, originals), prepared, codes_of(entity_of)),
        entity_of,
        rules,
        Related.among(originals, rules.household, related_pairs(project)),
        decisions_of(project).within(records).among(records),
        Evidence(*load_scores(run), run.threshold, links, grading, report_of(run).table()),
    )
