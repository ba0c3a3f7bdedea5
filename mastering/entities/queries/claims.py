"""Which records the ids have had, in the form that `assign_ids` takes."""

import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.arrays import Mask
from mastering.engine.core.records import Records
from mastering.entities.models import ClusterRun, Series
from mastering.entities.queries.changes import ids_for
from mastering.entities.queries.published import Published


def holdings_to_heed(run: ClusterRun, series: Series, among: pa.Table | None = None) -> pa.Table:
    published = Published.of(run.project)
    held = published.holdings(series, among)
    # Adopted ids replace those of publications that were all rolled back.
    return held[:0] if run.ids_adopted_from and not published.current else held


def claim_tables(holdings: pa.Table, series: Series) -> list[pa.Table]:
    """Each record's id in the current publication; then a list of the retired ids that it had."""
    is_current, names = pc.field("is_current"), ["source", "id"]
    named = holdings.filter(pc.field("id").is_valid())
    retired = named.filter(~is_current).sort_by(series.value).group_by(names, use_threads=False)
    lists = retired.aggregate([(series.value, "list")]).select([*names, f"{series}_list"])
    columns = [*names, series.value]
    return [named.filter(is_current).select(columns), lists.rename_columns(columns)]


def claims_on(records: Records, holdings: pa.Table, series: Series) -> list[pa.Array]:
    return [ids_for(records, table, series) for table in claim_tables(holdings, series)]


def published_claims(run: ClusterRun, records: Records, series: Series) -> list[pa.Array]:
    return claims_on(records, holdings_to_heed(run, series), series)


def earlier_claims(before: pa.Array, is_fresh: Mask) -> list[pa.Array]:
    """From the ids in the run before. In a tie, one stays with the records that are unchanged."""
    return [before, pc.if_else(is_fresh, None, before)] if is_fresh.any() else [before]
