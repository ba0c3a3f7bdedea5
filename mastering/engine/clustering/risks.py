"""Which clusters a verifier should look at first, by checks that need no truth."""

from enum import IntFlag, auto
from typing import NamedTuple

import numpy as np

from mastering.engine.core.arrays import Floats, Ints, Mask, distinct
from mastering.engine.core.blocks import Blocks
from mastering.engine.core.pairs import Pairs, directed_keys, split_keys
from mastering.engine.core.records import Records
from mastering.engine.core.schema import Tag
from mastering.engine.core.values import codes_of, first, owners

_SURE = 0.9
_FEWEST_UNUSUAL = 6
_SELDOM = 0.1
_MOST_VALUES = {Tag.GIVEN_NAME: 3, Tag.SURNAME: 3, Tag.POSTAL_CODE: 5}
_CONTACTS = (Tag.EMAIL, Tag.PHONE, Tag.ADDRESS)


class Flag(IntFlag):
    WEAK_LINK = auto()
    CONFLICTING_VALUES = auto()
    UNUSUAL_SIZE = auto()
    NEAR_MISS = auto()
    TOO_MANY_NAMES_OR_PLACES = auto()
    SAME_NAME_AND_CONTACT_ELSEWHERE = auto()
    MODEL_WOULD_MOVE_A_RECORD = auto()

    @property
    def labels(self) -> list[str]:
        return [str(flag.name).replace("_", " ").capitalize() for flag in self]


_WEIGHTS = {
    Flag.CONFLICTING_VALUES: 0.25,
    Flag.UNUSUAL_SIZE: 0.3,
    Flag.TOO_MANY_NAMES_OR_PLACES: 0.5,
    Flag.SAME_NAME_AND_CONTACT_ELSEWHERE: 0.3,
}


class Risks(NamedTuple):
    """An entry for each cluster."""

    mean_score: Floats
    """NaN if no pair inside it has a score."""
    flags: Ints
    risk: Floats


def assess(
    records: Records, pairs: Pairs, scores: Floats, cluster_of: Ints, threshold: float
) -> Risks:
    sizes = np.bincount(cluster_of)
    inside = pairs.share(cluster_of)
    ends, both_ways = np.concatenate([pairs.left, pairs.right]), np.tile(scores, 2)
    own, other = np.tile(inside, 2), np.tile(~inside, 2)
    totals, counts = (np.bincount(ends[own], each, len(records)) for each in (both_ways[own], None))
    belonging = np.where(counts > 0, totals / counts.clip(min=1), 1)
    pull = np.zeros(len(records))
    np.maximum.at(pull, ends[other], both_ways[other])
    weakest, nearest = np.ones(len(sizes)), np.zeros(len(sizes))
    np.minimum.at(weakest, cluster_of, belonging)
    np.maximum.at(nearest, cluster_of, pull)
    would_move = (belonging < threshold) | (pull > np.maximum(threshold, belonging * (counts > 0)))

    values = _distinct_values(records, cluster_of, len(sizes))
    grouped = sizes[sizes > 1]
    raised: dict[Flag, Mask] = {
        Flag.WEAK_LINK: weakest < max(_SURE, threshold),
        Flag.CONFLICTING_VALUES: _rare_conflicts(values, sizes),
        Flag.UNUSUAL_SIZE: sizes
        >= max(_FEWEST_UNUSUAL, 3 * np.median(grouped) if len(grouped) else 0),
        Flag.NEAR_MISS: nearest >= threshold / 2,
        Flag.TOO_MANY_NAMES_OR_PLACES: _too_many(records, values, len(sizes)),
        Flag.SAME_NAME_AND_CONTACT_ELSEWHERE: _under_merged(records, cluster_of, len(sizes)),
        Flag.MODEL_WOULD_MOVE_A_RECORD: np.bincount(cluster_of, would_move) > 0,
    }
    scored = np.bincount(cluster_of, counts)
    return Risks(
        mean_score=np.where(
            scored > 0, np.bincount(cluster_of, totals) / scored.clip(min=1), np.nan
        ),
        flags=np.sum([int(flag) * where for flag, where in raised.items()], axis=0),
        risk=np.sum(
            [1 - weakest, nearest / 2, *(raised[x] * _WEIGHTS[x] for x in _WEIGHTS)], axis=0
        ),
    )


def _distinct_values(records: Records, cluster_of: Ints, clusters: int) -> dict[str, Ints]:
    """For each attribute, how many different first values each cluster has."""
    counts: dict[str, Ints] = {}
    for attribute in records.schema.compared:
        codes = codes_of(first(records.values[attribute.name]))
        holders, _ = split_keys(distinct(directed_keys(cluster_of[codes >= 0], codes[codes >= 0])))
        counts[attribute.name] = np.bincount(holders, minlength=clusters)
    return counts


def _rare_conflicts(values: dict[str, Ints], sizes: Ints) -> Mask:
    """In an attribute on which few other clusters have two values."""
    found = np.zeros(len(sizes), bool)
    for counts in values.values():
        if (counts > 1).sum() <= _SELDOM * ((counts > 0) & (sizes > 1)).sum():
            found |= counts > 1
    return found


def _too_many(records: Records, values: dict[str, Ints], clusters: int) -> Mask:
    found = np.zeros(clusters, bool)
    for tag, most in _MOST_VALUES.items():
        for name in records.schema.tagged(tag):
            found |= values[name] > most
    return found


def _under_merged(records: Records, cluster_of: Ints, clusters: int) -> Mask:
    """One name with one email, phone or address is in several clusters."""
    schema, found = records.schema, np.zeros(clusters, bool)
    parts = schema.tagged(Tag.GIVEN_NAME)[:1] + schema.tagged(Tag.SURNAME)[:1]
    names = parts if len(parts) == 2 else schema.tagged(Tag.FULL_NAME)[:1]

    def blocks(attribute: str) -> Blocks:
        values = records.values[attribute]
        return Blocks.of(owners(values), codes_of(values.flatten()), len(records))

    if names:
        same_name = blocks(names[0]) & blocks(names[-1])
        for contact in schema.tagged(*_CONTACTS):
            links = (same_name & blocks(contact)).chains()
            apart = ~links.share(cluster_of)
            found[cluster_of[links.left[apart]]] = found[cluster_of[links.right[apart]]] = True
    return found
