"""Tells which records the ids have had, in the form that `identify` takes."""

from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.backends.dataset import Dataset
from mastering.engine.backends.partitions import Backend, Partitions
from mastering.engine.core.arrays import Mask
from mastering.engine.core.records import Records
from mastering.engine.identity.claims import ids_for, ids_in, of_unchanged
from mastering.entities.models import ClusterRun, Series
from mastering.entities.queries.published import SPANS, Published


def holdings_to_heed(run: ClusterRun, series: Series, among: pa.Table | None = None) -> pa.Table:
    return _to_heed(run).holdings(series, among)


def _to_heed(run: ClusterRun) -> Published:
    """Gives no ids where adopted ones replace those of publications that were all rolled back."""
    published = Published.of(run.project)
    is_replaced = run.ids_adopted_from and not published.current
    return replace(published, spans=SPANS.empty_table()) if is_replaced else published


def claims_on(records: Records, holdings: pa.Table, series: Series) -> list[pa.Array]:
    """Gives each record's id in the current publication, and then its retired ids."""
    is_current = pc.field("is_current")
    current = holdings.filter(is_current & pc.field("id").is_valid())
    retired = _listed(holdings.filter(~is_current), series)
    return [ids_for(records, table, series) for table in (current, retired)]


def _listed(holdings: pa.Table, series: Series) -> pa.Table:
    """Gives a row for each record that still has its name, with a list of its ids."""
    names, named = ["source", "id"], holdings.filter(pc.field("id").is_valid())
    by_record = named.sort_by(series.value).group_by(names, use_threads=False)
    lists = by_record.aggregate([(series.value, "list")]).select([*names, f"{series}_list"])
    return lists.rename_columns([*names, series.value])


def claims_in(
    run: ClusterRun,
    records: Dataset[Records],
    series: Series,
    before: Dataset[pa.Array] | None,
    is_fresh: Dataset[Mask] | None,
    *,
    is_published: bool = False,
) -> list[Dataset[pa.Array]]:
    """Gives the published claims, the ids in the run `before`, and those of unchanged records.

    If that run `is_published` as it stands, the published ids need not be looked up.
    """
    backend, published = records.backend, _to_heed(run)

    def claim(tables: Partitions[pa.Table]) -> Dataset[pa.Array] | None:
        return ids_in(records, tables, series.value) if tables.total(len) else None

    retired = claim(in_pieces(_listed(published.retired(series), series), backend))
    if is_published:
        claims = [before, retired]
    else:
        claims = [claim(backend.distribute(published.current_ids(series))), retired, before]
    if before and is_fresh and is_fresh.partitions.total(lambda own: int(own.sum())):
        claims.append(before.join(is_fresh, of_unchanged))
    return [each for each in claims if each]


def in_pieces(table: pa.Table, backend: Backend) -> Partitions[pa.Table]:
    size = len(table) // backend.partitions_for(table.nbytes) + 1
    return backend.distribute(table.slice(start, size) for start in range(0, len(table) + 1, size))
