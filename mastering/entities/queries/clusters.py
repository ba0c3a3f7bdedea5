"""Reads a run's clusters as they stand: its files, with verifiers' edits laid over them."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from django.http import Http404

from mastering.engine.clustering.risks import Flag
from mastering.engine.core.arrays import Ints
from mastering.engine.core.records import RecordRef
from mastering.engine.core.values import codes_of
from mastering.engine.identity.summaries import SUMMARY
from mastering.engine.survivorship.entities import CLUSTER_COLUMNS
from mastering.entities.models import ClusterRun, Series
from mastering.entities.store import (
    CLUSTERS_FILE,
    MEMBERS_FILE,
    load_cluster_numbers,
    load_entity_ids,
)
from mastering.projects.sql import listed, query, query_table

_STANDING = """
WITH clusters AS NOT MATERIALIZED (
    FROM run_clusters WHERE entity_id NOT IN (SELECT entity_id FROM edited)
    UNION ALL FROM edited WHERE size > 0
), members AS NOT MATERIALIZED (
    SELECT row, entity_id FROM run_members WHERE row NOT IN (SELECT row FROM moved)
    UNION ALL FROM moved
)
"""


class Cluster(NamedTuple):
    entity_id: str
    size: int
    score: float | None
    """This is the mean score of the pairs inside it."""
    flags: int
    risk: float
    fingerprint: str
    source: str
    id: str
    """With `source`, this names the cluster's first record."""

    @property
    def warnings(self) -> list[str]:
        return Flag(self.flags).labels

    @property
    def doubts(self) -> list[str]:
        """Gives the warnings in a user's words."""
        return Flag(self.flags).in_words

    @property
    def first(self) -> RecordRef:
        return RecordRef(self.source, self.id)


@dataclass(frozen=True)
class Clusters:
    """Reads a run's clusters. It reads the edits once, so make another after a change."""

    series: ClassVar[Series] = Series.ENTITY

    run: ClusterRun
    _searches: dict[str, pa.Table] = field(default_factory=dict, compare=False)

    def __len__(self) -> int:
        return int(self.query("SELECT count(*) FROM clusters")[0][0])

    def query(
        self, sql: str, parameters: Collection[object] = (), **more: Path | pa.Table
    ) -> list[Any]:
        """Runs SQL over `clusters`, `members` (row and entity_id) and `records`."""
        return query(_STANDING + sql, [*parameters], **self._tables, **more)

    def query_table(
        self, sql: str, parameters: Collection[object] = (), **more: Path | pa.Table
    ) -> pa.Table:
        """This is `query` for a result that may be long."""
        return query_table(_STANDING + sql, [*parameters], **self._tables, **more)

    @property
    def grouping(self) -> int:
        """Gives a digest of which records have which id.

        An edit that is undone leaves it as it was.
        """
        if not len(self._edits["edited"]):
            return int(self.run.grouping)
        replaced = "FROM run_clusters WHERE entity_id IN (SELECT entity_id FROM edited)"
        changed = f"{replaced} UNION ALL FROM edited WHERE size > 0"
        return int(self.run.grouping) ^ self.digest_of(changed)

    def digest_of(self, clusters: str, **more: pa.Table) -> int:
        """Takes SQL of our own. A cluster that is there twice cancels out."""
        digest = "coalesce(bit_xor(md5_number_lower(entity_id || fingerprint)), 0)"
        return int(self.query(f"SELECT {digest} FROM ({clusters})", **more)[0][0])

    def holding(self, text: str) -> pa.Table:
        """Finds the clusters that have this id, in any letter case, or these words."""
        if text not in self._searches:
            sql = """FROM clusters WHERE lower(entity_id) = lower(?)
                OR entity_id IN (SELECT entity_id FROM members WHERE row IN (FROM found))"""
            found = self.run.records.rows_holding(text)
            self._searches[text] = self.query_table(sql, [text], found=found)
        return self._searches[text]

    def named(self, entity_ids: Iterable[str]) -> dict[str, Cluster]:
        rows = self.query("FROM clusters WHERE entity_id IN (FROM ids)", ids=texts(entity_ids))
        return {row[0]: Cluster(*row) for row in rows}

    def has(self, entity_id: str) -> bool:
        return bool(self.named([entity_id]))

    def get_or_404(self, entity_id: str) -> Cluster:
        if cluster := self.named([entity_id]).get(entity_id):
            return cluster
        raise Http404("The current clusters have no such entity.")

    def rows_of(self, entity_ids: Iterable[str]) -> dict[int, str]:
        """Gives the records of these entities, in order, and the entity of each."""
        sql = "FROM members WHERE entity_id IN (FROM ids) ORDER BY row"
        return dict(self.query(sql, ids=texts(entity_ids)))

    def records_of(self, entity_id: str) -> dict[int, RecordRef]:
        return self.run.records.refs_at(self.rows_of([entity_id]))

    def entities_at(self, rows: Iterable[int]) -> dict[int, str]:
        return dict(self.query(f"FROM members WHERE row IN {listed(rows)}"))

    def entities_of(self, refs: Iterable[RecordRef]) -> dict[RecordRef, str]:
        """Gives each record's entity. Those that came after the run are left out."""
        rows = self.run.records.rows_of(refs)
        entities = self.entities_at(rows.values())
        return {ref: entities[row] for ref, row in rows.items()}

    ids_of = entities_of

    def every_id(self, rows: Ints | None = None) -> pa.Array:
        """Gives the entity of each record, or of those at some rows in rising order."""
        ids, moved = load_entity_ids(self.run, rows), self._edits["moved"]
        if not len(moved):
            return ids
        rows = np.arange(len(ids)) if rows is None else rows
        return pc.coalesce(
            moved["entity_id"].combine_chunks().take(pc.index_in(rows, moved["row"])), ids
        )

    def numbers(self) -> Ints:
        """Gives the records of each cluster one number, which is quicker to read than their id."""
        numbers, moved = load_cluster_numbers(self.run).copy(), self._edits["moved"]
        edited = codes_of(moved["entity_id"].combine_chunks())
        numbers[moved["row"].to_numpy()] = self.run.cluster_count + edited
        return numbers

    def table(self, rows: Ints | None = None) -> pa.Table:
        names = self.run.records.names(rows)
        return pa.table([names.sources, names.ids, self.every_id(rows)], CLUSTER_COLUMNS)

    @property
    def _tables(self) -> dict[str, Path | pa.Table]:
        return {
            "run_clusters": self.run.folder / CLUSTERS_FILE,
            "run_members": self.run.folder / MEMBERS_FILE,
            "records": self.run.records.names_path,
            **self._edits,
        }

    @cached_property
    def _edits(self) -> dict[str, pa.Table]:
        edited = list(self.run.edited.all())
        summaries = [each.summary or {"entity_id": each.entity_id, "size": 0} for each in edited]
        moved = {
            "row": pa.array([row for each in edited for row in each.rows], pa.int64()),
            "entity_id": pa.array([x.entity_id for x in edited for _ in x.rows], pa.string()),
        }
        return {"edited": pa.Table.from_pylist(summaries, SUMMARY), "moved": pa.table(moved)}


def cluster_count(run: ClusterRun) -> int:
    return len(Clusters(run)) if run.edited.exists() else run.cluster_count


def texts(values: Iterable[str]) -> pa.Table:
    return pa.table({"text": pa.array(list(values), pa.string())})


def numbered(ids: pa.Array) -> tuple[Ints, pa.Array]:
    """Numbers each record's cluster in the order of the ids, -1 for null, and gives the ids."""
    encoded = ids.dictionary_encode()
    order = pc.sort_indices(encoded.dictionary)
    places = np.append(np.argsort(order.to_numpy()), -1)
    return places[encoded.indices.fill_null(-1).to_numpy()], encoded.dictionary.take(order)


@dataclass(frozen=True)
class ClusterList:
    """Lists some clusters, the riskiest first. A paginator reads only the slice that it shows."""

    clusters: Clusters
    where: str = "true"
    """This is SQL of our own, which may name `tables`."""
    tables: dict[str, pa.Table] | None = None
    containing: str = ""

    def __len__(self) -> int:
        return self._count

    @cached_property
    def _count(self) -> int:
        return int(self._query("SELECT count(*)")[0][0])

    def __getitem__(self, part: slice) -> list[Cluster]:
        start = part.start or 0
        order = f"ORDER BY -risk, entity_id LIMIT {part.stop - start:d} OFFSET {start:d}"
        return [Cluster(*row) for row in self._query("", order)]

    def after(self, cluster: Cluster, but: Iterable[str] = ()) -> Cluster | None:
        """Gives the next one in the list's order, or else its first, passing over some ids."""
        ending = """AND NOT list_contains(?, entity_id)
            ORDER BY (-risk, entity_id) < (?, ?), -risk, entity_id LIMIT 1"""
        rows = self._query("", ending, [cluster.entity_id, *but], -cluster.risk, cluster.entity_id)
        return Cluster(*rows[0]) if rows else None

    def _query(self, select: str, ending: str = "", *last: object) -> list[Any]:
        sql, tables = f"{select} FROM clusters WHERE ({self.where}) {ending}", self.tables or {}
        if self.containing:
            return query(sql, last, clusters=self.clusters.holding(self.containing), **tables)
        return self.clusters.query(sql, last, **tables)
