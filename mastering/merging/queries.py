"""The merge list of the current clusters.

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
from mastering.entities.queries.stored_tables import Listed, store, stored
from mastering.entities.store import load_links
from mastering.projects.fingerprints import digest
from mastering.sources.queries.related import with_related_totals


def report_of(run: ClusterRun, only_likely: bool = False) -> Listed:
    files = run.records_as_named_now
    path = run.folder / f"match-patterns-{digest(files.new_names)}.parquet"
    if not path.exists():
        records = in_memory(files.cleaned())
        store(match_patterns(records, records.backend.distribute([load_scores(run)])), path)
    return Listed(path, where="posterior >= 0.5" if only_likely else "true")


def check_criteria(run: ClusterRun) -> None:
    """One that no record can meet would leave the choice to the next, and nobody would know."""
    rules = current_outputs(run.project).merge_list
    check_on_run(rules, run)
    check_on_values(run.project, Outputs(merge_list=rules))


def merge_rows(run: ClusterRun, containing: str = "") -> Listed:
    return Listed(_stored(run)[0], containing)


def suppressed_rows(run: ClusterRun, containing: str = "") -> Listed:
    return Listed(_stored(run)[1], containing)


def _stored(run: ClusterRun) -> list[Path]:
    return stored(
        run, "merging", Freshness(run).results, ("rows", "suppressed"), lambda: _made(run)[:2]
    )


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
