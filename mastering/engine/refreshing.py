"""Carries pairs and scores over to new data, and works again only where records changed."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.blocking.blocker import Blocker, Finds
from mastering.engine.blocking.generate import Generated
from mastering.engine.blocking.model import BlockingModel
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.comparing.similarities import Similarities, compare
from mastering.engine.core.arrays import Floats, Ints, Mask
from mastering.engine.core.decisions import Decisions
from mastering.engine.core.errors import InputError
from mastering.engine.core.pairs import Pairs, pair_keys, split_keys
from mastering.engine.core.progress import Progress, part_of, unwatched
from mastering.engine.core.records import Records
from mastering.engine.core.values import as_mask
from mastering.engine.learning.candidates import Candidates
from mastering.engine.learning.model import Model
from mastering.engine.matching import Data, Matches, links_by_rule, recluster, with_linked_pairs
from mastering.engine.settings import Matching


@dataclass(frozen=True)
class Carried:
    """Which of the old prepared records are still there, unchanged. Both have one schema."""

    old: Records
    new: Records

    @cached_property
    def new_row_of(self) -> Ints:
        """-1 for a record that has changed or gone. The rest keep their order."""
        parts = []
        for was, now in zip(self.old.source_rows, self.new.source_rows, strict=True):
            before, after = self.old.ids[was], self.new.ids[now]
            places = np.arange(len(before))
            if not before.equals(after):
                places = pc.index_in(before, after).fill_null(-1).to_numpy()
            parts.append(np.where(places < 0, -1, places + now.start))
        rows = np.concatenate(parts)
        at = pa.array(rows.clip(min=0), mask=rows < 0)
        for name, values in self.old.values.items():
            texts = (
                pc.binary_join(each, "\0") for each in (values, self.new.values[name].take(at))
            )
            rows[~as_mask(pc.equal(*texts))] = -1
        return rows

    @cached_property
    def is_fresh(self) -> Mask:
        fresh = np.ones(len(self.new), bool)
        fresh[self.new_row_of[self.new_row_of >= 0]] = False
        return fresh

    def pairs(self, pairs: Pairs) -> tuple[Pairs, Ints]:
        """Those between unchanged records, by their new rows; and their places in `pairs`."""
        left, right = self.new_row_of[pairs.left], self.new_row_of[pairs.right]
        kept = np.flatnonzero((left >= 0) & (right >= 0))
        return Pairs(pair_keys(left[kept], right[kept])), kept

    def bereaved(self, pairs: Pairs) -> Ints:
        """The new rows of unchanged records that had a pair with one that changed or went."""
        left, right = self.new_row_of[pairs.left], self.new_row_of[pairs.right]
        return np.concatenate([left[(left >= 0) & (right < 0)], right[(right >= 0) & (left < 0)]])


def carry_pairs(
    carried: Carried,
    generated: Generated,
    candidates: Candidates,
    model: BlockingModel,
    progress: Progress = unwatched,
) -> tuple[Generated, Candidates]:
    """The baseline stays as it was fitted."""
    index = RecordIndex(carried.new)
    blocker = Blocker(index, model, part_of(progress, 0, 0.4))
    found = _finds(blocker, carried, generated, part_of(progress, 0.4, 0.6))
    if len(found.keys) > model.pair_budget:
        raise InputError(f"The new data would pass the budget of {model.pair_budget:,} pairs.")
    pairs = Pairs(found.keys)
    if not blocker.group_sizes.all():
        index = RecordIndex(replace(carried.new, leader_of=blocker.leader_of))

    known, places = carried.pairs(candidates.pairs)
    at = pairs.find(known)
    at, places = at[at >= 0], places[at >= 0]
    is_new = np.ones(len(pairs), bool)
    is_new[at] = False
    features = candidates.similarities.values
    fresh = compare(index, Pairs(pairs.keys[is_new]), part_of(progress, 0.6, 1), features).values
    values = {}
    for feature, before in candidates.similarities.values.items():
        values[feature] = each = np.empty(len(pairs), np.float32)
        each[at], each[is_new] = before[places], fresh[feature]
    refreshed = Candidates(index, Similarities(pairs, values), candidates.baseline)
    return Generated(pairs, found.clauses, blocker.leader_of), refreshed


def _finds(blocker: Blocker, carried: Carried, generated: Generated, progress: Progress) -> Finds:
    is_leader, rows = blocker.group_sizes > 0, carried.new_row_of
    was_leader = np.zeros(len(is_leader), bool)
    was_leader[rows[(rows >= 0) & (generated.leader_of == np.arange(len(rows)))]] = True
    kept, places = carried.pairs(generated.pairs)
    stays = (generated.clauses[places] != 0) & is_leader[kept.left] & is_leader[kept.right]

    def search(seekers: Ints, clauses: list[int]) -> Finds:
        parts = []
        for finds, done in blocker.finds_from(seekers, clauses):
            progress("Finding pairs", done)
            parts.append(Finds(pair_keys(*split_keys(finds.keys)), finds.clauses))
        return Finds.merged(parts)

    found = search(np.flatnonzero(is_leader & ~was_leader), blocker.two_way + blocker.one_way)
    members = np.flatnonzero(~is_leader)
    parts = [
        found,
        Finds(pair_keys(blocker.leader_of[members], members), np.zeros_like(members, np.int32)),
    ]
    if blocker.one_way:
        # A record need not be among the nearest of its own nearest, so the neighbours search too.
        near = np.unique(
            np.concatenate([*split_keys(found.keys), carried.bereaved(generated.pairs)])
        )
        parts.append(search(near[is_leader[near] & was_leader[near]], blocker.one_way))
    return Finds.merged([Finds(kept.keys[stays], generated.clauses[places][stays]), *parts])


def match_again(
    data: Data,
    candidates: Candidates,
    carried: Carried,
    scored: tuple[Pairs, Floats],
    model: Model,
    settings: Matching,
    decisions: Decisions,
    seed: int,
    progress: Progress = unwatched,
) -> Matches:
    """Through a model that is not trained again. `scored` has the earlier run's pairs."""
    records, threshold = candidates.records, settings.threshold or model.threshold
    progress("Scoring the changed pairs", 0)
    known, places = carried.pairs(scored[0])
    is_touched = carried.is_fresh.copy()
    is_touched[carried.bereaved(scored[0])] = True
    unscored = (candidates.pairs | decisions.among(records).labelled) - known
    is_touched[unscored.left] = is_touched[unscored.right] = True
    pairs = known | unscored
    scores: Floats = np.zeros(len(pairs))
    scores[pairs.find(known)] = scored[1][places]
    # A pair's score depends on its rivals, so those of touched records are all scored again.
    touching = candidates.pairs.keys[
        is_touched[candidates.pairs.left] | is_touched[candidates.pairs.right]
    ]
    stale = Pairs(touching) | unscored
    scores[pairs.find(stale)] = _scores(candidates, model, stale)

    progress("Scoring the pairs between linked records", 0.4)
    pairs, scores = with_linked_pairs(candidates, model, pairs, scores, threshold, seed, is_touched)

    progress("Clustering", 0.6)
    links = links_by_rule(data, settings.rules)
    clustering = recluster(records, pairs, scores, links, decisions, threshold)
    return Matches(pairs, scores, links, clustering, threshold)


def _scores(candidates: Candidates, model: Model, pairs: Pairs) -> Floats:
    if not len(pairs):
        return np.empty(0)
    near = candidates.around(pairs)
    return model.score(near)[near.pairs.find(pairs)]
