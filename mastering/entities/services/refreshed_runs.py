"""Makes a refresh's cluster run. It takes a whole run's steps, and copies what cannot differ."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.blocking.models import PairRun
from mastering.engine.backends.dataset import in_memory
from mastering.engine.core.arrays import Ints
from mastering.engine.core.decisions import Decisions
from mastering.engine.core.progress import Progress
from mastering.engine.core.records import Records
from mastering.engine.core.threads import both
from mastering.engine.core.values import as_mask
from mastering.engine.identity.changes import Moves
from mastering.engine.incremental.delta import Delta
from mastering.engine.incremental.pairs import NewPairs
from mastering.engine.incremental.scores import refresh_scores
from mastering.engine.incremental.summaries import Summarizer
from mastering.engine.survivorship.entities import clusters_table
from mastering.entities.models import ClusterRun, Series
from mastering.entities.queries import outputs_to_run
from mastering.entities.queries.clusters import Clusters
from mastering.entities.queries.groups import Groups
from mastering.entities.services.groups import save_groups
from mastering.entities.services.ledger import note_changes
from mastering.entities.services.runs import (
    Scoring,
    give_entity_ids,
    keep_model,
    match_records,
    new_run,
    note_grouping,
)
from mastering.entities.store import load_old_clusters, load_summaries, save_clusters
from mastering.projects.fingerprints import DecisionDigests


def refresh_cluster_run(
    previous: ClusterRun,
    pair_run: PairRun,
    new: NewPairs,
    decisions: Decisions,
    digests: DecisionDigests,
    progress: Progress,
) -> tuple[ClusterRun, Moves]:
    """Keeps the previous run's model, and the clusters that the `new` pairs do not affect.

    It also gives the moves of the clusters that have changed.
    """
    project, delta, outputs = previous.project, new.delta, outputs_to_run(previous.project)
    run, records = new_run(project, outputs, digests), in_memory(delta.new.as_text())
    run.pair_run, decisions = pair_run, decisions.within(delta.new)
    run.inputs |= pair_run.fingerprint.stored
    keep_model(run, previous, decisions)

    progress("Scoring the changed pairs", 0)
    old_ids, old = both(Clusters(previous).every_id, lambda: load_old_clusters(previous))
    scores, is_affected = refresh_scores(new, old, decisions, run.matching.threshold, project.seed)
    scoring = Scoring(pair_run, records, outputs, new.blocked, scores)
    clusters, _, graded, group_of = match_records(run, scoring, decisions, progress)

    progress("Assigning entity ids", 0.8)
    before, is_fresh = records.divided(delta.earlier(old_ids)), records.divided(delta.is_fresh)
    summarizer = Summarizer(new, is_affected, old.cluster_of, load_summaries(previous))
    ids, summaries = both(
        lambda: give_entity_ids(run, previous, scoring, clusters, before, is_fresh),
        lambda: summarizer.without_ids(clusters),
    )

    progress("Storing the clusters", 0.9)
    names = ids.whole().take(clusters.components.only().firsts)
    named, finds = summaries.add_column(0, "entity_id", names), new.blocked.finds
    save_clusters(run, pair_run.records, clusters, ids, [named], summarizer.old.norms, finds)
    affected, moves = _note_changes(run, delta, old_ids, Moves(before.whole(), ids.whole()))
    if group_of:
        save_groups(run, records, graded, group_of, is_fresh)
    if group_of or Groups.of(Clusters(previous)):
        note_grouping(run)
    else:
        _update_grouping(run, previous, affected)
    return run, moves


def _note_changes(
    run: ClusterRun, delta: Delta, old_ids: pa.Array, moves: Moves
) -> tuple[pa.Array, Moves]:
    """Adds to the histories of the ids that a refresh has affected. Gives those and their moves."""
    has_left = np.ones(len(old_ids), bool)
    has_left[delta.old_row_of[delta.old_row_of >= 0]] = False
    affected = pa.concat_arrays([moves.affected_ids(), old_ids.filter(has_left)])

    def holders(ids: pa.Array) -> Ints:
        return np.flatnonzero(as_mask(pc.is_in(ids, affected)))

    def table(records: Records, ids: pa.Array, rows: Ints) -> pa.Table:
        return clusters_table(records.keeping([]).take(rows), ids.take(rows))

    old_rows, rows = both(lambda: holders(old_ids), lambda: holders(moves.after))
    tables = table(delta.old, old_ids, old_rows), table(delta.new, moves.after, rows)
    note_changes(run.project, Series.ENTITY, *tables, run.cause)
    return affected, Moves(*(each.take(rows) for each in moves))


def _update_grouping(run: ClusterRun, previous: ClusterRun, affected: pa.Array) -> None:
    """Stores what `note_grouping` would, from the digest before and the clusters that changed."""
    old, ids = Clusters(previous), pa.table({"id": affected})
    changed = "FROM clusters WHERE entity_id IN (FROM ids)"
    gone, come = (each.digest_of(changed, ids=ids) for each in (old, Clusters(run)))
    run.grouping = str(old.grouping ^ gone ^ come)
    run.save(update_fields=["grouping"])
