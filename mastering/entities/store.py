"""A cluster run's folder: each record's entity, a summary of each cluster, and golden records."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from mastering.engine.core.arrays import Ints
from mastering.engine.core.records import RecordRef, Records
from mastering.engine.identity.entity_ids import NO_ENTITY
from mastering.engine.pipeline import Resolution
from mastering.engine.results import clusters_table, golden_table
from mastering.entities.models import ClusterRun
from mastering.entities.queries import CLUSTERS_FILE, GOLDEN_FILE, MEMBERS_FILE, fingerprint
from mastering.sources.prepared import ORIGINALS_FILE, read_prepared, read_records

_PREVIEW_CHARACTERS = 160


def save_clusters(run: ClusterRun, resolution: Resolution, entity_of: Ints) -> None:
    folder, schema = run.pair_run.folder, run.pair_run.schema_version.schema
    originals, prepared = (
        read_records(folder / ORIGINALS_FILE, schema),
        read_prepared(folder, schema),
    )
    run.create_folder()
    members = clusters_table(originals, entity_of).append_column("entity", pa.array(entity_of))
    golden = golden_table(originals, prepared, entity_of)
    pq.write_table(members, run.folder / MEMBERS_FILE)
    pq.write_table(golden, run.folder / GOLDEN_FILE)
    pq.write_table(_summaries(originals, golden, resolution, entity_of), run.folder / CLUSTERS_FILE)


def entities_before(run: ClusterRun | None, records: Records) -> Ints:
    """The number of the entity that each of these records had in an earlier run."""
    before = np.full(len(records), NO_ENTITY)
    if run is not None:
        members = pq.ParquetFile(run.folder / MEMBERS_FILE).read()
        rows = records.rows_of(_refs(members["source"], members["id"]))
        before[rows[rows >= 0]] = members["entity"].to_numpy()[rows >= 0]
    return before


def _summaries(
    originals: Records, golden: pa.Table, resolution: Resolution, entity_of: Ints
) -> pa.Table:
    """In the order of the golden records."""
    cluster_of = np.unique(entity_of, return_inverse=True)[1]
    members: list[list[RecordRef]] = [[] for _ in range(len(golden))]
    for cluster, ref in zip(
        cluster_of.tolist(), _refs(originals.sources, originals.ids), strict=True
    ):
        members[cluster].append(ref)

    inside = resolution.pairs.share(cluster_of)
    scored_cluster = cluster_of[resolution.pairs.left[inside]]
    scored = np.bincount(scored_cluster, minlength=len(golden))
    total = np.bincount(scored_cluster, resolution.scores[inside], len(golden))

    # Values that most records have say the most about a cluster at a glance.
    shown = sorted(golden.columns[1:], key=lambda column: column.null_count > len(column) / 2)
    return pa.table(
        {
            "entity_id": golden["entity_id"],
            "size": np.bincount(cluster_of),
            "score": pa.array(total / scored.clip(min=1), mask=scored == 0),
            "preview": pc.utf8_slice_codeunits(_joined(shown), 0, _PREVIEW_CHARACTERS),
            "fingerprint": [fingerprint(refs) for refs in members],
        }
    )


def _joined(columns: list[pa.ChunkedArray]) -> pa.ChunkedArray:
    pieces = [pc.binary_join_element_wise(each, "", " · ").fill_null("") for each in columns]
    return pc.utf8_rtrim(pc.binary_join_element_wise(*pieces, ""), " ·")


def _refs(sources: pa.Array, ids: pa.Array) -> list[RecordRef]:
    return list(map(RecordRef, sources.to_pylist(), ids.to_pylist()))
