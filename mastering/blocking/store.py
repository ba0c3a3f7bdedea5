"""Stores a pair run: prepared records, pairs, their similarities and the unsupervised model."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from mastering.blocking.models import NOT_REFITTED, BlockingVersion, CarriedModel, PairRun
from mastering.engine.backends.dataset import Dataset, in_memory
from mastering.engine.backends.memory import IN_MEMORY
from mastering.engine.backends.partitions import Partitions
from mastering.engine.backends.shuffles import by_left_record, pairs_in_order
from mastering.engine.blocking.blocker import Finds
from mastering.engine.blocking.stage import Blocked, find_pairs, with_clauses
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.comparing.similarities import Feature, Similarities
from mastering.engine.comparing.stage import Compared, index_records
from mastering.engine.core.arrays import Floats, Ints
from mastering.engine.core.errors import InputError
from mastering.engine.core.pairs import Listed, Pairs, Scored
from mastering.engine.core.progress import Progress, part_of
from mastering.engine.core.records import Records
from mastering.engine.core.threads import both
from mastering.engine.incremental.delta import Delta
from mastering.engine.incremental.pairs import NewPairs, OldPairs, refresh_pairs
from mastering.engine.learning.candidates import Candidates
from mastering.engine.learning.fellegi_sunter import UnsupervisedModel
from mastering.engine.learning.model import Model
from mastering.engine.learning.sampling import Sampler
from mastering.engine.learning.stage import CandidatePairs
from mastering.engine.pipeline import weigh_pairs
from mastering.projects.runs import Run
from mastering.projects.services.engine import backend_of
from mastering.sources.layers import Layers
from mastering.sources.models import PreparedRun, RunWithRecords
from mastering.sources.prepared import pieces_of, stored_records
from mastering.sources.table_files import TableWriter, size_of, write_plainly

PAIRS_FILE = "pairs.parquet"
_LEADERS_FILE = "leaders.parquet"
_SIMILARITIES_FILE = "similarities.parquet"
UNSUPERVISED_FILE = "unsupervised.json"
_PAIRS_A_GROUP = 200_000
_SIMILARITIES_A_GROUP = 50_000  # an explanation reads one group

LEFT_ROW, RIGHT_ROW = "(pair >> 32)", "(pair & 4294967295)"
"""These are the SQL for the two records of a pair's key."""


def save_pair_run(
    prepared: PreparedRun,
    blocking: BlockingVersion,
    blocked: Blocked,
    candidates: CandidatePairs,
    carried: CarriedModel | None,
) -> PairRun:
    scored, unsupervised = candidates.score(Model()), candidates.unsupervised
    write = partial(_write_similarities, similarities=candidates.compared.similarities)
    return _save(
        prepared, blocking, carried, unsupervised, candidates.records, blocked, scored, write
    )


def repeat_pair_run(earlier: PairRun, prepared: PreparedRun, progress: Progress) -> PairRun:
    """Does what `refresh_pair_run` does on any backend, by working all the records again."""
    unsupervised, project = load_unsupervised(earlier), prepared.project
    with backend_of(project) as backend:
        records = index_records(stored_records(prepared.records, backend))
        blocked = find_pairs(records, earlier.blocking_model, part_of(progress, 0, 0.3))
        plan, comparing = unsupervised.plan, part_of(progress, 0.3, 0.8)
        pairs = weigh_pairs(records, blocked, plan, project.seed, comparing, unsupervised)
        progress("Storing pairs", 0.8)
        return save_pair_run(prepared, earlier.blocking_version, blocked, pairs, earlier.carried)


def refresh_pair_run(
    earlier: PairRun, prepared: PreparedRun, delta: Delta, progress: Progress
) -> tuple[PairRun, NewPairs]:
    """Makes a run on the new records, by the earlier run's blocking and unsupervised models."""
    blocking, unsupervised = earlier.blocking_version, load_unsupervised(earlier)
    old = OldPairs(
        load_listed(earlier), load_leaders(earlier), unsupervised, partial(_measured, earlier)
    )
    new = refresh_pairs(delta, old, earlier.blocking_model, part_of(progress, 0, 0.8))
    progress("Storing pairs", 0.8)

    def write(run: PairRun) -> None:
        # It is patched only while the records are, so that no erased record lies under a patch.
        _similarities(run).write_after(
            _similarities(earlier),
            new.origin_of,
            _table(new.added),
            may_link=prepared.records.is_patched,
        )

    records, scored = in_memory(delta.new), IN_MEMORY.distribute([new.scored])
    run = _save(
        prepared, blocking, earlier.carried, unsupervised, records, new.blocked, scored, write
    )
    return run, new


def _save(
    prepared: PreparedRun,
    blocking: BlockingVersion,
    carried: CarriedModel | None,
    unsupervised: UnsupervisedModel,
    records: Dataset[Records],
    blocked: Blocked,
    scored: Partitions[Scored],
    write_similarities: Callable[[PairRun], None],
) -> PairRun:
    run = PairRun.objects.create(
        project=prepared.project,
        schema_version=prepared.schema_version,
        blocking_version=blocking,
        carried=carried,
        pair_count=0,
        clause_counts=[],
    )
    run.create_folder()
    write_unsupervised(run, unsupervised)
    clauses, leader_of = len(run.blocking_model.clauses), blocked.leader_of or records.rows()

    def write_the_rest() -> None:
        run.pair_count, *run.clause_counts = blocked.counts(clauses)
        write_similarities(run)
        leaders = (pa.table({"leader": each}) for each in leader_of.partitions.stream())
        write_plainly(leaders, run.folder / _LEADERS_FILE)

    listed = with_clauses(scored, blocked.finds)
    both(write_the_rest, lambda: write_pairs(run.folder, pairs_in_order(listed)))
    run.size = sum(path.stat().st_size for path in run.folder.iterdir())
    prepared.records.link_into(run.folder)
    run.save()
    return run


def write_pairs(folder: Path, pieces: Iterable[Listed]) -> None:
    """Writes the one table of scored pairs.

    A cluster run writes its own, with the trained scores.
    """
    with TableWriter(
        folder / PAIRS_FILE, _PAIRS_A_GROUP, plainly=True, numbered_as="place"
    ) as writer:
        for piece in pieces:
            writer.add(pa.table([*piece], ["pair", "clauses", "score"]))


def _write_similarities(run: PairRun, similarities: Partitions[Similarities]) -> None:
    with _similarities(run).writer() as writer:
        for piece in pairs_in_order(similarities):
            writer.add(_table(piece))


def replace_similarities(run: PairRun, similarities: Partitions[Similarities]) -> None:
    """Serves an upgrade. The files are unlinked first, since another run may share them."""
    layers = _similarities(run)
    layers.drop_patch()
    layers.base.unlink(missing_ok=True)
    _write_similarities(run, similarities)


def write_unsupervised(run: Run, unsupervised: UnsupervisedModel) -> None:
    (run.folder / UNSUPERVISED_FILE).write_bytes(msgspec.json.encode(unsupervised))


def load_listed(run: PairRun) -> Listed:
    table = pq.ParquetFile(run.folder / PAIRS_FILE).read(["pair", "clauses", "score"])
    return Listed(*(each.to_numpy() for each in table.columns))


def load_candidates(run: PairRun) -> Candidates:
    unsupervised = load_unsupervised(run)
    index = RecordIndex(run.records.cleaned()).with_leaders(load_leaders(run))
    return Candidates(index, load_similarities(run, None), unsupervised)


def load_blocked(run: PairRun, records: Dataset[Records]) -> Blocked:
    """Loads a run's pairs. `records` are the run's own, on any backend."""
    finds = records.backend.distribute(load_finds(run, each) for each in _pieces(run, records))
    leader_of = records.divided(load_leaders(run)) if run.blocking_model.group_identical else None
    return Blocked(by_left_record(finds, finds.count).persist(), leader_of)


def load_candidate_pairs(
    run: PairRun, records: Dataset[Records], blocked: Blocked
) -> CandidatePairs:
    unsupervised = load_unsupervised(run)
    pieces = records.backend.distribute(load_similarities(run, x) for x in _pieces(run, records))
    compared = Compared.of(index_records(records), unsupervised.features, pieces)
    start = Model(run.carried.model.supervised.regression if run.carried else None)
    return CandidatePairs(Sampler(compared), unsupervised, blocked.leader_of, start=start)


def _pieces(run: RunWithRecords, records: Dataset[Records]) -> Iterable[Ints | None]:
    size = size_of(run.folder / PAIRS_FILE)
    return pieces_of(size, records.partitions_for(size))


def stored_scores(run: RunWithRecords, records: Dataset[Records]) -> Partitions[Scored]:
    """Loads a run's scores. `records` are the run's own, on any backend."""
    return records.backend.distribute(load_scores(run, each) for each in _pieces(run, records))


def load_scores(run: RunWithRecords, places: Ints | None = None) -> Scored:
    keys, scores = Layers(run.folder / PAIRS_FILE, _PAIRS_A_GROUP).read(["pair", "score"], places)
    return Scored(Pairs(keys.to_numpy()), scores.to_numpy())


def load_finds(run: PairRun, places: Ints | None = None) -> Finds:
    """Reads all the pairs, or those at some places, which must be in rising order."""
    columns = Layers(run.folder / PAIRS_FILE, _PAIRS_A_GROUP).read(["pair", "clauses"], places)
    return Finds(*(each.to_numpy() for each in columns))


def load_similarities(run: PairRun, places: Ints | None) -> Similarities:
    return Similarities(Pairs(load_finds(run, places).keys), _measured(run, places))


def _similarities(run: PairRun) -> Layers:
    """Opens the file of similarities, which has a row for each pair in the pairs' order."""
    return Layers(run.folder / _SIMILARITIES_FILE, _SIMILARITIES_A_GROUP)


def _table(similarities: Similarities) -> pa.Table:
    measured = similarities.values
    return pa.table({msgspec.json.encode(each).decode(): measured[each] for each in measured})


def _measured(run: PairRun, places: Ints | None = None) -> dict[Feature, Floats]:
    layers = _similarities(run)
    names = layers.columns
    return {
        msgspec.json.decode(name, type=Feature): values.to_numpy()
        for name, values in zip(names, layers.read(names, places), strict=True)
    }


def load_unsupervised(run: Run) -> UnsupervisedModel:
    """Reads it from a pair run, or from a cluster run or a publication that was made of one."""
    if not run.is_upgraded:
        raise InputError(NOT_REFITTED)
    return msgspec.json.decode(
        (run.folder / UNSUPERVISED_FILE).read_bytes(), type=UnsupervisedModel
    )


def load_leaders(run: PairRun) -> Ints:
    return np.asarray(pq.ParquetFile(run.folder / _LEADERS_FILE).read()["leader"])
