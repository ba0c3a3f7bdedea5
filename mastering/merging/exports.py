from collections.abc import Callable

from labeling.clusters.queries import signed_decisions
from mastering.engine.core.decisions import PAIR_COLUMNS
from mastering.engine.core.writing import Rows
from mastering.entities.exports import check_rules, published_export
from mastering.entities.models import ClusterRun
from mastering.entities.queries import run_or_404
from mastering.entities.queries.relationships import relationships
from mastering.entities.queries.stored_tables import Listed
from mastering.merging.evidence import evidence_of
from mastering.merging.load_back import (
    check_load_back,
    check_survivors,
    load_back_archive,
    rekeyed_rows,
)
from mastering.merging.queries import check_criteria, merge_rows, report_of, suppressed_rows
from mastering.projects.downloads import Export, rows_of
from mastering.projects.models import Project
from mastering.sources.models import RelatedTable


def _check(project: Project) -> None:
    check_criteria(run_or_404(project))


def _checked(project: Project) -> ClusterRun:
    check_rules(project)
    return run_or_404(project)


def _export(name: str, description: str, listed: Callable[[ClusterRun], Listed]) -> Export:
    return Export(
        name,
        description,
        lambda project: listed(run_or_404(project)).rows(),
        _check,
    )


_MERGE_LIST = _export("merge-list", "Each record to drop, the one to keep, and why.", merge_rows)
LOAD_BACK_EXPORT = Export(
    "load-back",
    "What to update, move and retire in each source's own system, and how to reverse it.",
    lambda project: load_back_archive(run_or_404(project)),
    lambda project: check_load_back(run_or_404(project)),
    formats=("zip",),
    run=run_or_404,
)
MERGE_EXPORTS = (
    _MERGE_LIST,
    _export("suppressed", "The records that are left off the merge list.", suppressed_rows),
    _export("match-patterns", "Each pattern of agreement, and its probability.", report_of),
    Export(
        "evidence",
        "Why each merged record is in its entity, beside the record that it matched.",
        lambda project: rows_of(evidence_of(_checked(project))),
        _check,
        run=run_or_404,
        # The same verdict may be given again, by another person or with another note.
        state=lambda project: sorted(map(str, signed_decisions(project).signatures.items())),
    ),
    LOAD_BACK_EXPORT,
)
PUBLISHED_MERGE_LIST = published_export(_MERGE_LIST.name, _MERGE_LIST.description)
RELATIONSHIPS_EXPORT = Export(
    "relationships",
    "The related records, for resolve --relationships.",
    lambda project: Rows.of_lists(PAIR_COLUMNS, relationships(project).values_list(*PAIR_COLUMNS)),
)


def rekeyed_export(table: RelatedTable) -> Export:
    return Export(
        f"related/{table.name}",
        "Every row, with its survivor's id, its old id and its entity_id.",
        lambda project: rekeyed_rows(run_or_404(project), table),
        lambda project: check_survivors(run_or_404(project)),
        run=run_or_404,
    )
