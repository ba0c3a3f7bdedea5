from typing import Any

from labeling.clusters.queries import locks
from labeling.pairs.queries import last_label_id, verified_verdicts
from labeling.pairs.services.questions import wake_learner
from labeling.training.jobs import Ranker
from mastering.blocking.models import PairRun
from mastering.blocking.queries import required_blocking
from mastering.blocking.services import make_current
from mastering.blocking.store import save_candidates
from mastering.engine.blocking.suggest import suggest_model
from mastering.engine.core.decisions import Decisions
from mastering.engine.core.errors import InputError
from mastering.engine.core.progress import Progress, part_of
from mastering.engine.pipeline import find_candidates
from mastering.entities.jobs import make_cluster_run
from mastering.jobs.models import Job, Kind
from mastering.jobs.runner import runs
from mastering.sources.prepared import load_index, prepared_run
from mastering.sources.queries import required_version


@runs(Kind.SUGGESTION)
def suggest_blocking(job: Job, progress: Progress) -> dict[str, Any]:
    model = suggest_model(load_index(prepared_run(required_version(job.project), progress)))
    spec: dict[str, Any] = make_current(job.project, job.started_by, model, is_suggested=True).spec
    return spec


@runs(Kind.PAIR_RUN)
def generate_pairs(job: Job, progress: Progress) -> dict[str, Any]:
    project = job.project
    data, blocking = required_version(project), required_blocking(project)
    prepared = prepared_run(data, part_of(progress, 0, 0.1))
    index = load_index(prepared)
    candidates = find_candidates(index, blocking.model, project.seed, part_of(progress, 0.1, 0.8))
    progress("Storing pairs", 0.8)
    run = PairRun.objects.create(
        project=project,
        schema_version=data,
        blocking_version=blocking,
        pair_count=len(candidates.pairs),
    )
    save_candidates(run, prepared, candidates)
    progress("Choosing the first questions", 0.9)
    Ranker(project, candidates).rank()
    # So that the learner has loaded this run by the time of the first answer.
    wake_learner(project)
    return {"pairs": run.pair_count}


@runs(Kind.CLUSTER_RUN)
def train_and_cluster(job: Job, progress: Progress) -> dict[str, Any]:
    project = job.project
    pair_run = PairRun.current(project)
    if pair_run is None:
        raise InputError("There are no pairs to cluster yet. A manager must generate them first.")
    if pair_run.has_newer_data:
        raise InputError(
            "Sources or tags have changed since the pairs were generated. "
            "A manager must generate them again first."
        )
    # Read first: a label that arrives in between then marks the run stale, and is not missed.
    last_label = last_label_id(project)
    decisions = Decisions(verified_verdicts(project), locks(project))
    run = make_cluster_run(pair_run, decisions, last_label, progress)
    return {
        "records": run.record_count,
        "clusters": run.cluster_count,
        "labels": run.label_count,
        "overruled": run.overruled,
    }
