"""Pair runs on a project's workers. The job holds one piece of the files at a time."""

from mastering.blocking import store
from mastering.blocking.models import BlockingVersion, PairRun
from mastering.engine.blocking.blocker import Finds
from mastering.engine.blocking.model import BlockingModel
from mastering.engine.comparing.similarities import Similarities
from mastering.engine.core.errors import InputError
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.progress import Progress
from mastering.engine.spread import blocking, scoring
from mastering.engine.spread.parts import Parts, Workers, by_ranges, runs_of_rows
from mastering.engine.spread.preparing import Cleaned
from mastering.sources.models import PreparedRun
from mastering.sources.prepared import row_pieces, spread_cleaned


def pair_run_in_parts(
    prepared: PreparedRun, version: BlockingVersion, workers: Workers, progress: Progress
) -> PairRun:
    model = _checked(version.model_for(prepared.schema_version))
    progress("Finding pairs", 0)
    cleaned = spread_cleaned(prepared.records, workers)
    found = blocking.find_pairs(cleaned, model)
    progress("Comparing records", 0.3)
    compared = scoring.compare_parts(cleaned, found.map(lambda each: Pairs(each.keys)))
    progress("Learning", 0.6)
    unsupervised = scoring.fit_unsupervised(compared, prepared.project.seed)
    listed = blocking.listed(scoring.unsupervised_scores(compared, unsupervised), found)
    progress("Storing pairs", 0.8)
    with store.new_pair_run(prepared, version, unsupervised) as run:
        run.pair_count, *run.clause_counts = blocking.counts_of(found, model)
        store.write_pairs(run.folder, listed.stream())
        in_order = by_ranges(compared.parts, lambda own: own.pairs.keys).map(Similarities.joined)
        store.write_similarities(run, in_order.stream())
        store.write_leaders(run, row_pieces(prepared.records, workers))
    return run


def spread_pairs(run: PairRun, cleaned: Cleaned) -> tuple[Parts[Finds], scoring.Compared]:
    _checked(run.blocking_model)
    size, workers = store.stored_pairs(run), cleaned.records.workers
    count = cleaned.records.parts_for(size)
    found = workers.spread(store.load_finds(run, x) for x in runs_of_rows(size, count))
    pieces = workers.spread(store.load_similarities(run, x) for x in runs_of_rows(size, count))
    return found, scoring.Compared.of(cleaned, store.load_unsupervised(run).features, pieces)


def _checked(model: BlockingModel) -> BlockingModel:
    if model.group_identical:
        raise InputError(
            "Spark does not group identical records. Turn that off in the blocking model and "
            "generate the pairs again, or choose the embedded engine."
        )
    return model
