"""Changes the current clusters at once, with no new run. The caller records the decision."""

from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.arrays import Ints, distinct
from mastering.engine.core.errors import InputError
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.records import RecordRef
from mastering.engine.core.values import codes_of
from mastering.engine.identity.entity_ids import assign_ids
from mastering.engine.identity.summaries import summarize
from mastering.entities.models import ClusterRun, EditedCluster, Series
from mastering.entities.queries import run_or_404
from mastering.entities.queries.claims import claims_on, holdings_to_heed
from mastering.entities.queries.clusters import Clusters
from mastering.entities.queries.groups import Groups
from mastering.entities.queries.ledger import last_minted
from mastering.entities.queries.published import Published, refs_in
from mastering.entities.queries.scores import pairs_touching
from mastering.entities.services.ledger import note_changes, note_minting
from mastering.entities.store import load_norms
from mastering.jobs.models import MAKING_CLUSTERS
from mastering.jobs.queries import active_kinds
from mastering.projects.models import Member, Role


def clusters_to_change(verifier: Member) -> Clusters:
    """Holds the project's lock until the caller's transaction ends."""
    verifier.require(Role.VERIFIER)
    verifier.project.lock()
    if MAKING_CLUSTERS & active_kinds(verifier.project):
        raise InputError("An update is under way, so nothing was changed. Try again when it ends.")
    return Clusters(run_or_404(verifier.project))


def regroup_records(
    run: ClusterRun,
    entities: Mapping[str, Sequence[RecordRef]],
    refs: Sequence[Sequence[RecordRef]],
    cause: str,
    wanted_ids: Sequence[str | None] | None = None,
) -> dict[str, Sequence[RecordRef]]:
    """Applies an edit to a run.

    `entities` has every record of some clusters, and `refs` parts them anew.
    """
    row_of = run.records.rows_of(ref for group in refs for ref in group)
    before = {row_of[ref]: entity_id for entity_id, group in entities.items() for ref in group}
    groups = [[row_of[ref] for ref in group] for group in refs]
    rows = np.array(sorted(before))
    cluster_of = np.empty(len(rows), int)
    for number, group in enumerate(groups):
        cluster_of[np.searchsorted(rows, group)] = number
    wanted = [pa.array(wanted_ids, pa.string()).take(cluster_of)] if wanted_ids else []
    clusters = Clusters(run)
    earlier, households = clusters.table(rows), Groups.of(clusters)
    around = households.around(rows) if households else None
    ids = _ids_after_edit(clusters, rows, cluster_of, wanted, cause)

    pairs, scores = pairs_touching(run, before)
    near = distinct(np.concatenate([rows, pairs.left, pairs.right]))
    with_neighbours = np.full(len(near), len(groups))
    with_neighbours[np.searchsorted(near, rows)] = cluster_of
    renumbered = Pairs.of(np.searchsorted(near, pairs.left), np.searchsorted(near, pairs.right))
    cleaned, norms = run.records.cleaned(near), load_norms(run)
    summaries = summarize(
        cleaned, renumbered, scores, with_neighbours, ids, run.threshold, norms
    ).table.to_pylist()

    edited = {each: EditedCluster(run=run, entity_id=each, rows=[]) for each in before.values()}
    for summary, group in zip(summaries, groups, strict=True):
        edited[summary["entity_id"]] = EditedCluster(
            run=run, entity_id=summary["entity_id"], rows=sorted(group), summary=summary
        )
    run.edited.filter(entity_id__in=edited).delete()
    EditedCluster.objects.bulk_create(edited.values())
    now = Clusters(run)
    note_changes(run.project, Series.ENTITY, earlier, now.table(rows), cause)
    if around is not None:
        note_changes(run.project, Series.GROUP, around, Groups(now).around(rows), cause)
    return dict(zip(ids.to_pylist(), refs, strict=True))


def _ids_after_edit(
    clusters: Clusters, rows: Ints, cluster_of: Ints, wanted: list[pa.Array], cause: str
) -> pa.Array:
    """Gives ids as a run would, except that the clusters outside the edit keep theirs."""
    run, series = clusters.run, Series.ENTITY
    once = Published.of(run.project).ever_holding(series, clusters.table(rows))
    holdings = holdings_to_heed(run, series, once)
    # An id's other records count too, so that it does not go to the smaller part of them.
    others = [*run.records.rows_of(refs_in(holdings)).values()]
    others += clusters.rows_of(once[series].to_pylist())
    near = distinct(np.concatenate([rows, np.array(others, int)]))
    is_outside, before = ~np.isin(near, rows), clusters.every_id(near)
    count, kept = int(cluster_of.max()) + 1, pc.if_else(is_outside, before, None)
    numbers = count + codes_of(kept)
    numbers[~is_outside] = cluster_of
    places = pa.array(np.searchsorted(rows, near), mask=is_outside)
    claims = [kept, *claims_on(run.records.names(near), holdings, series)]
    claims += [*(each.take(places) for each in wanted), before]
    ids, minted = assign_ids(numbers, claims, last_minted(run.project, series))
    note_minting(run.project, series, minted, cause)
    return ids[:count]
