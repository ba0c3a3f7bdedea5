"""Samples the pairs that models of large data are fitted on, few enough for one machine.

It is a hash sample. A record is drawn by the hash of the first record that it looks like, so an
entity's records tend to be drawn together, and the sample can be clustered like the whole.
"""

from dataclasses import dataclass, replace

import numpy as np

from mastering.engine.backends.shuffles import by_hash
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.comparing.similarities import Similarities
from mastering.engine.comparing.stage import Compared
from mastering.engine.core.arrays import Floats, Ints, Mask
from mastering.engine.core.hashes import hashed_fractions
from mastering.engine.core.pairs import Pairs, directed_keys, split_keys
from mastering.engine.core.schema import Schema
from mastering.engine.learning.crowding import leads_of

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
    leads: Floats | None = None
    """These are the leads that the pairs have among all the others."""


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


def draw_sample(compared: Compared, seed: int, wanted: Ints) -> Sample:
    """Brings some of the pairs to the driver, and among them all those of the `wanted` records."""
    similarities, layout = compared.similarities, compared.records.layout
    share = share_to_draw(similarities.total(lambda own: len(own.pairs)))

    def draw(own: Similarities, alike: Pairs) -> tuple[Similarities, Floats | None]:
        at = np.flatnonzero(are_drawn(own.pairs, alike, share, seed, wanted))
        if own.is_lean:
            return own.take(at), None
        return own.take(at), leads_of(layout.sources_at(np.arange(layout.size)), own)[at]

    alike = by_hash(similarities.map(alike_pairs), lambda own: own.right, similarities.count)
    pieces, (leads, *_) = zip(*similarities.join(alike, draw).collect(), strict=True)
    drawn = Similarities.concat(pieces)  # pairs that have leads are in one partition
    rows = drawn.pairs.rows(wanted)
    drawn = replace(drawn, pairs=drawn.pairs.among(rows))
    return Sample(rows, compared.records.gather(rows), drawn, 1 / share, leads)


def random_pairs(schema: Schema, source_sizes: tuple[int, ...], seed: int) -> Pairs:
    """Draws random pairs of records that may pair."""
    ends = np.random.default_rng(seed).integers(sum(source_sizes), size=(2, _RANDOM_PAIRS))
    sources = np.searchsorted(np.cumsum(source_sizes), ends, "right")
    is_barred = np.array([each.no_pairs_within for each in schema.sources])[sources[0]]
    allowed = (ends[0] != ends[1]) & ~(is_barred & (sources[0] == sources[1]))
    return Pairs.of(*ends[:, allowed])
