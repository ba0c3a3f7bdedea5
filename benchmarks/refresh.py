"""Refreshes of generated customers against a full run with the same model, and the ids they move.

Each day adds, edits and removes a third of a per cent of the records.
"""

import argparse

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from generated import customer_files

from mastering.engine.comparing.index import RecordIndex
from mastering.engine.core.decisions import Decisions
from mastering.engine.core.records import Records, SourceTable
from mastering.engine.core.schema import Schema
from mastering.engine.evaluation import steps
from mastering.engine.identity.entity_ids import assign_ids
from mastering.engine.preparing.mapping import with_source
from mastering.engine.preparing.prepare import Prepared, prepare
from mastering.engine.reading.differences import rows_with
from mastering.engine.reading.options import ReadOptions
from mastering.engine.reading.sources import read_source
from mastering.engine.refreshing.cleaning import clean_again
from mastering.engine.refreshing.matching import OldMatches, match_again
from mastering.engine.refreshing.pairs import OldPairs, carry_pairs
from mastering.engine.refreshing.stored import Stored
from mastering.engine.rules.data import Data
from mastering.engine.settings import Outputs

_NOTHING = Decisions({})


def stored(originals: Records, prepared: Prepared) -> Stored:
    return Stored(prepared, lambda names, rows: {x: originals.values[x].take(rows) for x in names})


def a_days_changes(crm: SourceTable, day: int, count: int) -> tuple[pa.Array, SourceTable]:
    """The file is in random order. Its last rows arrive late; an edit loses a phone."""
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
    data, index = Data.of(originals, prepared, dict), RecordIndex(prepared.records)
    blocking = steps.suggest_blocking(index)
    generated = steps.find_pairs(index, blocking)
    candidates = steps.weigh_pairs(index, generated, 0)
    matches = steps.resolve(candidates, _NOTHING, 0)
    model, (ids, minted) = matches.model, assign_ids(matches.clustering.cluster_of, [], 0)
    moved, scores, scored = 0, candidates.unsupervised_scores, matches.with_linked
    for day in range(days):
        cluster_of, (leaving, arriving) = (
            matches.clustering.cluster_of,
            a_days_changes(crm, day, count),
        )
        carried, prepared, _ = clean_again(stored(originals, prepared), "crm", leaving, arriving)
        staying = rows_with(tables["crm"], leaving, invert=True)
        tables["crm"] = SourceTable(
            pa.concat_arrays([staying.ids, arriving.ids]),
            pa.concat_tables([staying.values, arriving.values]),
        )
        originals = Records.union(schema, tables)
        data, measured = Data.of(originals, prepared, dict), candidates.similarities.values
        old = OldPairs(generated, scores, candidates.unsupervised, measured.copy)
        new = carry_pairs(carried, old, blocking)
        generated, scores, candidates = new.generated, new.scores, new.candidates
        unbound = np.zeros(len(cluster_of), bool)
        earlier = OldMatches(model, model.threshold, *scored, cluster_of, unbound)
        matches = match_again(data, new, earlier, Outputs(), _NOTHING, [], 0)
        scored = matches.scored
        before = ids.take(cluster_of).take(
            pa.array(carried.old_row_of, mask=carried.old_row_of < 0)
        )
        ids, minted = assign_ids(matches.clustering.cluster_of, [before], minted)
        moved += pc.not_equal(before, ids.take(matches.clustering.cluster_of)).true_count

    data = Data.of(originals, prepare(originals), dict)
    index, unsupervised = RecordIndex(data.prepared), candidates.unsupervised
    afresh = steps.weigh_pairs(index, steps.find_pairs(index, blocking), fitted=unsupervised)
    full = steps.resolve(afresh, _NOTHING, 0).clustering.cluster_of
    differing = steps.share_changed(originals, full, matches.clustering.cluster_of)
    print(f"{len(originals):,} records, {days} days. Ids that moved: {moved:,}.")
    print(f"Records with the cluster that a full run gives them: {1 - differing:.3%}.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=1_000_000)
    parser.add_argument("--days", type=int, default=1)
    main(**vars(parser.parse_args()))
