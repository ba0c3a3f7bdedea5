"""Counts a model's pairs: all of them where that is cheap, or else those of a sample of records.

A sampled record is searched against all records, so one sampled pair stands for few others. A pair
that both of its records find is shared between them, which keeps the count unbiased.
"""

import numpy as np

from mastering.engine.blocking.blocker import Blocker, Finds
from mastering.engine.blocking.model import Equal, KeyTerm
from mastering.engine.blocking.sampling import Limits, Totals, estimate_totals
from mastering.engine.core.arrays import Floats, Ints
from mastering.engine.core.pairs import directed_keys, split_keys
from mastering.engine.core.progress import Progress

LIMITS = Limits(first_sample=2_000, effort=12_000_000)
_NEIGHBOURS_CHECKED = 3
_MOST_KEPT = 2_000


def count_pairs(blocker: Blocker, seed: int, progress: Progress, limits: Limits = LIMITS) -> Totals:
    """Counts pairs of records, pairs to score, each clause's pairs, and those only it finds."""
    every_clause = range(len(blocker.searches))
    efforts = blocker.effort(every_clause)
    works = sum((search.work for search in blocker.searches), np.zeros_like(efforts))
    if efforts.sum() <= limits.effort / 2 or not works.any():
        return _count_all(blocker, progress)

    random = np.random.default_rng(seed)
    scales = _most_partners(blocker) * blocker.group_sizes
    strata = _octave(scales) * 64 + _octave(_twins(blocker))
    return estimate_totals(
        lambda rows: _credits(blocker, rows, random, progress),
        np.where(works > 0, strata, -1),
        scales.astype(float),
        efforts * (1 + _NEIGHBOURS_CHECKED * bool(blocker.one_way)),
        limits,
        random,
    )


def _count_all(blocker: Blocker, progress: Progress) -> Totals:
    values = np.zeros(2 + 2 * len(blocker.searches))
    for keys, clauses in blocker.all_pairs(progress):
        left, right = split_keys(keys)
        weights = blocker.group_sizes[left] * blocker.group_sizes[right]
        kinds, kind_of = np.unique(clauses, return_inverse=True)
        figures = _figures(blocker, kinds, np.zeros_like(kinds), np.ones(len(kinds)))
        values += np.bincount(kind_of, weights) @ figures
        values[1] += len(keys) - weights.sum()
    return Totals(values, np.zeros_like(values), len(blocker.records))


def _credits(
    blocker: Blocker, rows: Ints, random: np.random.Generator, progress: Progress
) -> Floats:
    """Gives each record's share of each figure."""
    place_of = np.zeros(len(blocker.records), int)
    place_of[rows] = np.arange(len(rows))
    credits = np.zeros((len(rows), 2 + 2 * len(blocker.searches)))
    one_way = sum(1 << number for number in blocker.one_way)
    for (keys, forth), done in blocker.finds_from(rows, range(len(blocker.searches))):
        progress("Counting pairs", done)
        left, right = split_keys(keys)
        # Asking each partner for its own neighbours costs a search, so only a few are asked.
        stands_for = blocker.group_sizes[right]
        found = np.bincount(place_of[left], stands_for)[place_of[left]]
        chance = np.minimum(
            1, (_NEIGHBOURS_CHECKED if one_way else _MOST_KEPT) * stands_for / found
        )
        kept = _drawn(chance, random)
        left, right, forth, chance = left[kept], right[kept], forth[kept], chance[kept]
        back = forth & ~one_way
        if one_way:
            theirs = Finds.concat(
                [x for x, _ in blocker.finds_from(np.unique(right), blocker.one_way)]
            )
            back |= theirs.clauses_of(directed_keys(right, left)).astype(back.dtype)

        own, other = blocker.group_sizes[left], blocker.group_sizes[right]
        figures = _figures(blocker, forth, back, own / (own + other)) / chance[:, None]
        figures[:, np.arange(figures.shape[1]) != 1] *= (own * other)[:, None]
        for column, figure in enumerate(figures.T):
            credits[:, column] += np.bincount(place_of[left], figure, len(rows))
    return credits


def _figures(blocker: Blocker, forth: Ints, back: Ints, share: Floats) -> Floats:
    """Gives a row of figures for each pair, from the clauses by which each end finds it."""
    bits = [1 << number for number in range(len(blocker.searches))]
    whole = np.where(back > 0, share, 1)
    by_clause = [np.where(back & bit, share, 1) * (forth & bit > 0) for bit in bits]
    alone = [whole * (forth | back == bit) for bit in bits]
    return np.array([whole, whole, *by_clause, *alone], np.float32).T


def _drawn(chances: Floats, random: np.random.Generator) -> Ints:
    """Draws a systematic sample, so that each record keeps just its expected number of pairs."""
    reach = np.floor(np.cumsum(chances) + random.random())
    return np.flatnonzero(np.diff(reach, prepend=0))


def _most_partners(blocker: Blocker) -> Ints:
    total = np.zeros(len(blocker.records), np.int64)
    for search in blocker.searches:
        nearest, sources = search.clause.nearest, len(blocker.records.schema.sources)
        total += np.minimum(search.work, nearest.k * sources) if nearest else search.work
    return total


def _twins(blocker: Blocker) -> Ints:
    """Counts the records with each one's very values, which surely pass a threshold clause."""
    twins = np.ones(len(blocker.records), np.int64)
    for search in blocker.searches:
        terms = search.clause.terms
        if not search.clause.nearest and not all(isinstance(term, KeyTerm) for term in terms):
            same = blocker.terms.blocks(Equal(str(terms[0].attribute)))
            for term in terms[1:]:
                same = same.first_only() & blocker.terms.blocks(Equal(str(term.attribute)))
            np.maximum.at(twins, same.rows, same.sizes[same.codes])
    return twins


def _octave(counts: Ints) -> Ints:
    octaves: Ints = np.log2(np.maximum(counts, 1)).astype(int)
    return octaves
