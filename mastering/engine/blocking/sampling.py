"""Estimates totals over all records from a stratified sample of them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mastering.engine.core.arrays import Floats, Ints

_Z = 1.96
_WANTED_MARGIN = 0.02
_FEWEST_A_STRATUM = 8
_MOST_DOUBLINGS = 6


class Totals(NamedTuple):
    values: Floats
    margins: Floats
    """Each margin is half the width of a 95% interval."""
    sampled: int


class Limits(NamedTuple):
    first_sample: int
    effort: int
    """The sample stops growing when its efforts add up to this."""


def estimate_totals(
    measure: Callable[[Ints], Floats],
    stratum_of: Ints,
    scales: Floats,
    efforts: Ints,
    limits: Limits,
    random: np.random.Generator,
) -> Totals:
    """Estimates totals from a sample that grows until the first is sure.

    `measure` gives a row of figures for each record.

    `scales` is about how large a record's figures may be. Records of stratum -1 count as zero.
    """
    shuffled = random.permutation(np.flatnonzero(stratum_of >= 0))
    shuffled = shuffled[np.argsort(stratum_of[shuffled].astype(np.int16), kind="stable")]
    strata = np.split(shuffled, np.flatnonzero(np.diff(stratum_of[shuffled])) + 1)
    sizes = np.array([len(rows) for rows in strata])
    scale, effort = (np.array([each[rows].mean() for rows in strata]) for each in (scales, efforts))
    # Neyman's allocation: more from strata that are large, vary much and cost little.
    shares = sizes * scale / np.sqrt(effort)
    shares *= min(limits.first_sample / shares.sum(), limits.effort / 4 / (shares @ effort))

    seen: list[list[Floats]] = [[] for _ in strata]
    taken = np.zeros(len(strata), int)
    for doubling in range(_MOST_DOUBLINGS):
        wanted = (
            np.ceil(shares * 2**doubling).astype(int).clip(_FEWEST_A_STRATUM, None).clip(max=sizes)
        )
        new = [rows[start:stop] for rows, start, stop in zip(strata, taken, wanted, strict=True)]
        measured = np.split(measure(np.concatenate(new)), np.cumsum(wanted - taken)[:-1])
        for earlier, figures in zip(seen, measured, strict=True):
            earlier.append(figures)
        taken = wanted
        totals = _totals([np.concatenate(each) for each in seen], sizes)
        is_sure = totals.margins[0] <= _WANTED_MARGIN * totals.values[0]
        if is_sure or 2 * taken @ effort > limits.effort:
            break
    return totals


def _totals(samples: list[Floats], sizes: Ints) -> Totals:
    values, variances = np.zeros((2, samples[0].shape[1]))
    for sample, size in zip(samples, sizes.tolist(), strict=True):
        values += size * sample.mean(axis=0)
        # A rare kind of record may be missing from the sample, so one more is supposed.
        usual = np.median(sample[sample > 0]) if sample.any() else 0.5
        unseen = np.maximum(sample.std(axis=0) * 3, usual) ** 2 * (len(sample) < size)
        spread = (((sample - sample.mean(axis=0)) ** 2).sum(axis=0) + unseen) / max(
            len(sample) - 1, 1
        )
        variances += size**2 * spread / len(sample)
    return Totals(values, _Z * np.sqrt(variances), sum(map(len, samples)))
