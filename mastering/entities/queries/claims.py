"""Tells which records the ids have had, in the form that `identify` takes."""

import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.backends.dataset import Dataset
from mastering.engine.backends.partitions import Backend, Partitions
from mastering.engine.core.records import Records
from mastering.engine.identity.claims import ids_for, ids_in, of_unchanged
from mastering.engine.incremental.delta import Delta
from mastering.entities.models import ClusterRun, Series
from mastering.entities.queries.published import Published


def holdings_to_heed(run: ClusterRun, series: Series, among: pa.Table | None = None) -> pa.Table:
    published = Published.of(run.project)
    held = published.holdings(series, among)
    # Adopted ids replace those of publications that were all rolled back.
    return held[:0] if run.ids_adopted_from and not published.current else held


def claim_tables(holdings: pa.Table, series: Series) -> list[pa.Table]:
    """Gives each record's id in the current publication, and then its retired ids."""
    is_current, names = pc.field("is_current"), ["source", "id"]
    named = holdings.filter(pc.field("id").is_valid())
    retired = named.filter(~is_current).sort_by(series.value).group_by(names, use_threads=False)
    lists = retired.aggregate([(series.value, "list")]).select([*names, f"{series}_list"])
    columns = [*names, series.value]
    return [named.filter(is_current).select(columns), lists.rename_columns(columns)]


def claims_on(records: Records, holdings: pa.Table, series: Series) -> list[pa.Array]:
    return [ids_for(records, table, series) for table in claim_tables(holdings, series)]


def claims_in(
    run: ClusterRun,
    records: Dataset[Records],
    series: Series,
    before: Dataset[pa.Array] | None,
    delta: Delta | None,
) -> list[Dataset[pa.Array]]:
    """Gives the published claims, the ids in the run `before`, and those of unchanged records."""
    tables = claim_tables(holdings_to_heed(run, series), series)
    claims = [
        ids_in(records, in_pieces(x, records.backend), series.value) for x in tables if len(x)
    ]
    if before:
        claims.append(before)
        if delta and delta.is_fresh.any():
            claims.append(before.join(records.divided(delta.is_fresh), of_unchanged))
    return claims


def in_pieces(table: pa.Table, backend: Backend) -> Partitions[pa.Table]:
    size = len(table) // backend.partitions_for(table.nbytes) + 1
    return backend.distribute(table.slice(start, size) for start in range(0, len(table) + 1, size))
