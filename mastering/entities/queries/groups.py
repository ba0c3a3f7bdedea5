"""Reads a run's households or companies.

Where an edit has put one entity in several, they are one.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import pyarrow as pa

from mastering.engine.core.arrays import Ints
from mastering.engine.core.records import RecordRef
from mastering.engine.preparing.text import translated
from mastering.entities.graded_store import GROUPS_FILE, levels_of, load_group_ids
from mastering.entities.models import ClusterRun, Series
from mastering.entities.queries.clusters import Cluster, Clusters, texts
from mastering.projects.sql import listed, query

_MOST_ENTITIES_SHOWN = 50
_STANDING = """, groups AS NOT MATERIALIZED (
    SELECT row, entity_id, coalesce(kept, group_id) AS group_id
    FROM members JOIN run_groups USING (row) LEFT JOIN joined ON gone = group_id
) """


class Group(NamedTuple):
    group_id: str
    records: int
    entities: int
    first_entities: list[Cluster]


@dataclass(frozen=True)
class Groups:
    series: ClassVar[Series] = Series.GROUP

    clusters: Clusters

    @classmethod
    def of(cls, clusters: Clusters) -> Self | None:
        return cls(clusters) if (clusters.run.folder / GROUPS_FILE).exists() else None

    @property
    def run(self) -> ClusterRun:
        return self.clusters.run

    @property
    def kind(self) -> str:
        """Tells what the rules call a group. Without rules, only companies are grouped."""
        return next((level.name for level in levels_of(self.clusters.run)), "company group")

    @property
    def digest(self) -> int:
        """Gives a digest of which records have which id, before any edit."""
        sql = "SELECT bit_xor(md5_number_lower(group_id || ' ' || row)) FROM file"
        return int(self.run.query(GROUPS_FILE, sql)[0][0])

    def every_id(self, rows: Ints | None = None) -> pa.Array:
        """Gives the group of each record, or of those at some rows in rising order."""
        return translated(load_group_ids(self.run, rows), self._joined)

    def has(self, group_id: str) -> bool:
        return bool(self.query("FROM groups WHERE group_id = ? LIMIT 1", [group_id]))

    def ids_of(self, refs: Iterable[RecordRef]) -> dict[RecordRef, str]:
        """Gives each record's group. Those that the run lacks are left out."""
        rows = self.run.records.rows_of(refs)
        ids = self._at(rows.values())
        return {ref: ids[row] for ref, row in rows.items()}

    def around(self, rows: Ints) -> pa.Table:
        """Gives the `source`, `id` and `group_id` of every record of these records' groups."""
        sql = "SELECT row, group_id FROM groups WHERE group_id IN (FROM ids) ORDER BY row"
        found = dict(self.query(sql, ids=texts(self._at(rows.tolist()).values())))
        names = self.run.records.names(np.array([*found]))
        return pa.table({"source": names.sources, "id": names.ids, "group_id": [*found.values()]})

    def of_entities(self, entity_ids: Collection[str]) -> dict[str, str]:
        rows = self.clusters.rows_of(entity_ids)
        return {rows[row]: each for row, each in self._at(rows).items()}

    def query(self, sql: str, parameters: Collection[object] = (), **more: pa.Table) -> list[Any]:
        """Runs SQL as `Clusters.query` does, and over `groups` (row, entity_id, group_id)."""
        gone, kept = (pa.array(x, pa.string()) for x in (self._joined, self._joined.values()))
        return self.clusters.query(
            _STANDING + sql,
            parameters,
            run_groups=self.clusters.run.folder / GROUPS_FILE,
            joined=pa.table({"gone": gone, "kept": kept}),
            **more,
        )

    def _at(self, rows: Collection[int]) -> dict[int, str]:
        return {row: self._joined.get(each, each) for row, each in self._stored(rows).items()}

    def _stored(self, rows: Collection[int]) -> dict[int, str]:
        path = self.clusters.run.folder / GROUPS_FILE
        return dict(query(f"FROM file WHERE row IN {listed(rows)}", file=path))

    @cached_property
    def _joined(self) -> dict[str, str]:
        """Maps each group that an edit joined to an older one to that one."""
        edited = list(self.clusters.run.edited.values_list("rows", flat=True))
        group_at = self._stored([row for rows in edited for row in rows]) if edited else {}
        joined: dict[str, str] = {}
        for rows in edited:
            met = {joined.get(group_at[row], group_at[row]) for row in rows}
            if len(met) > 1:
                kept, *gone = sorted(met)
                joined = {one: kept if to in met else to for one, to in joined.items()}
                joined |= dict.fromkeys(gone, kept)
        return joined


def group_id_of(clusters: Clusters, entity_id: str) -> str | None:
    groups = Groups.of(clusters)
    return groups.of_entities([entity_id])[entity_id] if groups else None


def table_with_groups(clusters: Clusters) -> pa.Table:
    table, groups = clusters.table(), Groups.of(clusters)
    return table.append_column("group_id", groups.every_id()) if groups else table


@dataclass(frozen=True)
class GroupList:
    """Lists groups, those with the most entities first.

    A paginator reads only the slice that it shows.
    """

    groups: Groups
    containing: str = ""

    def __len__(self) -> int:
        return int(self._query("SELECT count(DISTINCT group_id)")[0][0])

    def __getitem__(self, part: slice) -> list[Group]:
        start = part.start or 0
        counted = self._query(
            "SELECT group_id, count(*), count(DISTINCT entity_id)",
            f"GROUP BY 1 ORDER BY 3 DESC, 1 LIMIT {part.stop - start:d} OFFSET {start:d}",
        )
        sql = f"""SELECT group_id, list(DISTINCT entity_id ORDER BY entity_id)
            [:{_MOST_ENTITIES_SHOWN}] FROM groups WHERE group_id IN (FROM ids) GROUP BY 1"""
        members = dict(self.groups.query(sql, ids=texts(row[0] for row in counted)))
        named = self.groups.clusters.named(x for each in members.values() for x in each)
        return [
            Group(group_id, records, entities, [named[each] for each in members[group_id]])
            for group_id, records, entities in counted
        ]

    def _query(self, select: str, ending: str = "") -> list[Any]:
        if not self.containing:
            return self.groups.query(f"{select} FROM groups {ending}")
        found = self.groups.clusters.run.records.rows_holding(self.containing)
        sql = f"""{select} FROM groups WHERE group_id IN (SELECT group_id FROM groups
            WHERE lower(?) IN (lower(group_id), lower(entity_id))
                OR row IN (FROM found)) {ending}"""
        return self.groups.query(sql, [self.containing], found=found)
