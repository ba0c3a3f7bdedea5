"""Gives out entity ids, and writes down what became of them. Callers hold a transaction."""

from collections.abc import Iterable, Mapping, Sequence

import pyarrow as pa

from mastering.engine.core.arrays import Ints
from mastering.engine.identity.entity_ids import Succession, assign_ids, succession
from mastering.entities.models import EntityEvent, Happening, Minting
from mastering.entities.queries.ledger import last_minted
from mastering.projects.models import Project


def give_ids(
    project: Project,
    cluster_of: Ints,
    claims: Sequence[pa.Array],
    before: pa.Array,
    cause: str,
    taken: int = 0,
) -> pa.Array:
    """`claims` have their say ahead of the ids that the records had `before`."""
    ids, minted = assign_ids(cluster_of, [*claims, before], max(last_minted(project), taken))
    note_handover(project, minted, [succession(before, ids.take(cluster_of))], cause)
    return ids


def note_handover(
    project: Project, minted: int, successions: Iterable[Succession], cause: str
) -> None:
    if minted > last_minted(project):
        Minting.objects.create(project=project, last=minted, cause=cause)
    for merged, split in successions:
        note(project, Happening.MERGED_INTO, merged, cause)
        note(project, Happening.SPLIT_FROM, split, cause)


def note(project: Project, happening: Happening, others: Mapping[str, str], cause: str) -> None:
    events = (
        EntityEvent(project=project, entity_id=one, happening=happening, other_id=to, cause=cause)
        for one, to in others.items()
    )
    EntityEvent.objects.bulk_create(events, batch_size=5_000)
