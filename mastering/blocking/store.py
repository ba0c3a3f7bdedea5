"""A pair run's folder: the prepared records, the pairs, their similarities and the baseline."""

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from mastering.blocking.models import PairRun
from mastering.blocking.queries import PAIRS_FILE
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.comparing.similarities import Feature, Similarities
from mastering.engine.core.pairs import Pairs
from mastering.engine.learning.baseline import Baseline
from mastering.engine.learning.candidates import Candidates
from mastering.engine.reading.labels import PAIR_COLUMNS
from mastering.sources.models import PreparedRun
from mastering.sources.prepared import PREPARED_FILE, link_prepared, read_records

_SIMILARITIES_FILE = "similarities.parquet"
_BASELINE_FILE = "baseline.json"


def save_candidates(run: PairRun, prepared: PreparedRun, candidates: Candidates) -> None:
    records, pairs = candidates.records, candidates.pairs
    run.create_folder()
    link_prepared(prepared, run.folder)

    names = [
        each.take(rows)
        for rows in (pairs.left, pairs.right)
        for each in (records.sources, records.ids)
    ]
    scored = pa.table([*names, candidates.baseline_scores], names=[*PAIR_COLUMNS, "score"])
    pq.write_table(scored, run.folder / PAIRS_FILE)

    measured = candidates.similarities.values
    columns = {msgspec.json.encode(feature).decode(): measured[feature] for feature in measured}
    pq.write_table(pa.table({"pair": pairs.keys, **columns}), run.folder / _SIMILARITIES_FILE)
    (run.folder / _BASELINE_FILE).write_bytes(msgspec.json.encode(candidates.baseline))


def load_candidates(run: PairRun) -> Candidates:
    records = read_records(run.folder / PREPARED_FILE, run.schema_version.schema)
    table = pq.ParquetFile(run.folder / _SIMILARITIES_FILE).read()
    measured = {
        msgspec.json.decode(name, type=Feature): table[name].to_numpy()
        for name in table.column_names[1:]
    }
    return Candidates(
        RecordIndex(records),
        Similarities(Pairs(table["pair"].to_numpy()), measured),
        msgspec.json.decode((run.folder / _BASELINE_FILE).read_bytes(), type=Baseline),
    )
