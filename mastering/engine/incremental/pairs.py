"""Keeps the pairs between unchanged records, and finds and compares those of the others."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mastering.engine.blocking.blocker import Finds
from mastering.engine.blocking.model import BlockingModel
from mastering.engine.blocking.stage import Blocked, find_pairs
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.comparing.similarities import Feature, Similarities, compare, weighs_tokens
from mastering.engine.comparing.stage import Indexed
from mastering.engine.core.arrays import Floats, Ints
from mastering.engine.core.errors import InputError
from mastering.engine.core.pairs import Listed, Pairs, Scored, split_keys
from mastering.engine.core.progress import Progress, part_of, unwatched
from mastering.engine.incremental.delta import Delta
from mastering.engine.learning.candidates import Candidates
from mastering.engine.learning.fellegi_sunter import UnsupervisedModel


class OldPairs(NamedTuple):
    listed: Listed
    """These are the pairs, with the scores of the unsupervised model."""
    leader_of: Ints
    unsupervised: UnsupervisedModel
    similarities: Callable[[], dict[Feature, Floats]]
    """This reads the similarities, which are needed only if a score depends on competitors."""


class NewPairs(NamedTuple):
    delta: Delta
    blocked: Blocked
    scored: Scored
    """These are all the pairs, with the scores of the unsupervised model."""
    origin_of: Ints
    """Each pair has its position among the old pairs, or -1."""
    added: Similarities
    """These are the similarities of the pairs that are not among the old ones."""
    candidates: Candidates
    """These are all the pairs if a score depends on its competitors, or else the added ones."""


def refresh_pairs(
    delta: Delta, old: OldPairs, blocking: BlockingModel, progress: Progress = unwatched
) -> NewPairs:
    """Blocks, compares and scores the fresh records' pairs by the models of the old ones."""
    needs_text = blocking.group_identical or not blocking.is_by_keys
    needs_text |= weighs_tokens(old.unsupervised.features)
    index = RecordIndex(delta.new.as_text() if needs_text else delta.new)
    records, (kept, places, affected) = Indexed.of(index), delta.kept(Pairs(old.listed.keys))

    is_searched = delta.is_fresh | (old.leader_of[delta.old_row_of] != delta.old_row_of)
    if not blocking.is_by_keys:  # a record that lost a neighbour has room for another
        is_searched[affected] = True
    finds, leaders = find_pairs(
        records, blocking, part_of(progress, 0, 0.6), only_from=np.flatnonzero(is_searched)
    )
    found, known = finds.only(), Finds(kept.keys, old.listed.clauses[places])
    if leaders:
        index, stays = index.with_leaders(leaders.whole()), _still_blocked(known, leaders.whole())
        known, places = known.take(stays), places[stays]

    at = Pairs(known.keys).find(Pairs(found.keys))
    known.clauses[at[at >= 0]] |= found.clauses[at >= 0]
    found = found.take(np.flatnonzero(at < 0))
    if len(known.keys) + len(found.keys) > blocking.pair_budget:
        raise InputError(f"The new data would pass the budget of {blocking.pair_budget:,} pairs.")
    gaps = np.searchsorted(known.keys, found.keys)
    every = Finds(*(np.insert(x, gaps, more) for x, more in zip(known, found, strict=True)))
    pairs = Pairs(every.keys)

    def spliced(before: Floats, more: Floats) -> Floats:
        return np.insert(before[places], gaps, more)

    added = compare(index, Pairs(found.keys), old.unsupervised.features, part_of(progress, 0.6, 1))
    candidates = Candidates(index, added, old.unsupervised)
    if has_competitors(candidates):
        values = {x: spliced(before, added.values[x]) for x, before in old.similarities().items()}
        candidates = Candidates(index, Similarities(pairs, values), old.unsupervised)
        scores = candidates.unsupervised_scores
    else:
        scores = spliced(old.listed.scores, candidates.unsupervised_scores)
    blocked = Blocked(records.backend.distribute([every]), leaders)
    origin_of = np.insert(places, gaps, -1)
    return NewPairs(delta, blocked, Scored(pairs, scores), origin_of, added, candidates)


def has_competitors(candidates: Candidates) -> bool:
    """Tells whether a pair's score depends on other pairs."""
    is_one_to_one = bool(candidates.records.one_per_cluster.any())
    return is_one_to_one or candidates.unsupervised.plan.compares_tokens


def _still_blocked(finds: Finds, leader_of: Ints) -> Ints:
    """Finds the pairs that the blocking still gives.

    A clause pairs only leaders, and a pair with no clause joins a leader to one of its group.
    """
    left, right = split_keys(finds.keys)
    right_leader = np.where(finds.clauses, right, left)
    return np.flatnonzero((leader_of[left] == left) & (leader_of[right] == right_leader))
