"""Refreshes of generated customers against a full run with the same model, and the ids they move.

Each day adds, edits and removes a third of a per cent of the records.
"""

import argparse

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from generated import customer_files

from mastering.engine import pipeline
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.comparing.similarities import compare
from mastering.engine.core.decisions import Decisions
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.records import Records, SourceTable
from mastering.engine.core.schema import Schema
from mastering.engine.identity.entity_ids import assign_ids
from mastering.engine.learning.candidates import Candidates
from mastering.engine.learning.report import change_between
from mastering.engine.matching import Data, match_by_learning
from mastering.engine.preparing.mapping import with_source
from mastering.engine.preparing.prepare import prepare
from mastering.engine.reading.options import ReadOptions
from mastering.engine.reading.sources import read_source
from mastering.engine.refreshing import Carried, carry_pairs, match_again
from mastering.engine.settings import Matching

_NOTHING = Decisions({})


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
    data = Data(originals, prepare(originals).records, dict)
    index = RecordIndex(data.prepared)
    blocking = pipeline.suggest_blocking(index, Pairs.union([]), 0)
    generated = pipeline.find_pairs(index, blocking)
    candidates = pipeline.weigh_pairs(index, generated, 0)
    matches = match_by_learning(data, candidates, Matching(), _NOTHING, 0)
    model, (ids, minted) = matches.learnt.model, assign_ids(matches.clustering.cluster_of, [], 0)
    moved = 0
    for day in range(days):
        old, before = data, ids.take(matches.clustering.cluster_of)
        originals = old.originals.patched("crm", *a_days_changes(crm, day, count))
        data = Data(originals, prepare(originals).records, dict)
        carried, scored = Carried(old.prepared, data.prepared), (matches.pairs, matches.scores)
        generated, candidates = carry_pairs(carried, generated, candidates, blocking)
        matches = match_again(data, candidates, carried, scored, model, Matching(), _NOTHING, 0)
        before = before.take(pc.index_in(originals.ids, old.originals.ids))
        ids, minted = assign_ids(matches.clustering.cluster_of, [before], minted)
        moved += pc.not_equal(before, ids.take(matches.clustering.cluster_of)).true_count

    index, baseline = RecordIndex(data.prepared), candidates.baseline
    pairs = pipeline.find_pairs(index, blocking).pairs
    afresh = Candidates(index, compare(index, pairs, features=baseline.features), baseline)
    full = match_by_learning(data, afresh, Matching(), _NOTHING, 0).clustering.cluster_of
    differing = change_between(full, matches.clustering.cluster_of, 0, 0).share
    print(f"{len(originals):,} records, {days} days. Ids that moved: {moved:,}.")
    print(f"Records with the cluster that a full run gives them: {1 - differing:.3%}.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=1_000_000)
    parser.add_argument("--days", type=int, default=1)
    main(**vars(parser.parse_args()))
