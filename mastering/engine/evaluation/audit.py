"""Estimates precision and recall from a blind audit: people's verdicts on a stratified sample.

Precision is over all pairs within clusters. Recall is over those and all pairs between neighbouring
clusters: two that blocking linked by at least one pair. Matches between others cannot be seen.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np
from msgspec import Struct

from mastering.engine.core.arrays import Floats, Ints
from mastering.engine.core.decisions import RefPair, Verdict
from mastering.engine.core.pairs import Pairs, pair_keys, split_keys
from mastering.engine.core.records import Records

# Where strata end, as shares of the pairs within clusters; the most doubtful come first.
_TOGETHER_EDGES = (0.05, 0.25)
_APART_EDGES = (0.02, 0.08, 0.3, 1, 4)
_PRIOR = 0.5
_DRAWS = 20_000


class Stratum(Struct, frozen=True):
    together: bool
    pairs: int
    sample: list[RefPair]
    """The sample is drawn with replacement, unless it is the whole stratum."""


class Figure(NamedTuple):
    value: float
    low: float
    high: float


class Findings(NamedTuple):
    precision: Figure
    recall: Figure | None
    """It is None where there were no candidate pairs to look for missed matches among."""


class _Tally(NamedTuple):
    """Counts a stratum's verdicts, by what they say of the clusters."""

    right: int
    wrong: int
    unsure: int

    @classmethod
    def of(cls, stratum: Stratum, said: Mapping[RefPair, Verdict]) -> Self:
        verdicts = [said.get(pair) for pair in stratum.sample]
        matches, distinct = verdicts.count(Verdict.MATCH), verdicts.count(Verdict.DISTINCT)
        right, wrong = (matches, distinct) if stratum.together else (distinct, matches)
        return cls(right, wrong, verdicts.count(Verdict.UNSURE))

    @property
    def decided(self) -> int:
        return self.right + self.wrong


class _Cells(NamedTuple):
    """Holds cells, each of which is all the pairs within one cluster or between two."""

    first: Ints
    second: Ints
    pairs: Ints


def draw_audit(
    records: Records, pairs: Pairs, scores: Floats, cluster_of: Ints, size: int, seed: int
) -> list[Stratum]:
    sizes = np.bincount(cluster_of)
    cells, cell_of = np.unique(
        pair_keys(cluster_of[pairs.left], cluster_of[pairs.right]), return_inverse=True
    )
    means = np.bincount(cell_of, scores, len(cells)) / np.bincount(cell_of, minlength=len(cells))
    bests = np.zeros(len(cells))
    np.maximum.at(bests, cell_of, scores)
    first, second = split_keys(cells)

    within = np.ones(len(sizes))
    within[first[first == second]] = means[first == second]
    doubted = np.argsort(within, kind="stable")
    together = _Cells(doubted, doubted, sizes[doubted] * (sizes[doubted] - 1) // 2)
    near = np.flatnonzero(first != second)
    near = near[np.argsort(-bests[near], kind="stable")]
    apart = _Cells(first[near], second[near], sizes[first[near]] * sizes[second[near]])

    scale = max(int(together.pairs.sum()), 1)
    spans = [(True, together, span) for span in _spans(together, _TOGETHER_EDGES, scale)]
    spans += [(False, apart, span) for span in _spans(apart, _APART_EDGES, scale)]
    random, members = np.random.default_rng(seed), np.argsort(cluster_of, kind="stable")
    # More from the larger strata, but far from in proportion: errors crowd into the small ones.
    shares = np.array([min(len(span), scale) ** 0.25 * (1 + inside) for inside, _, span in spans])
    strata = []
    for (inside, cells_of_kind, span), share in zip(spans, shares, strict=True):
        count = max(2, round(size * share / shares.sum()))
        numbers = (
            np.array(span) if len(span) <= count else random.integers(span.start, span.stop, count)
        )
        rows = _pairs_numbered(numbers, cells_of_kind, members, sizes)
        sample = [RefPair.of(records.ref(left), records.ref(right)) for left, right in rows]
        strata.append(Stratum(inside, len(span), sample))
    return strata


def _spans(cells: _Cells, edges: Sequence[float], scale: int) -> list[range]:
    """Numbers the cells' pairs in order, and gives each stratum's range of numbers."""
    total = int(cells.pairs.sum())
    ends = sorted({0, total, *(min(total, round(edge * scale)) for edge in edges)})
    return [*map(range, ends, ends[1:])]


def _pairs_numbered(
    numbers: Ints, cells: _Cells, members: Ints, sizes: Ints
) -> Iterator[tuple[int, int]]:
    ends, starts = np.cumsum(cells.pairs), np.cumsum(sizes) - sizes
    for number in numbers.tolist():
        cell = np.searchsorted(ends, number, side="right")
        one = cells.first[cell]
        other = cells.second[cell]
        place = number - ends[cell] + cells.pairs[cell]
        step, left = divmod(place, sizes[one])
        right = (left + step + 1) % sizes[one] if one == other else step
        yield members[starts[one] + left], members[starts[other] + right]


def audit_findings(strata: Sequence[Stratum], said: Mapping[RefPair, Verdict]) -> Findings | None:
    """Gives figures with 95% intervals, once some pair within a cluster has been decided.

    Each end is drawn on its own. The low end allows for mistakes that the sample missed; the high
    end must not, or half a mistake in each of many strata would add up to a false ceiling.
    Unsure pairs are the hard ones, so they cannot be taken to be like the rest: the low end counts
    them all as mistakes, and the high end none.
    """
    tallies = [_Tally.of(stratum, said) for stratum in strata]
    if not any(x.together and tally.decided for x, tally in zip(strata, tallies, strict=True)):
        return None
    random = np.random.default_rng(0)
    # Mistakes, by the end of the interval or the estimate, and by whether the pairs are together.
    most, counted, fewest = np.zeros((3, 2, _DRAWS))
    ceiling, peak = np.ones(_DRAWS), np.zeros(_DRAWS)
    for stratum, tally, rate in zip(strata, tallies, _error_rates(strata, tallies), strict=True):
        (right, wrong, unsure), side = tally, int(stratum.together)
        if sum(tally) >= stratum.pairs:
            high, low = (np.full(_DRAWS, x / sum(tally)) for x in (wrong + unsure, wrong))
        else:
            high = random.beta(wrong + unsure + _PRIOR, right + _PRIOR, _DRAWS)
            low = random.beta(wrong, right + unsure + 1, _DRAWS) if wrong else np.zeros(_DRAWS)
        if not stratum.together:
            if not wrong + unsure and peak.any():
                # None was found: matches are taken to be no commoner here than among the likelier
                # pairs, and at most twice as many as in the likelier stratum that has most.
                high = np.minimum.reduce([high, ceiling, 2 * peak / stratum.pairs])
            ceiling, peak = high, np.maximum(peak, stratum.pairs * high)
        most[side] += stratum.pairs * high
        counted[side] += stratum.pairs * rate
        fewest[side] += stratum.pairs * low
    claimed = sum(stratum.pairs for stratum in strata if stratum.together)
    missed, false = np.stack([counted, most, fewest], axis=1)
    found = claimed - false
    return Findings(_figure(found / claimed), _figure(found / (found + missed).clip(min=1e-9)))


def _error_rates(strata: Sequence[Stratum], tallies: Sequence[_Tally]) -> list[float]:
    """Gives each stratum's rate of errors among its decided pairs.

    A stratum with none takes the rate of the next, which is less doubtful.
    """
    rates, of_next = [], {True: 0.0, False: 0.0}
    for stratum, tally in zip(reversed(strata), reversed(tallies), strict=True):
        if tally.decided:
            of_next[stratum.together] = tally.wrong / tally.decided
        rates.append(of_next[stratum.together])
    return rates[::-1]


def _figure(draws: Floats) -> Figure:
    value, low, high = draws[0, 0], np.quantile(draws[1], 0.025), np.quantile(draws[2], 0.975)
    return Figure(float(value), float(min(low, value)), float(max(high, value)))
