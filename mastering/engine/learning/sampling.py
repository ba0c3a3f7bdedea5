"""Samples the pairs that models of large data are fitted on, few enough for one machine.

It is a hash sample. A record is drawn by the hash of the first record that it looks like, so an
entity's records tend to be drawn together, and the sample can be clustered like the whole.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mastering.engine.backends.dataset import Dataset
from mastering.engine.backends.shuffles import NO_ROWS, by_hash
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.comparing.similarities import Similarities
from mastering.engine.comparing.stage import Compared
from mastering.engine.core.arrays import Ints, Mask
from mastering.engine.core.hashes import hashed_fractions
from mastering.engine.core.pairs import Pairs, directed_keys, split_keys
from mastering.engine.core.schema import Schema
from mastering.engine.learning.crowding import BestMatches, best_matches

SAMPLED_PAIRS = 100_000

_RANDOM_PAIRS = 50_000
_ALIKE = 0.5


@dataclass(frozen=True)
class Sample:
    rows: Ints
    """These are the sample's rows among all the records."""
    index: RecordIndex
    similarities: Similarities
    """These name the records by their rows in the sample."""
    scale: float
    """Each sampled pair stands for this many."""
    best: BestMatches
    """These are the records' best matches among all the pairs."""


def share_to_draw(pairs: int) -> float:
    return min(1, SAMPLED_PAIRS / max(pairs, 1))


def alike_pairs(similarities: Similarities) -> Pairs:
    return Pairs(similarities.pairs.keys[similarities.likeness() > _ALIKE])


def are_drawn(pairs: Pairs, alike: Pairs, share: float, seed: int, wanted: Ints) -> Mask:
    """Marks the pairs whose left record is drawn, and all those of the `wanted` records.

    `alike` must have the alike pairs that end at any of these left records.
    """
    is_first = np.diff(pairs.left, prepend=-1) > 0
    lefts = pairs.left[is_first]
    by_right = np.append(np.sort(directed_keys(alike.right, alike.left)), -1)
    rights, earliest = split_keys(
        by_right[np.searchsorted(by_right[:-1], directed_keys(lefts, np.zeros_like(lefts)))]
    )
    anchors = np.where(rights == lefts, earliest, lefts)
    is_drawn: Mask = (hashed_fractions(anchors, seed) < share)[np.cumsum(is_first) - 1]
    return is_drawn | np.isin(pairs.left, wanted) | np.isin(pairs.right, wanted)


class Sampler:
    """Draws samples of a run's pairs. It keeps what a later sample would work out again."""

    def __init__(self, compared: Compared, best: Dataset[BestMatches] | None = None) -> None:
        self.compared, self._best = compared, best
        self._plain: dict[int, Sample] = {}

    @cached_property
    def best(self) -> Dataset[BestMatches] | None:
        return self._best or best_matches(self.compared)

    def draw(self, seed: int, wanted: Ints = NO_ROWS) -> Sample:
        """Brings some of the pairs to the driver, and among them all those of `wanted` records."""
        if len(wanted):
            return _drawn(self.compared, self.best, seed, wanted)
        if seed not in self._plain:
            self._plain[seed] = _drawn(self.compared, self.best, seed, wanted)
        return self._plain[seed]


def _drawn(
    compared: Compared, best: Dataset[BestMatches] | None, seed: int, wanted: Ints
) -> Sample:
    similarities = compared.similarities
    share = share_to_draw(similarities.total(lambda own: len(own.pairs)))

    def draw(own: Similarities, alike: Pairs) -> Similarities:
        return own.take(np.flatnonzero(are_drawn(own.pairs, alike, share, seed, wanted)))

    alike = by_hash(similarities.map(alike_pairs), lambda own: own.right, similarities.count)
    drawn = Similarities.concat(similarities.join(alike, draw).collect())
    rows = drawn.pairs.rows(wanted)
    drawn = replace(drawn, pairs=drawn.pairs.among(rows))
    of_rows = best.gather(rows) if best else BestMatches({})
    return Sample(rows, compared.gather(rows), drawn, 1 / share, of_rows)


def random_pairs(schema: Schema, source_sizes: tuple[int, ...], seed: int) -> Pairs:
    """Draws random pairs of records that may pair."""
    ends = np.random.default_rng(seed).integers(sum(source_sizes), size=(2, _RANDOM_PAIRS))
    sources = np.searchsorted(np.cumsum(source_sizes), ends, "right")
    is_barred = np.array([each.no_pairs_within for each in schema.sources])[sources[0]]
    allowed = (ends[0] != ends[1]) & ~(is_barred & (sources[0] == sources[1]))
    return Pairs.of(*ends[:, allowed])
