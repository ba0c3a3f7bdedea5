"""The tables of the current run, and the frozen ones of the published run."""

import re

import pyarrow as pa
import pyarrow.compute as pc
from django.http import Http404

from mastering.engine.core.writing import Rows
from mastering.engine.survivorship.entities import beside
from mastering.entities.models import Publication, Series
from mastering.entities.queries import check_on_run, current_outputs, run_or_404
from mastering.entities.queries.clusters import Clusters
from mastering.entities.queries.golden import all_entities
from mastering.entities.queries.golden_lists import mailing_layout, mailing_rows, warning_rows
from mastering.entities.queries.groups import table_with_groups
from mastering.entities.queries.published import Published
from mastering.projects.downloads import Export, parquet_rows
from mastering.projects.models import Project
from mastering.sources.models import Source
from mastering.sources.store import load_table


def _clusters(project: Project) -> Clusters:
    return Clusters(run_or_404(project))


def _check_rules(project: Project) -> None:
    check_on_run(current_outputs(project).survivorship, run_or_404(project))


RUN_EXPORTS = (
    Export(
        "clusters",
        "Every record, with the id of its entity.",
        lambda project: Rows.of_table(table_with_groups(_clusters(project))),
        run_or_404,
    ),
    Export(
        "golden",
        "One row for each entity, with its best values.",
        lambda project: Rows.of_table(all_entities(_clusters(project)).golden_table()),
        _check_rules,
    ),
    Export(
        "lineage",
        "The record and the rule behind each golden value, and the values that it beat.",
        lambda project: all_entities(_clusters(project)).lineage(),
        _check_rules,
    ),
)
GOLDEN_LIST_EXPORTS = (
    Export(
        "mailing-list",
        "One row for each household or company group: its addressee, address, totals and flags.",
        lambda project: Rows.of_table(mailing_rows(run_or_404(project)).table()),
        lambda project: mailing_layout(run_or_404(project)),
    ),
    Export(
        "warnings",
        "The golden values that a minority holds, and the totals that leave out an amount.",
        lambda project: Rows.of_table(warning_rows(run_or_404(project)).table()),
        _check_rules,
    ),
)


def source_export(source: Source) -> Export:
    def check(project: Project) -> None:
        if source.created_at > run_or_404(project).created_at:
            raise Http404("The source is newer than the clusters.")

    def read(project: Project) -> Rows:
        check(project)
        return Rows.of_table(_with_entities(source, _clusters(project)))

    return Export(f"sources/{source.name}", "As uploaded, with an entity_id column.", read, check)


def _with_entities(source: Source, clusters: Clusters) -> pa.Table:
    table, every = load_table(source), table_with_groups(clusters)

    def ids_in(name: str) -> pa.Table:
        theirs = every.filter(pc.field("source") == name)
        return theirs.take(pc.index_in(table.ids, theirs["id"].combine_chunks()))

    own, parties = ids_in(source.name), clusters.run.records.schema.parties_of(source.name)
    ids = {name: own[name] for name in own.column_names[2:]}
    ids |= {each.id_column: ids_in(each.name)["entity_id"] for each in parties}
    return beside(source.heading.cells_of(table), ids)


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
        return Rows.of_table(Published.of(project).changes(series, earlier(project)))

    return Export(name, description, read, earlier)


def changes_since(name: str) -> Export | None:
    """For a name such as `published/changes-since-3`."""
    found = re.fullmatch(r"published/(group-)?changes-since-([0-9]{1,9})", name)
    series = Series.GROUP if found and found[1] else Series.ENTITY
    return _changes_export(name, series, "", int(found[2])) if found else None


PUBLISHED_EXPORTS = (
    *(published_export(each.name, each.description) for each in RUN_EXPORTS),
    _changes_export(
        "published/changes",
        Series.ENTITY,
        "The records that are new, removed or under another id than before.",
    ),
    _changes_export(
        "published/group-changes", Series.GROUP, "The same for the ids of households or companies."
    ),
)
