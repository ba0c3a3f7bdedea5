"""A pair run's folder: the prepared records, the pairs, their similarities and the baseline."""

from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from mastering.blocking.models import BlockingVersion, PairRun
from mastering.engine.blocking.generate import Generated
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.comparing.similarities import Feature, Similarities
from mastering.engine.core.arrays import Floats, Ints
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.records import Records
from mastering.engine.learning.baseline import Baseline
from mastering.engine.learning.candidates import Candidates
from mastering.sources.models import PreparedRun

PAIRS_FILE = "pairs.parquet"
_LEADERS_FILE = "leaders.parquet"
_SIMILARITIES_FILE = "similarities.parquet"
BASELINE_FILE = "baseline.json"
_PAIRS_A_GROUP = 200_000


def save_pair_run(
    prepared: PreparedRun,
    blocking: BlockingVersion,
    generated: Generated,
    candidates: Candidates,
) -> PairRun:
    total, by_clause = generated.counts(len(blocking.model.clauses))
    run = PairRun.objects.create(
        project=prepared.project,
        schema_version=prepared.schema_version,
        blocking_version=blocking,
        pair_count=total,
        clause_counts=by_clause,
    )
    run.create_folder()
    write_pairs(run.folder, generated.pairs, generated.clauses, candidates.baseline_scores)
    pq.write_table(pa.table({"leader": generated.leader_of}), run.folder / _LEADERS_FILE)
    measured = candidates.similarities.values
    columns = {msgspec.json.encode(feature).decode(): measured[feature] for feature in measured}
    pq.write_table(
        pa.table({"pair": candidates.pairs.keys, **columns}), run.folder / _SIMILARITIES_FILE
    )
    (run.folder / BASELINE_FILE).write_bytes(msgspec.json.encode(candidates.baseline))
    run.size = sum(path.stat().st_size for path in run.folder.iterdir())
    prepared.records.link_into(run.folder)
    run.save()
    return run


def write_pairs(folder: Path, pairs: Pairs, clauses: Ints, scores: Floats) -> None:
    """The one table of scored pairs. A cluster run writes its own, with the trained scores."""
    table = pa.table({"pair": pairs.keys, "clauses": clauses, "score": scores})
    pq.write_table(table, folder / PAIRS_FILE, row_group_size=_PAIRS_A_GROUP, use_dictionary=False)


def named_pairs(records: Records, pairs: Pairs) -> list[pa.Array]:
    """In the order of `PAIR_COLUMNS`."""
    return [
        each.take(rows)
        for rows in (pairs.left, pairs.right)
        for each in (records.sources, records.ids)
    ]


def load_records(run: PairRun) -> Records:
    records = run.records.cleaned()
    leader_of = _leaders(run)
    is_grouped = (leader_of != np.arange(len(records))).any()
    return replace(records, leader_of=leader_of) if is_grouped else records


def load_generated(run: PairRun) -> Generated:
    table = pq.ParquetFile(run.folder / PAIRS_FILE).read(["pair", "clauses"])
    return Generated(Pairs(table["pair"].to_numpy()), table["clauses"].to_numpy(), _leaders(run))


def load_candidates(run: PairRun) -> Candidates:
    table = pq.ParquetFile(run.folder / _SIMILARITIES_FILE).read()
    measured = {
        msgspec.json.decode(name, type=Feature): table[name].to_numpy()
        for name in table.column_names[1:]
    }
    return Candidates(
        RecordIndex(load_records(run)),
        Similarities(Pairs(table["pair"].to_numpy()), measured),
        msgspec.json.decode((run.folder / BASELINE_FILE).read_bytes(), type=Baseline),
    )


def _leaders(run: PairRun) -> Ints:
    return np.asarray(pq.ParquetFile(run.folder / _LEADERS_FILE).read()["leader"])
