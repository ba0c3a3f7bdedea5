"""The tables that a run gives its users, the same from the command line as from the web app."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.arrays import Ints
from mastering.engine.core.decisions import Override
from mastering.engine.core.records import BETWEEN_VALUES, Records
from mastering.engine.core.writing import Rows
from mastering.engine.preparing.prepare import Prepared
from mastering.engine.survivorship.golden import OVERRIDDEN, Golden
from mastering.engine.survivorship.rules import Survivorship

CLUSTER_COLUMNS = ("source", "id", "entity_id")
LINEAGE_COLUMNS = ("entity_id", "attribute", "value", "source", "id", "rule")


@dataclass(frozen=True)
class Entities:
    """Records in their clusters. Tables with a row per entity are in the order of `ids`."""

    originals: Records
    prepared: Prepared
    cluster_of: Ints
    ids: pa.Array
    """Of each cluster."""
    rules: Survivorship
    overrides: Sequence[Override] = ()
    group_ids: pa.Array | None = None
    """Of each record, where graded rules found households or companies."""

    @cached_property
    def usable(self) -> Records:
        return self.prepared.usable(self.originals)

    @cached_property
    def golden(self) -> Golden:
        return Golden(
            self.usable, self.prepared.records, self.cluster_of, self.rules, self.overrides
        )

    def clusters_table(self) -> pa.Table:
        return clusters_table(self.originals, self.ids.take(self.cluster_of), self.group_ids)

    def golden_table(self) -> pa.Table:
        values = {name: column.values for name, column in self.golden.columns.items()}
        table = beside({"entity_id": self.ids}, values)
        if self.group_ids is None:
            return table
        groups = self.group_ids.take(np.unique(self.cluster_of, return_index=True)[1])
        return beside(
            dict(zip(table.column_names, table.columns, strict=True)), {"group_id": groups}
        )

    def lineage(self) -> Rows:
        """Where each golden value came from, an attribute at a time."""
        return Rows(LINEAGE_COLUMNS, self._lineage_batches(self.golden))

    def _lineage_batches(self, golden: Golden) -> Iterator[Sequence[pa.Array]]:
        records, reasons = self.originals, pa.array(golden.reasons)
        for name, column in golden.columns.items():
            donors = pa.array(column.donors, mask=column.donors < 0)
            columns = [self.ids, pa.repeat(name, len(self.ids)), column.values]
            columns += [
                records.sources.take(donors),
                records.ids.take(donors),
                reasons.take(column.reasons),
            ]
            # A value that a verifier blanked is accounted for too.
            is_overridden = column.reasons == golden.reasons.index(OVERRIDDEN)
            is_listed = pc.or_(column.values.is_valid(), is_overridden)
            table = pa.table(columns, names=LINEAGE_COLUMNS).filter(is_listed)
            yield from Rows.of_table(table).batches


def clusters_table(records: Records, ids: pa.Array, group_ids: pa.Array | None = None) -> pa.Table:
    table = pa.table([records.sources, records.ids, ids], names=CLUSTER_COLUMNS)
    return table if group_ids is None else table.append_column("group_id", group_ids)


def prepared_table(prepared: Records) -> pa.Table:
    """A row per record."""
    values = {name: pc.binary_join(each, BETWEEN_VALUES) for name, each in prepared.values.items()}
    return beside({"source": prepared.sources, "id": prepared.ids}, values)


def ignored_table(prepared: Prepared) -> pa.Table:
    """A row for each value that counts as missing."""
    records, ignored = prepared.records, prepared.ignored.sort_by("row")
    names = {"source": records.sources.take(ignored["row"]), "id": records.ids.take(ignored["row"])}
    return pa.table({**names, **{each: ignored[each] for each in ("attribute", "value", "reason")}})


def beside(fixed: dict[str, pa.Array], more: dict[str, pa.Array]) -> pa.Table:
    """One table, in which a later column that repeats a name gets another."""
    columns = dict(fixed)
    for name, values in more.items():
        while name in columns:
            name = f"{name} (2)"
        columns[name] = values
    return pa.table(columns)
