"""Exports the clusters, the golden records and each source's rows, with how sure each row is."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import pyarrow as pa
import pyarrow.compute as pc
from django.http import Http404

from labeling.clusters.queries.confidence import certainty_of
from mastering.engine.core.own_columns import CERTAINTY, giving_way, with_certainty
from mastering.engine.core.writing import Rows
from mastering.engine.identity.confidence import by_weakest_record
from mastering.engine.survivorship.entities import Entities, beside
from mastering.entities.exports import check_rules, published_export
from mastering.entities.queries import run_or_404
from mastering.entities.queries.clusters import Clusters
from mastering.entities.queries.golden import all_entities
from mastering.entities.queries.groups import table_with_groups
from mastering.merging.exports import published_tables
from mastering.projects.downloads import Export
from mastering.projects.models import Project
from mastering.sources.models import Source
from mastering.sources.store import load_table


@dataclass(frozen=True)
class ResultTables:
    clusters: Clusters

    @classmethod
    def of(cls, project: Project) -> Self:
        return cls(Clusters(run_or_404(project)))

    @cached_property
    def certainty(self) -> pa.Table:
        return certainty_of(self.clusters)

    def clusters_table(self) -> pa.Table:
        return with_certainty(table_with_groups(self.clusters), self.certainty)

    def golden_table(self, entities: Entities | None = None) -> pa.Table:
        entities = entities or all_entities(self.clusters)
        weakest = by_weakest_record(self.certainty, entities.cluster_of)
        return with_certainty(entities.golden_table(), weakest)

    def source_table(self, source: Source) -> pa.Table:
        table, every = load_table(source), self.clusters_table()

        def rows_in(name: str) -> pa.Table:
            theirs = every.filter(pc.field("source") == name)
            return theirs.take(pc.index_in(table.ids, theirs["id"].combine_chunks()))

        own, parties = (
            rows_in(source.name),
            self.clusters.run.records.schema.parties_of(source.name),
        )
        ids = {name: own[name] for name in own.column_names[2 : -len(CERTAINTY)]}
        ids |= {each.id_column: rows_in(each.name)["entity_id"] for each in parties}
        return with_certainty(beside(giving_way(source.heading.cells_of(table), ids), ids), own)


def tables_to_publish(clusters: Clusters, entities: Entities) -> dict[str, Rows]:
    tables = ResultTables(clusters)
    return {
        "clusters": Rows.of_table(tables.clusters_table()),
        "golden": Rows.of_table(tables.golden_table(entities)),
        "lineage": entities.lineage(),
        **published_tables(clusters.run),
    }


RUN_EXPORTS = (
    Export(
        "clusters",
        "Every record, with the id of its entity and how sure it is to belong there.",
        lambda project: Rows.of_table(ResultTables.of(project).clusters_table()),
        run_or_404,
    ),
    Export(
        "golden",
        "One row for each entity, with its best values.",
        lambda project: Rows.of_table(ResultTables.of(project).golden_table()),
        check_rules,
    ),
    Export(
        "lineage",
        "The record and the rule behind each golden value, and the values that it beat.",
        lambda project: all_entities(Clusters(run_or_404(project))).lineage(),
        check_rules,
    ),
)
PUBLISHED_RUN_EXPORTS = tuple(published_export(x.name, x.description) for x in RUN_EXPORTS)


def source_export(source: Source) -> Export:
    def check(project: Project) -> None:
        if source.created_at > run_or_404(project).created_at:
            raise Http404("The source is newer than the clusters.")

    def read(project: Project) -> Rows:
        check(project)
        return Rows.of_table(ResultTables.of(project).source_table(source))

    description = "Every row as you uploaded it, with its entity's id and how sure that is."
    return Export(f"sources/{source.name}", description, read, check)
