"""Compares refreshes of generated customers with a full run, and counts the ids that they move.

Each day adds, edits and removes a third of a per cent of the records.
"""

import argparse
import time

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from generated import customer_files

from benchmarks.evaluation import steps
from mastering.engine.backends.dataset import in_memory
from mastering.engine.clustering.stage import cluster_records
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.core.decisions import Decisions
from mastering.engine.core.pairs import Listed
from mastering.engine.core.records import Records, SourceTable
from mastering.engine.core.schema import Schema
from mastering.engine.identity.entity_ids import assign_ids
from mastering.engine.incremental.cleaning import refresh_cleaning
from mastering.engine.incremental.pairs import OldPairs, refresh_pairs
from mastering.engine.incremental.scores import OldClusters, refresh_scores
from mastering.engine.incremental.stored import Stored
from mastering.engine.preparing.mapping import with_source
from mastering.engine.preparing.prepare import Prepared, prepare
from mastering.engine.reading.differences import rows_with
from mastering.engine.reading.options import ReadOptions
from mastering.engine.reading.sources import read_source

_NOTHING = Decisions({})


def stored(originals: Records, prepared: Prepared) -> Stored:
    return Stored(prepared, lambda names, rows: {x: originals.values[x].take(rows) for x in names})


def a_days_changes(crm: SourceTable, day: int, count: int) -> tuple[pa.Array, SourceTable]:
    """Makes one day's changes.

    The file is in random order. Its last rows arrive late; an edit loses a phone.
    """
    added = np.arange(len(crm) - (day + 1) * count, len(crm) - day * count)
    edited, removed = np.split(np.arange(2 * day * count, 2 * (day + 1) * count), 2)
    rows = np.concatenate([added, edited])
    values, place = crm.values.take(rows), crm.values.column_names.index("phone")
    phones = pc.if_else(np.arange(len(rows)) < count, values["phone"], None)
    arriving = SourceTable(crm.ids.take(rows), values.set_column(place, "phone", phones))
    return crm.ids.take(np.concatenate([edited, removed])), arriving


def main(records: int, days: int) -> None:
    schema, tables = Schema(), {}
    for path in customer_files(records):
        tables[path.stem] = table = read_source(path, ReadOptions(id_column="id")).table
        schema = with_source(schema, path.stem, table.values, duplicate_free=False)
    crm, count = tables["crm"], records // 300
    tables["crm"] = SourceTable(crm.ids[: -days * count], crm.values[: len(crm) - days * count])
    originals = Records.union(schema, tables)
    prepared = prepare(originals)
    index = RecordIndex(prepared.records)
    blocking = steps.suggest_blocking(index)
    blocked = steps.find_pairs(index, blocking)
    candidates = steps.weigh_pairs(index, blocked, 0)
    first = steps.resolve(candidates, _NOTHING, 0)
    model, scored, cluster_of = first.model, first.with_linked, first.clustering.cluster_of
    listed = Listed(*blocked.finds.only(), candidates.unsupervised_scores)
    moved, (ids, minted), seconds = 0, assign_ids(cluster_of, [], 0), 0.0
    for day in range(days):
        leaving, arriving = a_days_changes(crm, day, count)
        seconds -= time.process_time()
        delta, prepared, _ = refresh_cleaning(stored(originals, prepared), "crm", leaving, arriving)
        measured, leader_of = candidates.similarities.values, np.arange(len(delta.old))
        old = OldPairs(listed, leader_of, candidates.unsupervised, measured.copy)
        new = refresh_pairs(delta, old, blocking)
        earlier = OldClusters(
            model, model.threshold, scored, cluster_of, np.zeros(len(delta.old), bool)
        )
        scores, _ = refresh_scores(new, earlier, _NOTHING, None, 0)
        clusters = cluster_records(in_memory(delta.new), scores, _NOTHING).components.only()
        seconds += time.process_time()

        before = ids.take(cluster_of).take(pa.array(delta.old_row_of, mask=delta.old_row_of < 0))
        scored, cluster_of, candidates = clusters.scored, clusters.cluster_of, new.candidates
        listed = Listed(*new.blocked.finds.only(), new.scored.scores)
        ids, minted = assign_ids(cluster_of, [before], minted)
        moved += pc.not_equal(before, ids.take(cluster_of)).true_count
        staying = rows_with(tables["crm"], leaving, invert=True)
        tables["crm"] = SourceTable(
            pa.concat_arrays([staying.ids, arriving.ids]),
            pa.concat_tables([staying.values, arriving.values]),
        )
        originals = Records.union(schema, tables)

    index, unsupervised = RecordIndex(prepare(originals).records), candidates.unsupervised
    afresh = steps.weigh_pairs(index, steps.find_pairs(index, blocking), fitted=unsupervised)
    full = steps.resolve(afresh, _NOTHING, 0).clustering.cluster_of
    differing = steps.share_changed(originals, full, cluster_of)
    print(f"{len(originals):,} records, {days} days. Ids that moved: {moved:,}.")
    print(f"CPU seconds a day, from cleaning to clusters: {seconds / days:.2f}.")
    print(f"Records with the cluster that a full run gives them: {1 - differing:.3%}.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=1_000_000)
    parser.add_argument("--days", type=int, default=1)
    main(**vars(parser.parse_args()))
