"""Makes the tables that a run gives its users, alike for the command line and the web app."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.amounts import LIKE_AN_AMOUNT
from mastering.engine.core.arrays import Ints, Mask
from mastering.engine.core.caching import cached_property
from mastering.engine.core.decisions import Override
from mastering.engine.core.own_columns import giving_way
from mastering.engine.core.records import BETWEEN_VALUES, Records
from mastering.engine.core.threads import in_threads
from mastering.engine.core.values import as_mask, gather
from mastering.engine.preparing.prepare import Prepared
from mastering.engine.preparing.text import blank_to_null
from mastering.engine.survivorship.formats import Formats
from mastering.engine.survivorship.golden import Golden
from mastering.engine.survivorship.offers import Quality
from mastering.engine.survivorship.picking import Picker
from mastering.engine.survivorship.rules import Survivorship

CLUSTER_COLUMNS = ("source", "id", "entity_id")
WARNING_COLUMNS = ("entity_id", "attribute", "value", "warning")
LINEAGE_COLUMNS = (
    "entity_id",
    "attribute",
    "value",
    "source",
    "id",
    "rule",
    "other_values",
    "warning",
)
_CLUSTERS_A_BATCH = 20_000


@dataclass(frozen=True)
class Entities:
    """Holds records in their clusters. Tables with a row per entity are in the order of `ids`."""

    originals: Records
    prepared: Prepared
    cluster_of: Ints
    ids: pa.Array
    """Each cluster has its entity id here."""
    rules: Survivorship
    overrides: Sequence[Override] = ()
    group_ids: pa.Array | None = None
    """Each record has its group's id, where the run found households or companies."""
    formats: Formats | None = None
    """These are the formats of all the records, where only some are here."""

    @cached_property
    def picker(self) -> Picker:
        return Picker(self.originals, self.prepared, self.cluster_of, self.formats)

    @cached_property
    def golden(self) -> Golden:
        return Golden(self.picker, self.rules, self.overrides)

    @property
    def groups(self) -> pa.Array | None:
        """Gives the id of each entity's group, if the run found groups."""
        if self.group_ids is None:
            return None
        return self.group_ids.take(np.unique(self.cluster_of, return_index=True)[1])

    def golden_table(self) -> pa.Table:
        values = {name: column.values for name, column in self.golden.columns.items()}
        groups = {} if self.group_ids is None else {"group_id": self.groups}
        values = giving_way(values, ["entity_id", *groups])
        return pa.table({"entity_id": self.ids, **values, **groups})

    def warnings(self) -> tuple[Ints, pa.Table]:
        """Lists the golden values that a person should look at, and gives each one's cluster."""
        clusters, tables = [], []
        for name, column in self.golden.columns.items():
            at = np.flatnonzero(as_mask(column.warnings.is_valid()))
            columns = [self.ids.take(at), pa.repeat(name, len(at)), column.values.take(at)]
            clusters.append(at)
            tables.append(pa.table([*columns, column.warnings.take(at)], names=WARNING_COLUMNS))
        return by_cluster(clusters, tables)

    def lineage(self) -> tuple[Ints, pa.Table]:
        """Tells where each golden value came from and what it beat, beside the row's cluster.

        A cluster with no value to account for has no row.
        """
        golden, sources = self.golden, self.originals.sources
        reasons, names = pa.array(golden.reasons), [*golden.columns]
        is_listed = {name: self._is_accounted_for(name) for name in names}
        others = dict(zip(names, in_threads(self.other_values, names), strict=True))

        def lines(start: int, name: str) -> tuple[Ints, pa.Table]:
            at = start + np.flatnonzero(is_listed[name][start : start + _CLUSTERS_A_BATCH])
            column = golden.columns[name]
            donors = pa.array(column.donors[at], mask=column.donors[at] < 0)
            columns = [self.ids.take(at), pa.repeat(name, len(at)), column.values.take(at)]
            columns += [sources.take(donors), self.originals.ids.take(donors)]
            columns += [reasons.take(column.reasons[at]), others[name].take(at)]
            return at, pa.table([*columns, column.warnings.take(at)], names=LINEAGE_COLUMNS)

        def batch(start: int) -> tuple[Ints, pa.Table]:
            return by_cluster(*zip(*(lines(start, name) for name in names), strict=True))

        # Putting all the rows in order at once would hold them twice.
        starts = range(0, max(len(self.ids), 1), _CLUSTERS_A_BATCH)
        clusters, tables = zip(*in_threads(batch, starts), strict=True)
        return np.concatenate(clusters), pa.concat_tables(tables)

    def _is_accounted_for(self, attribute: str) -> Mask:
        """Tells which clusters have a value, or a blank that a verifier set or that beat one."""
        has_offers = self.picker.counts(self.picker.offers[attribute].quality > Quality.FILLER) > 0
        return has_offers | self.golden.is_overridden(attribute)

    def other_values(self, attribute: str) -> pa.Array:
        """Lists each cluster's values that its golden record does not show as they were written."""
        offers, shown = self.picker.offers[attribute], self.golden.columns[attribute].values
        cluster_of = self.cluster_of[offers.every_owner]
        is_other = ~as_mask(pc.equal(offers.every_text, shown.take(cluster_of)))
        may_repeat = LIKE_AN_AMOUNT if attribute in self.golden.sums else ""
        texts = offers.every_text.filter(is_other)
        lists = gather(cluster_of[is_other], texts, len(self.ids), may_repeat)
        return blank_to_null(pc.binary_join(lists, BETWEEN_VALUES))


def by_cluster(clusters: Sequence[Ints], tables: Sequence[pa.Table]) -> tuple[Ints, pa.Table]:
    """Makes one table, in the order of the clusters that are given beside the rows."""
    cluster_of = np.concatenate(clusters)
    order = np.argsort(cluster_of, kind="stable")
    return cluster_of[order], pa.concat_tables(tables).take(order)


def clusters_table(records: Records, ids: pa.Array, group_ids: pa.Array | None = None) -> pa.Table:
    table = pa.table([records.sources, records.ids, ids], names=CLUSTER_COLUMNS)
    return table if group_ids is None else table.append_column("group_id", group_ids)


def prepared_table(prepared: Records) -> pa.Table:
    """Lists the cleaned values, with a row for each record."""
    values = {name: pc.binary_join(each, BETWEEN_VALUES) for name, each in prepared.values.items()}
    return beside({"source": prepared.sources, "id": prepared.ids}, values)


def ignored_table(prepared: Prepared) -> pa.Table:
    """Gives a row for each value that counts as missing."""
    records, ignored = prepared.records, prepared.ignored.sort_by("row")
    names = {"source": records.sources.take(ignored["row"]), "id": records.ids.take(ignored["row"])}
    return pa.table({**names, **{each: ignored[each] for each in ("attribute", "value", "reason")}})


def beside(fixed: dict[str, pa.Array], more: dict[str, pa.Array]) -> pa.Table:
    """Makes one table, in which a later column that repeats a name gets another."""
    columns = dict(fixed)
    for name, values in more.items():
        while name in columns:
            name = f"{name} (2)"
        columns[name] = values
    return pa.table(columns)
