"""Makes a cluster run from the one before, with its model. Most clusters are copied from there."""

from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.blocking.models import PairRun
from mastering.engine import pipeline
from mastering.engine.backends.dataset import in_memory
from mastering.engine.backends.memory import IN_MEMORY
from mastering.engine.blocking.stage import Blocked, with_clauses
from mastering.engine.core.arrays import Ints, first_positions, renumber
from mastering.engine.core.decisions import Decisions
from mastering.engine.core.progress import Progress, part_of
from mastering.engine.core.threads import both
from mastering.engine.identity.entity_ids import highest_number_among, in_dispute
from mastering.engine.identity.summaries import Summaries, summarize
from mastering.engine.refreshing.clusters import Reclustered
from mastering.engine.refreshing.matching import match_again
from mastering.engine.refreshing.pairs import NewPairs
from mastering.engine.settings import Outputs
from mastering.entities.models import ClusterRun, Series
from mastering.entities.queries.changes import entity_changes
from mastering.entities.queries.claims import claims_on, earlier_claims, holdings_to_heed
from mastering.entities.queries.clusters import Clusters, cluster_count
from mastering.entities.queries.relationships import related_pairs
from mastering.entities.queries.rules import data_for_a_job
from mastering.entities.services.groups import save_groups
from mastering.entities.services.ledger import give_ids, note_changes
from mastering.entities.services.runs import (
    adoption_in,
    column_now_adopted,
    new_run,
    save_row,
)
from mastering.entities.store import (
    Members,
    load_matches,
    load_summaries,
    save_clusters,
)
from mastering.projects.fingerprints import DecisionDigests, Input


def carry_cluster_run(
    previous: ClusterRun,
    pair_run: PairRun,
    new: NewPairs,
    outputs: Outputs,
    decisions: Decisions,
    digests: DecisionDigests,
    progress: Progress,
) -> tuple[ClusterRun, dict[str, Any]]:
    """The pairs must have been carried over from the previous run's. Also gives what changed."""
    data = data_for_a_job(pair_run, new.candidates.records.as_text())
    decisions = decisions.within(data.prepared)
    run = _successor(previous, pair_run, outputs, decisions, digests)
    old, seed, working = load_matches(previous), run.project.seed, part_of(progress, 0, 0.6)
    standing, holdings = Clusters(previous).table(), holdings_to_heed(run, Series.ENTITY)
    before = standing["entity_id"].combine_chunks().take(_or_null(new.carried.old_row_of))
    related = related_pairs(run.project) if outputs.merge_list.keep_apart else []
    matches, loaded = both(
        lambda: match_again(data, new, old, outputs, decisions, related, seed, working),
        lambda: (claims_on(data.prepared, holdings, Series.ENTITY), load_summaries(previous)),
    )
    published, earlier = loaded
    cluster_of, run.threshold = matches.clustering.cluster_of, matches.threshold
    save_row(run, len(cluster_of), int(cluster_of.max()) + 1, matches.clustering.overruled)

    progress("Checking the clusters", 0.8)
    clusters = Reclustered(new.carried, new.candidates.index, matches, old.cluster_of)
    held = earlier.table["entity_id"].combine_chunks().take(_or_null(clusters.origin_of))
    adopted = data.ids_in(column) if (column := column_now_adopted(run, previous)) else None
    claims = [*published, *earlier_claims(before, new.carried.is_fresh)]
    given, table = both(
        lambda: _ids(run, cluster_of, held, claims, adopted),
        lambda: _summaries(clusters, earlier),
    )
    progress("Storing the clusters", 0.9)
    (ids, rows), scored = given, IN_MEMORY.distribute([matches.scored])
    save_clusters(
        run,
        pair_run.records,
        [Members(ids.take(cluster_of), cluster_of, matches.is_bound)],
        [table.set_column(0, "entity_id", ids)],
        earlier.norms,
        with_clauses(scored, Blocked.of(new.generated, data.prepared).finds),
        [IN_MEMORY.distribute([each]) for each in matches.rule_links],
    )
    note_changes(run.project, Series.ENTITY, standing, Clusters(run).table(), run.cause)
    if outputs.matching.groups:
        records = in_memory(data.prepared)
        graded = pipeline.groups_of(
            data.in_memory(), outputs.matching, scored, part_of(progress, 0.9, 1)
        )
        group_of = graded.groups_around(records.divided(first_positions(cluster_of)))
        save_groups(run, records, graded, group_of, new.carried.is_fresh)
    after = ids.take(cluster_of[rows])
    unchanged = len(ids) - pc.count_distinct(after).as_py()
    return run, entity_changes(before.take(rows), after, cluster_count(previous), unchanged)


def _successor(
    previous: ClusterRun,
    pair_run: PairRun,
    outputs: Outputs,
    decisions: Decisions,
    digests: DecisionDigests,
) -> ClusterRun:
    run = new_run(previous.project, outputs, digests)
    run.pair_run, run.schema_version = pair_run, pair_run.schema_version
    run.model_spec, run.label_count = previous.model_spec, previous.label_count
    # It obeys the decisions of today, but its model has learnt only from those of then.
    training = Input.TRAINING.name
    run.inputs |= pair_run.fingerprint.stored | {training: previous.inputs.get(training, "")}
    run.is_refitted = previous.is_refitted
    run.ids_adopted_from = adoption_in(previous.project, previous)
    assert previous.report
    doubts = tuple(each for each in previous.report.doubts if each.pair in decisions.verdicts)
    run.report_spec = msgspec.to_builtins(msgspec.structs.replace(previous.report, doubts=doubts))
    return run


def _ids(
    run: ClusterRun,
    cluster_of: Ints,
    held: pa.Array,
    claims: list[pa.Array],
    adopted: pa.Array | None,
) -> tuple[pa.Array, Ints]:
    """Each cluster's, and the records of those whose ids were in dispute."""
    disputed = in_dispute(cluster_of, held, claims) | (adopted is not None)
    rows = np.flatnonzero(disputed[cluster_of])
    claims, taken = [each.take(rows) for each in claims], 0
    if adopted is not None:
        claims, taken = [adopted, *claims], highest_number_among(adopted)
    given = give_ids(
        run.project, Series.ENTITY, renumber(cluster_of[rows]), claims, run.cause, taken
    )
    return pc.replace_with_mask(held, disputed, given), rows


def _summaries(clusters: Reclustered, earlier: Summaries) -> pa.Table:
    """Their ids are yet to be filled in."""
    disturbed, parts = clusters.is_disturbed, [earlier.table]
    if count := int(disturbed.sum()):
        ids, threshold = pa.nulls(count, pa.string()), clusters.matches.threshold
        parts.append(summarize(*clusters.neighbourhood(), ids, threshold, earlier.norms).table)
    places = np.where(disturbed, len(earlier.table) + np.cumsum(disturbed) - 1, clusters.origin_of)
    return pa.concat_tables(parts).take(places)


def _or_null(places: Ints) -> pa.Array:
    return pa.array(places, mask=places < 0)
