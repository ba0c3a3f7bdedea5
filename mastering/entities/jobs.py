import msgspec

from mastering.blocking.models import PairRun
from mastering.blocking.store import load_candidates
from mastering.engine import pipeline
from mastering.engine.core.decisions import Decisions
from mastering.engine.core.progress import Progress, part_of
from mastering.engine.identity.entity_ids import assign_entities
from mastering.entities.models import ClusterRun
from mastering.entities.store import entities_before, save_clusters


def make_cluster_run(
    pair_run: PairRun, decisions: Decisions, last_label: int, progress: Progress
) -> ClusterRun:
    """The cluster run job's work, given the decisions that a higher app has gathered."""
    project = pair_run.project
    progress("Loading pairs", 0)
    candidates = load_candidates(pair_run)
    records = candidates.records
    resolution = pipeline.resolve(candidates, decisions, project.seed, part_of(progress, 0.1, 0.8))

    progress("Assigning entity ids", 0.8)
    cluster_of, previous = resolution.clustering.cluster_of, ClusterRun.current(project)
    entity_of, minted = assign_entities(
        cluster_of, entities_before(previous, records), previous.minted if previous else 0
    )
    run = ClusterRun.objects.create(
        project=project,
        pair_run=pair_run,
        model=msgspec.to_builtins(resolution.model),
        last_label=last_label,
        label_count=len(decisions.verdicts),
        record_count=len(records),
        cluster_count=int(cluster_of.max()) + 1,
        minted=minted,
        overruled=[
            {
                "left": records.ref(each.left)._asdict(),
                "right": records.ref(each.right)._asdict(),
                "decision": each.decision,
                "by": each.by,
            }
            for each in resolution.clustering.overruled
        ],
    )
    progress("Writing golden records", 0.9)
    save_clusters(run, resolution, entity_of)
    return run
