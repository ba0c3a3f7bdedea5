"""Tells what every publication held, even one that was rolled back or whose files are pruned."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import pyarrow as pa

from mastering.engine.core.records import RecordRef
from mastering.entities.models import Ledger, Publication, Series
from mastering.entities.queries.clusters import texts
from mastering.projects.models import Project
from mastering.projects.sql import query_pieces, query_table

SPANS = pa.schema(
    dict.fromkeys(("source", "id", *Series.values), pa.string())
    | dict.fromkeys(("since", "until"), pa.int32())
)
"""A record had these ids in the publications from `since` to `until`. An erased one has no name."""


@dataclass(frozen=True)
class Published:
    spans: Path | pa.Table
    numbers: list[int]
    """These are the numbers of the publications that the spans cover."""
    current: int
    """This is the number of the current publication, or 0."""

    @classmethod
    def of(cls, project: Project) -> Self:
        ledger, current = Ledger.current(project), Publication.current(project)
        if ledger is None:
            return cls(SPANS.empty_table(), [], 0)
        return cls(ledger.path, ledger.numbers, current.number if current else 0)

    @property
    def newest(self) -> int:
        return max(self.numbers, default=0)

    def holdings(self, series: Series, among: pa.Table | None = None) -> pa.Table:
        """Gives the ids' records, in the current publication or else the last that had each."""
        return self._holdings(series, among, "FROM held WHERE is_current UNION ALL FROM retired")

    def retired(self, series: Series) -> pa.Table:
        """Gives the holdings of the ids that the current publication lacks."""
        return self._holdings(series, None, "FROM retired")

    def current_ids(self, series: Series) -> Iterator[pa.Table]:
        """Gives each record of the current publication with its id, in pieces."""
        sql = f"""SELECT source, id, {series} FROM spans
            WHERE {_in(self.current)} AND id IS NOT NULL AND {series} IS NOT NULL"""
        return query_pieces(sql, spans=self.spans)

    def _holdings(self, series: Series, among: pa.Table | None, wanted: str) -> pa.Table:
        only = f"{series} IN (FROM among)" if among is not None else f"{series} IS NOT NULL"
        sql = f"""WITH held AS NOT MATERIALIZED (
                SELECT source, id, {series}, until, {_in(self.current)} AS is_current
                FROM spans WHERE {only}
            ), retired AS (
                FROM (FROM held WHERE NOT is_current) AS past
                ANTI JOIN (FROM held WHERE is_current) AS present USING ({series})
                QUALIFY until = max(until) OVER (PARTITION BY {series})
            ) SELECT * EXCLUDE (until) FROM ({wanted})"""
        return query_table(sql, spans=self.spans, among=texts([]) if among is None else among)

    def records_of(self, series: Series, an_id: str) -> list[RecordRef] | None:
        """Gives one id's records as `holdings` does, or None if it was never published."""
        held = self.holdings(series, texts([an_id]))
        return refs_in(held) if len(held) else None

    def ever_held_by(self, entity_ids: pa.Table) -> pa.Table:
        return query_table(
            "FROM spans WHERE entity_id IN (FROM ids)", spans=self.spans, ids=entity_ids
        )

    def ever_holding(self, series: Series, records: pa.Table) -> pa.Table:
        """Gives the ids that any of these records has been published under."""
        sql = f"SELECT DISTINCT {series} FROM spans SEMI JOIN records USING (source, id)"
        return query_table(sql, spans=self.spans, records=records)

    def is_restored(self, series: Series, an_id: str) -> bool:
        """Tells whether an id is published only because a later publication was rolled back."""
        sql = f"""SELECT 1 FROM spans WHERE {series} = ? AND id IS NOT NULL
            HAVING bool_or({_in(self.current)}) AND max(until) < ?"""
        return len(query_table(sql, [an_id, self.newest], spans=self.spans)) > 0

    def ids_only_in(
        self, series: Series, number: int, other: int, new_too: bool = True
    ) -> list[str]:
        """Gives one publication's ids that another lacks.

        New ones are those that only the newest has.
        """
        sql = f"""SELECT {series} FROM spans WHERE {series} IS NOT NULL GROUP BY 1
            HAVING bool_or({_in(number)}) AND NOT bool_or({_in(other)}) AND (? OR min(since) < ?)
            ORDER BY 1"""
        found = query_table(sql, [new_too, self.newest], spans=self.spans)
        ids: list[str] = found[series].to_pylist()
        return ids

    def changes(self, series: Series, since: int) -> Iterator[pa.Table]:
        """Lists the changes from any publication, or from nothing at 0, to the current one."""

        def only_in(number: int, other: int) -> str:
            return f"""SELECT source, id, {series} FROM spans WHERE {_in(number)}
                AND NOT {_in(other)} AND id IS NOT NULL AND {series} IS NOT NULL"""

        changed = id_changes(only_in(since, self.current), only_in(self.current, since), series)
        return query_pieces(f"{changed} ORDER BY source, id", spans=self.spans)


def id_changes(before: str, after: str, series: Series = Series.ENTITY) -> str:
    """Writes the SQL for the records that are new, removed, or under another id.

    Both arguments are SQL of our own, for tables of clusters.
    """
    old, new = f"earlier.{series}", f"later.{series}"
    return f"""SELECT source, id,
        CASE WHEN {old} IS NULL THEN 'new' WHEN {new} IS NULL THEN 'removed' ELSE 'changed' END
            AS change, {old} AS old_{series}, {new}
        FROM ({before}) AS earlier FULL JOIN ({after}) AS later USING (source, id)
        WHERE {old} IS DISTINCT FROM {new}"""


def refs_in(table: pa.Table) -> list[RecordRef]:
    named = table.select(["source", "id"]).drop_null().to_pydict()
    return sorted(map(RecordRef, named["source"], named["id"]))


def _in(number: int) -> str:
    return f"({number:d} BETWEEN since AND until)"
