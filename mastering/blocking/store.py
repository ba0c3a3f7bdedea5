"""A pair run's folder: the prepared records, the pairs, their similarities and the baseline."""

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from mastering.blocking.models import PairRun
from mastering.blocking.queries import PAIRS_FILE
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.comparing.similarities import Feature, Similarities
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.records import Records
from mastering.engine.learning.baseline import Baseline
from mastering.engine.learning.candidates import Candidates
from mastering.engine.reading.labels import PAIR_COLUMNS

_RECORDS_FILE = "records.parquet"
_SIMILARITIES_FILE = "similarities.parquet"
_BASELINE_FILE = "baseline.json"
_VALUE = "value:"


def save_candidates(run: PairRun, candidates: Candidates) -> None:
    records, pairs = candidates.records, candidates.pairs
    run.create_folder()
    values = {_VALUE + name: column for name, column in records.values.items()}
    prepared = pa.table({"source_of": records.source_of, "id": records.ids, **values})
    pq.write_table(prepared, run.folder / _RECORDS_FILE)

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
    schema = run.schema_version.schema
    prepared = pq.ParquetFile(run.folder / _RECORDS_FILE).read()
    records = Records(
        schema,
        prepared["source_of"].to_numpy(),
        prepared["id"].combine_chunks(),
        {each.name: prepared[_VALUE + each.name].combine_chunks() for each in schema.compared},
    )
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
