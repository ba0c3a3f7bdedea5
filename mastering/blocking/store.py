"""A pair run's folder: the prepared records, the pairs, their similarities and the baseline."""

from collections.abc import Callable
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
from mastering.engine.core.progress import Progress, part_of
from mastering.engine.core.records import Records
from mastering.engine.core.threads import both
from mastering.engine.learning.baseline import Baseline
from mastering.engine.learning.candidates import Candidates
from mastering.engine.refreshing.carried import Carried
from mastering.engine.refreshing.pairs import NewPairs, OldPairs, carry_pairs
from mastering.sources.layers import Layers, write_plainly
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
    table, scores = _table(candidates.similarities), candidates.baseline_scores
    return _save(
        prepared, blocking, generated, scores, candidates.baseline, lambda x: x.write(table)
    )


def carry_pair_run(
    earlier: PairRun, prepared: PreparedRun, carried: Carried, progress: Progress
) -> tuple[PairRun, NewPairs]:
    """Makes a run on the new records, by the earlier run's blocking model and baseline."""
    blocking, baseline = earlier.blocking_version, _baseline(earlier)
    scores = np.asarray(pq.ParquetFile(earlier.folder / PAIRS_FILE).read(["score"])["score"])
    old = OldPairs(load_generated(earlier), scores, baseline, lambda: _measured(earlier))
    new = carry_pairs(carried, old, blocking.model, part_of(progress, 0, 0.8))
    progress("Storing pairs", 0.8)
    # Only while the records do, so that nothing of an erased one lies under a patch.
    may_link = prepared.records.is_patched

    def write(layers: Layers) -> None:
        table = _table(new.fresh)
        layers.write_after(_similarities(earlier), new.origin_of, table, may_link=may_link)

    return _save(prepared, blocking, new.generated, new.scores, baseline, write), new


def _save(
    prepared: PreparedRun,
    blocking: BlockingVersion,
    generated: Generated,
    scores: Floats,
    baseline: Baseline,
    write_similarities: Callable[[Layers], None],
) -> PairRun:
    run = PairRun.objects.create(
        project=prepared.project,
        schema_version=prepared.schema_version,
        blocking_version=blocking,
        pair_count=0,
        clause_counts=[],
    )
    run.create_folder()

    def write_the_rest() -> None:
        run.pair_count, run.clause_counts = generated.counts(len(blocking.model.clauses))
        write_similarities(_similarities(run))
        write_plainly(pa.table({"leader": generated.leader_of}), run.folder / _LEADERS_FILE)
        (run.folder / BASELINE_FILE).write_bytes(msgspec.json.encode(baseline))

    both(
        write_the_rest, lambda: write_pairs(run.folder, generated.pairs, generated.clauses, scores)
    )
    run.size = sum(path.stat().st_size for path in run.folder.iterdir())
    prepared.records.link_into(run.folder)
    run.save()
    return run


def write_pairs(folder: Path, pairs: Pairs, clauses: Ints, scores: Floats) -> None:
    """The one table of scored pairs. A cluster run writes its own, with the trained scores."""
    table = pa.table({"pair": pairs.keys, "clauses": clauses, "score": scores})
    write_plainly(table, folder / PAIRS_FILE, _PAIRS_A_GROUP)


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
    keys = pq.ParquetFile(run.folder / PAIRS_FILE).read(["pair"])["pair"].to_numpy()
    similarities = Similarities(Pairs(keys), _measured(run))
    return Candidates(RecordIndex(load_records(run)), similarities, _baseline(run))


def _similarities(run: PairRun) -> Layers:
    """In the order of the pairs."""
    return Layers(run.folder / _SIMILARITIES_FILE, _PAIRS_A_GROUP)


def _table(similarities: Similarities) -> pa.Table:
    measured = similarities.values
    return pa.table({msgspec.json.encode(each).decode(): measured[each] for each in measured})


def _measured(run: PairRun) -> dict[Feature, Floats]:
    layers = _similarities(run)
    names = layers.columns
    return {
        msgspec.json.decode(name, type=Feature): values.to_numpy()
        for name, values in zip(names, layers.read(names), strict=True)
    }


def _baseline(run: PairRun) -> Baseline:
    return msgspec.json.decode((run.folder / BASELINE_FILE).read_bytes(), type=Baseline)


def _leaders(run: PairRun) -> Ints:
    return np.asarray(pq.ParquetFile(run.folder / _LEADERS_FILE).read()["leader"])
