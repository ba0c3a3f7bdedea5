"""Keeps the pairs between unchanged records, and finds and compares those of the others."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mastering.engine.blocking.blocker import Blocker, Finds
from mastering.engine.blocking.generate import Generated
from mastering.engine.blocking.model import BlockingModel
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.comparing.measures import BY_TOKENS
from mastering.engine.comparing.similarities import Feature, Similarities, compare
from mastering.engine.core.arrays import Floats, Ints, distinct
from mastering.engine.core.errors import InputError
from mastering.engine.core.pairs import Pairs, pair_keys, split_keys
from mastering.engine.core.progress import Progress, part_of, unwatched
from mastering.engine.core.threads import both
from mastering.engine.learning.candidates import Candidates
from mastering.engine.learning.fellegi_sunter import UnsupervisedModel
from mastering.engine.refreshing.carried import Carried, KeptPairs
from mastering.engine.refreshing.finder import rows_sharing


class OldPairs(NamedTuple):
    generated: Generated
    scores: Floats
    """The unsupervised model's."""
    unsupervised: UnsupervisedModel
    similarities: Callable[[], dict[Feature, Floats]]
    """Asked for only where a pair's score depends on its competitors."""


class NewPairs(NamedTuple):
    carried: Carried
    generated: Generated
    scores: Floats
    origin_of: Ints
    """Each pair's place among the old pairs, or -1."""
    fresh: Similarities
    """Of those that have no origin."""
    candidates: Candidates
    """All the pairs if there are competitors, or else only the fresh ones."""


def has_competitors(candidates: Candidates) -> bool:
    """Whether a pair's score depends on other pairs."""
    return (
        bool(candidates.records.one_per_cluster.any())
        or candidates.unsupervised.plan.compares_tokens
    )


def carry_pairs(
    carried: Carried, old: OldPairs, model: BlockingModel, progress: Progress = unwatched
) -> NewPairs:
    """The unsupervised model stays as it was fitted."""
    progress("Finding pairs", 0)
    is_by_keys = model.is_by_keys and not model.group_identical
    has_tokens = any(each.measure in BY_TOKENS for each in old.unsupervised.features)
    index = RecordIndex(carried.new if is_by_keys and not has_tokens else carried.new.as_text())
    leader_of: Ints = np.arange(len(carried.new))
    if is_by_keys:
        found, kept = both(
            lambda: _finds_by_keys(index, carried, model),
            lambda: carried.pairs(old.generated.pairs),
        )
    else:
        kept = carried.pairs(old.generated.pairs)
        blocker = Blocker(index, model, part_of(progress, 0, 0.4))
        found = _finds(blocker, carried, old.generated, kept, part_of(progress, 0.4, 0.6))
        leader_of = blocker.leader_of
        kept = _still_blocked(kept, old.generated.clauses[kept.is_kept], leader_of)
        if not blocker.group_sizes.all():
            index = RecordIndex(replace(index.records, leader_of=leader_of))

    clauses, at = old.generated.clauses[kept.is_kept], kept.pairs.find(Pairs(found.keys))
    clauses[at[at >= 0]] |= found.clauses[at >= 0]
    keys, more_clauses = found.keys[at < 0], found.clauses[at < 0]
    if len(kept.pairs) + len(keys) > model.pair_budget:
        raise InputError(f"The new data would pass the budget of {model.pair_budget:,} pairs.")
    places = np.searchsorted(kept.pairs.keys, keys)
    pairs = Pairs(np.insert(kept.pairs.keys, places, keys))
    generated = Generated(pairs, np.insert(clauses, places, more_clauses), leader_of)
    origin_of = np.insert(np.arange(len(kept.is_kept), dtype=np.int32)[kept.is_kept], places, -1)

    def spliced(before: Floats, more: Floats) -> Floats:
        return np.insert(before[kept.is_kept], places, more)

    fresh = compare(index, Pairs(keys), old.unsupervised.features, part_of(progress, 0.6, 1))
    candidates = Candidates(index, fresh, old.unsupervised)
    if has_competitors(candidates):
        values = {x: spliced(before, fresh.values[x]) for x, before in old.similarities().items()}
        candidates = Candidates(index, Similarities(pairs, values), old.unsupervised)
        scores = candidates.unsupervised_scores
    else:
        scores = spliced(old.scores, candidates.unsupervised_scores)
    return NewPairs(carried, generated, scores, origin_of, fresh, candidates)


def _finds_by_keys(index: RecordIndex, carried: Carried, model: BlockingModel) -> Finds:
    """Keys owe nothing to other records, so only those near the fresh ones are blocked."""
    near = rows_sharing(index, carried.fresh, [clause.keys for clause in model.clauses])
    if not len(near):
        return Finds.concat([])
    blocker = Blocker(RecordIndex(carried.new.take(near)), model)
    found = _search(blocker, np.flatnonzero(carried.is_fresh[near]), blocker.two_way, unwatched)
    return Finds(Pairs(found.keys).through(near).keys, found.clauses)


def _finds(
    blocker: Blocker, carried: Carried, old: Generated, kept: KeptPairs, progress: Progress
) -> Finds:
    is_leader, rows = blocker.group_sizes > 0, carried.new_row_of
    was_leader = np.zeros(len(is_leader), bool)
    was_leader[rows[(rows >= 0) & (old.leader_of == np.arange(len(rows)))]] = True
    seekers, members = np.flatnonzero(is_leader & ~was_leader), np.flatnonzero(~is_leader)
    found = _search(blocker, seekers, blocker.two_way + blocker.one_way, progress)
    links = pair_keys(blocker.leader_of[members], members)
    parts = [found, Finds(links, np.zeros(len(links), np.int32))]
    if blocker.one_way:
        # A record need not be among the nearest of its own nearest, so the neighbours search too.
        near = distinct(np.concatenate([*split_keys(found.keys), kept.bereaved]))
        near = near[is_leader[near] & was_leader[near]]
        parts.append(_search(blocker, near, blocker.one_way, progress))
    return Finds.concat(parts)


def _still_blocked(kept: KeptPairs, clauses: Ints, leader_of: Ints) -> KeptPairs:
    """A clause pairs only leaders. A pair with no clause joins a leader to one of its group."""
    left, right, is_kept = kept.pairs.left, kept.pairs.right, kept.is_kept.copy()
    stays = (leader_of[left] == left) & (leader_of[right] == np.where(clauses, right, left))
    is_kept[kept.is_kept] = stays
    return KeptPairs(Pairs(kept.pairs.keys[stays]), is_kept, kept.bereaved)


def _search(blocker: Blocker, seekers: Ints, clauses: Sequence[int], progress: Progress) -> Finds:
    parts = []
    for finds, done in blocker.finds_from(seekers, clauses):
        progress("Finding pairs", done)
        parts.append(Finds(pair_keys(*split_keys(finds.keys)), finds.clauses))
    return Finds.concat(parts)
