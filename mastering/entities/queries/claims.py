"""Tells which records the ids have had, in the form that `identify` takes."""

from collections.abc import Iterator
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
    is_fresh: Dataset[Mask] | None,
) -> list[Dataset[pa.Array]]:
    """Gives the published claims, the ids in the run `before`, and those of unchanged records."""
    backend, retired = records.backend, []

    def current() -> Iterator[pa.Table]:
        for piece in _to_heed(run).holdings_in_pieces(series):
            retired.append(piece.filter(~pc.field("is_current")))
            yield claim_tables(piece, series)[0]

    held = backend.distribute(current())
    tables = held, in_pieces(claim_tables(pa.concat_tables(retired), series)[1], backend)
    claims = [ids_in(records, each, series.value) for each in tables if each.total(len)]
    if before:
        claims.append(before)
        if is_fresh and is_fresh.partitions.total(lambda own: int(own.sum())):
            claims.append(before.join(is_fresh, of_unchanged))
    return claims


def in_pieces(table: pa.Table, backend: Backend) -> Partitions[pa.Table]:
    size = len(table) // backend.partitions_for(table.nbytes) + 1
    return backend.distribute(table.slice(start, size) for start in range(0, len(table) + 1, size))
