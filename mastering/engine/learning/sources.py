"""What a pair's two sources say about it, before any of its values is looked at."""

import numpy as np

from mastering.engine.core.arrays import Floats, Ints, Mask
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.records import Records

_FEWEST_UNMATCHED = 0.02
_BENEFIT_OF_THE_DOUBT = 3
# The shares of confirmed matches between which a source's ceiling rises from its lowest to 1.
_CONFIRMED = (0.45, 0.75)
_LOWEST_CEILING = 0.05


def across_sources(records: Records, pairs: Pairs) -> Mask:
    """The pairs that join two sources, or all pairs if none does."""
    across = ~pairs.share(records.source_of)
    return across if across.any() else ~across


def source_pairs(records: Records, pairs: Pairs) -> Ints:
    """A number for the two sources of each pair."""
    source_of = records.source_of
    return source_of[pairs.left] * len(records.schema.sources) + source_of[pairs.right]


def prior_log_odds(
    records: Records, source_sizes: tuple[int, ...], pairs: Pairs, matches: Floats
) -> Floats:
    """For each two sources, their matches against the pairs that could be one.

    A record with a match in a duplicate-free source is out of the running there. So where most
    records have a match, a pair of the remaining ones needs little evidence.
    """
    sources = records.schema.sources
    sizes = np.array(source_sizes)[:, None].clip(min=1)
    found = np.bincount(source_pairs(records, pairs), matches, len(sources) ** 2)
    found = found.reshape(len(sources), -1)
    taken = (found + found.T) * [source.one_per_cluster for source in sources]
    free = np.maximum(sizes - taken, _FEWEST_UNMATCHED * sizes)
    log_odds: Floats = np.log((found + 1) * (1 + np.eye(len(sources))) / (free * free.T))
    return log_odds.ravel()


def ceilings(records: Records, pairs: Pairs, likeness: Floats, is_match: Mask) -> Floats:
    """For each source, the highest score that a pair within it can earn.

    Different products of one shop can look more alike than one product does in two shops. The
    other sources are witnesses: true duplicates have the same closest match there.
    """
    within = pairs.share(records.source_of)
    across = np.flatnonzero(is_match & ~within)
    ends = np.stack([pairs.left[across], pairs.right[across]])
    own, other, alike = ends.ravel(), ends[::-1].ravel(), np.tile(likeness[across], 2)
    best, witness = np.zeros(len(records), alike.dtype), np.full(len(records), -1)
    np.maximum.at(best, own, alike)
    closest = alike == best[own]
    np.maximum.at(witness, own[closest], other[closest])

    witnessed = is_match & within & (witness[pairs.left] >= 0) & (witness[pairs.right] >= 0)
    heard, confirmed = (
        np.bincount(records.source_of[pairs.left], each, len(records.schema.sources))
        + _BENEFIT_OF_THE_DOUBT
        for each in (witnessed, witnessed & pairs.share(witness))
    )
    highest: Floats = np.interp(confirmed / heard, _CONFIRMED, (_LOWEST_CEILING, 1))
    return highest


def ceiling_of(records: Records, pairs: Pairs, by_source: tuple[float, ...]) -> Floats:
    ceiling = np.array(by_source, np.float32)[records.source_of[pairs.left]]
    return np.where(pairs.share(records.source_of), ceiling, 1)


def capped(
    records: Records, pairs: Pairs, by_source: tuple[float, ...], log_odds: Floats
) -> Floats:
    """The log-odds once each probability is multiplied by its ceiling."""
    if min(by_source) == 1:
        return log_odds
    ceiling = ceiling_of(records, pairs, by_source)
    at = np.flatnonzero(ceiling < 1)
    lowered = log_odds.astype(float)
    lowered[at] = np.log(ceiling[at]) - np.logaddexp(-lowered[at], np.log1p(-ceiling[at]))
    return lowered
