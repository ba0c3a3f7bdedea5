"""Weighs what a pair's two sources say about it, before any of its values is looked at."""

import numpy as np

from mastering.engine.core.arrays import Floats, Ints, Mask
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.records import Records
from mastering.engine.core.schema import Schema
from mastering.engine.core.statistics import Statistics

_HIGHEST_RATE = 0.1
_FEWEST_UNMATCHED = 0.02
_BENEFIT_OF_THE_DOUBT = 3
# The shares of confirmed matches between which a source's ceiling rises from its lowest to 1.
_CONFIRMED = (0.65, 0.85)
_LOWEST_CEILING = 0.5


def source_pairs(records: Records, pairs: Pairs) -> Ints:
    """Gives a number for the two sources of each pair."""
    source_of = records.source_of
    return source_of[pairs.left] * len(records.schema.sources) + source_of[pairs.right]


def pair_counts(schema: Schema, statistics: Statistics) -> Floats:
    """Counts the pairs of records that each two sources could make."""
    sizes = np.array(statistics.source_sizes, float)
    within = sizes * (sizes - 1) / 2 * [not each.no_pairs_within for each in schema.sources]
    counts: Floats = (np.triu(np.outer(sizes, sizes), 1) + np.diag(within)).ravel()
    return counts


def prior_log_odds(
    schema: Schema, statistics: Statistics, expected: float, found: Floats | float = 0
) -> tuple[float, ...]:
    """Gives each two sources the log-odds of a kind of pair against all their pairs.

    Those `expected` in all are spread evenly, and added to those that were `found`.
    """
    pairs = pair_counts(schema, statistics)
    # A small file cannot be expected to be mostly duplicates.
    rate = min(expected / max(pairs.sum(), 1), _HIGHEST_RATE)
    return tuple(np.log(rate + found / pairs.clip(min=1)).tolist())


def match_log_odds(
    schema: Schema, statistics: Statistics, expected: float, found: Floats
) -> tuple[float, ...]:
    """Gives the prior log-odds against only the pairs that could still be a match.

    A record with a match in a duplicate-free source is out of the running there. So where most
    records have a match, a pair of the remaining ones needs little evidence.
    """
    sizes = np.array(statistics.source_sizes)[:, None].clip(min=1)
    between = found.reshape(len(sizes), -1)
    taken = (between + between.T) * [source.one_per_cluster for source in schema.sources]
    free = np.maximum(1 - taken / sizes, _FEWEST_UNMATCHED)
    return tuple(
        (
            prior_log_odds(schema, statistics, expected, found) - np.log(free * free.T).ravel()
        ).tolist()
    )


def ceilings(records: Records, pairs: Pairs, likeness: Floats, is_match: Mask) -> Floats:
    """Gives each source the highest score that a pair within it can earn.

    Different products of one shop can look more alike than one product does in two shops. A
    duplicate-free source is a witness: true duplicates have the same closest match there.
    """
    within = pairs.share(records.source_of)
    across = np.flatnonzero(is_match & ~within)
    ends = np.stack([pairs.left[across], pairs.right[across]])
    own, other, alike = ends.ravel(), ends[::-1].ravel(), np.tile(likeness[across], 2)
    can_tell = records.one_per_cluster[other]
    own, other, alike = own[can_tell], other[can_tell], alike[can_tell]
    best, witness = np.zeros(len(records), alike.dtype), np.full(len(records), -1)
    np.maximum.at(best, own, alike)
    closest = alike == best[own]
    np.maximum.at(witness, own[closest], other[closest])

    witnessed = is_match & within & (witness[pairs.left] >= 0) & (witness[pairs.right] >= 0)
    witnesses, confirmed = (
        np.bincount(records.source_of[pairs.left], each, len(records.schema.sources))
        + _BENEFIT_OF_THE_DOUBT
        for each in (witnessed, witnessed & pairs.share(witness))
    )
    highest: Floats = np.interp(confirmed / witnesses, _CONFIRMED, (_LOWEST_CEILING, 1))
    return highest


def ceiling_of(source_pairs: Ints, by_source: tuple[float, ...]) -> Floats:
    ceilings = np.ones((len(by_source), len(by_source)), np.float32)
    np.fill_diagonal(ceilings, by_source)
    return ceilings.ravel()[source_pairs]


def capped(source_pairs: Ints, by_source: tuple[float, ...], log_odds: Floats) -> Floats:
    """Gives the log-odds once each probability is multiplied by its ceiling."""
    if min(by_source) == 1:
        return log_odds
    ceiling = ceiling_of(source_pairs, by_source)
    at = np.flatnonzero(ceiling < 1)
    lowered = log_odds.copy()
    lowered[at] = np.log(ceiling[at]) - np.logaddexp(-lowered[at], np.log1p(-ceiling[at]))
    return lowered
