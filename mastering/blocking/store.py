"""A pair run's folder: the prepared records, the pairs, their similarities and the baseline."""

from collections.abc import Iterator
from dataclasses import replace

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from mastering.blocking.models import PairRun
from mastering.engine.blocking.generate import Generated
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.comparing.similarities import Feature, Similarities
from mastering.engine.core.arrays import Ints
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.records import Records
from mastering.engine.learning.baseline import Baseline
from mastering.engine.learning.candidates import Candidates
from mastering.engine.reading.labels import PAIR_COLUMNS
from mastering.sources.models import PreparedRun
from mastering.sources.prepared import PREPARED_FILE, link_prepared, read_records

PAIRS_FILE = "pairs.parquet"
_LEADERS_FILE = "leaders.parquet"
_SIMILARITIES_FILE = "similarities.parquet"
_BASELINE_FILE = "baseline.json"
_BATCH_PAIRS = 500_000


def save_candidates(
    run: PairRun, prepared: PreparedRun, generated: Generated, candidates: Candidates
) -> int:
    """Returns the number of bytes that this took."""
    run.create_folder()
    batches = _scored_pairs(generated, candidates)
    first = next(batches)
    with pq.ParquetWriter(run.folder / PAIRS_FILE, first.schema, compression="zstd") as file:
        file.write_table(first)
        for batch in batches:
            file.write_table(batch)
    pq.write_table(pa.table({"leader": generated.leader_of}), run.folder / _LEADERS_FILE)
    measured = candidates.similarities.values
    columns = {msgspec.json.encode(feature).decode(): measured[feature] for feature in measured}
    pq.write_table(
        pa.table({"pair": candidates.pairs.keys, **columns}), run.folder / _SIMILARITIES_FILE
    )
    (run.folder / _BASELINE_FILE).write_bytes(msgspec.json.encode(candidates.baseline))
    size = sum(path.stat().st_size for path in run.folder.iterdir())
    link_prepared(prepared, run.folder)
    return size


def _scored_pairs(generated: Generated, candidates: Candidates) -> Iterator[pa.Table]:
    for start in range(0, len(generated.pairs) + 1, _BATCH_PAIRS):
        part = slice(start, start + _BATCH_PAIRS)
        pairs = Pairs(generated.pairs.keys[part])
        facts = [pairs.keys, generated.clauses[part], candidates.baseline_scores[part]]
        columns = [*named_pairs(candidates.records, pairs), *facts]
        yield pa.table(columns, names=[*PAIR_COLUMNS, "pair", "clauses", "score"])


def named_pairs(records: Records, pairs: Pairs) -> list[pa.Array]:
    """In the order of `PAIR_COLUMNS`."""
    return [
        each.take(rows)
        for rows in (pairs.left, pairs.right)
        for each in (records.sources, records.ids)
    ]


def load_records(run: PairRun) -> Records:
    records = read_records(run.folder / PREPARED_FILE, run.schema_version.schema)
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
        msgspec.json.decode((run.folder / _BASELINE_FILE).read_bytes(), type=Baseline),
    )


def _leaders(run: PairRun) -> Ints:
    return np.asarray(pq.ParquetFile(run.folder / _LEADERS_FILE).read()["leader"])
