"""Hands entity ids on from one run's clusters to the next. An id is never used twice."""

import numpy as np

from mastering.engine.core.arrays import Ints
from mastering.engine.core.pairs import directed_keys, split_keys

NO_ENTITY = 0


def assign_entities(cluster_of: Ints, entity_before: Ints, minted: int) -> tuple[Ints, int]:
    """Each record's entity number, and the highest number minted so far.

    The largest overlap between an old entity and a new cluster keeps its number first.
    """
    known = entity_before != NO_ENTITY
    keys, sizes = np.unique(
        directed_keys(entity_before[known], cluster_of[known]), return_counts=True
    )
    entities, clusters = split_keys(keys[np.argsort(-sizes, kind="stable")])
    entity_of = [NO_ENTITY] * (int(cluster_of.max()) + 1)
    taken: set[int] = set()
    for entity, cluster in zip(entities.tolist(), clusters.tolist(), strict=True):
        if entity_of[cluster] == NO_ENTITY and entity not in taken:
            entity_of[cluster] = entity
            taken.add(entity)
    numbers = np.array(entity_of)
    new = np.flatnonzero(numbers == NO_ENTITY)
    numbers[new] = minted + 1 + np.arange(len(new))
    return numbers[cluster_of], minted + len(new)


def entity_id(number: int) -> str:
    """The letter keeps spreadsheets from taking an id for a number."""
    return f"E{number:07}"
