"""Tells which clusters a verifier should look at first, by checks that need no truth."""

from collections import Counter
from collections.abc import Sequence
from enum import IntFlag, auto
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct

from mastering.engine.core.arrays import Floats, Ints, Mask, distinct
from mastering.engine.core.blocks import Blocks
from mastering.engine.core.encoding import for_numbering
from mastering.engine.core.keys import Entries
from mastering.engine.core.pairs import Pairs, directed_keys, split_keys
from mastering.engine.core.records import Records
from mastering.engine.core.schema import Schema, Tag
from mastering.engine.core.threads import both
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

    @property
    def in_words(self) -> list[str]:
        """Gives what screens say of each flag, where `labels` are the API's names."""
        return [_WORDS[flag] for flag in self]


_WORDS = {
    Flag.WEAK_LINK: "A record barely fits",
    Flag.CONFLICTING_VALUES: "Values disagree",
    Flag.UNUSUAL_SIZE: "Unusually large",
    Flag.NEAR_MISS: "Close to another group",
    Flag.TOO_MANY_NAMES_OR_PLACES: "Many names or places",
    Flag.SAME_NAME_AND_CONTACT_ELSEWHERE: "Same name and contact elsewhere",
    Flag.MODEL_WOULD_MOVE_A_RECORD: "A record may belong elsewhere",
}
_WEIGHTS = {
    Flag.CONFLICTING_VALUES: 0.25,
    Flag.UNUSUAL_SIZE: 0.3,
    Flag.TOO_MANY_NAMES_OR_PLACES: 0.5,
    Flag.SAME_NAME_AND_CONTACT_ELSEWHERE: 0.3,
}


class ClusterCounts(NamedTuple):
    """Counts what is usual in some of the clusters."""

    sizes: Counter[int]
    """Only the clusters of several records are counted."""
    filled: Counter[str]
    conflicting: Counter[str]


class Norms(Struct, frozen=True):
    """Describes what is usual among all the clusters of a run."""

    unusual_size: float
    steady: tuple[str, ...]
    """Few clusters have two values of these attributes."""

    @classmethod
    def of(cls, tallies: Sequence[ClusterCounts]) -> "Norms":
        sizes, filled, conflicting = (Counter[Any]() for _ in ClusterCounts._fields)
        for each in tallies:
            sizes.update(each.sizes)
            filled.update(each.filled)
            conflicting.update(each.conflicting)
        steady = (name for name in filled if conflicting[name] <= _SELDOM * filled[name])
        return cls(float(max(_FEWEST_UNUSUAL, 3 * _median(sizes))), tuple(steady))


class Risks(NamedTuple):
    """Holds the risks of each cluster."""

    mean_score: Floats
    """It is NaN if no pair inside the cluster has a score."""
    flags: Ints
    risk: Floats
    norms: Norms


def assess(
    records: Records,
    pairs: Pairs,
    scores: Floats,
    cluster_of: Ints,
    threshold: float,
    norms: Norms | None = None,
) -> Risks:
    """Works out each cluster's risks. A part of the clusters needs the norms of them all."""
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

    values, is_under_merged = both(
        lambda: _distinct_values(records, cluster_of, len(sizes)),
        lambda: _under_merged(records, cluster_of, len(sizes)),
    )
    norms = norms or Norms.of([_tally(values, sizes)])
    conflicts = [np.zeros(len(sizes), bool), *(values[name] > 1 for name in norms.steady)]
    raised: dict[Flag, Mask] = {
        Flag.WEAK_LINK: weakest < max(_SURE, threshold),
        Flag.CONFLICTING_VALUES: np.logical_or.reduce(conflicts),
        Flag.UNUSUAL_SIZE: sizes >= norms.unusual_size,
        Flag.NEAR_MISS: nearest >= threshold / 2,
        Flag.TOO_MANY_NAMES_OR_PLACES: _too_many(records, values, len(sizes)),
        Flag.SAME_NAME_AND_CONTACT_ELSEWHERE: is_under_merged,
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
        norms=norms,
    )


def _distinct_values(records: Records, cluster_of: Ints, clusters: int) -> dict[str, Ints]:
    """Counts the different first values that each cluster has of each attribute."""
    counts: dict[str, Ints] = {}
    for attribute in records.schema.compared:
        codes = codes_of(first(for_numbering(records.values, attribute.name)))
        holders, _ = split_keys(distinct(directed_keys(cluster_of[codes >= 0], codes[codes >= 0])))
        counts[attribute.name] = np.bincount(holders, minlength=clusters)
    return counts


def tally(records: Records, cluster_of: Ints) -> ClusterCounts:
    sizes = np.bincount(cluster_of)
    return _tally(_distinct_values(records, cluster_of, len(sizes)), sizes)


def _tally(values: dict[str, Ints], sizes: Ints) -> ClusterCounts:
    found = (each.tolist() for each in np.unique(sizes[sizes > 1], return_counts=True))
    return ClusterCounts(
        Counter(dict(zip(*found, strict=True))),
        Counter({name: int(((x > 0) & (sizes > 1)).sum()) for name, x in values.items()}),
        Counter({name: int((x > 1).sum()) for name, x in values.items()}),
    )


def _median(sizes: Counter[int]) -> float:
    if not sizes:
        return 0
    values, counts = np.array(sorted(sizes.items())).T
    middle = [(sizes.total() - 1) // 2, sizes.total() // 2]
    return float(values[np.searchsorted(np.cumsum(counts), middle, "right")].mean())


def _too_many(records: Records, values: dict[str, Ints], clusters: int) -> Mask:
    found = np.zeros(clusters, bool)
    for tag, most in _MOST_VALUES.items():
        for name in records.schema.tagged(tag):
            found |= values[name] > most
    return found


def telling_keys(schema: Schema) -> list[tuple[str, ...]]:
    """Combines the attributes of a name with each email, phone or address."""
    parts = schema.tagged(Tag.GIVEN_NAME)[:1] + schema.tagged(Tag.SURNAME)[:1]
    names = parts if len(parts) == 2 else schema.tagged(Tag.FULL_NAME)[:1]
    return [(*names, contact) for contact in schema.tagged(*_CONTACTS) if names]


def _under_merged(records: Records, cluster_of: Ints, clusters: int) -> Mask:
    """Tells which clusters share a telling key with another cluster."""

    @cache
    def blocks(*attributes: str) -> Blocks:
        if len(attributes) > 1:
            return blocks(*attributes[:-1]) & blocks(attributes[-1])
        values = for_numbering(records.values, attributes[0])
        return Blocks.of(owners(values), codes_of(values.flatten()), len(records))

    found = np.zeros(clusters, bool)
    for *names, contact in telling_keys(records.schema):
        shared = blocks(*names) & blocks(contact)
        links = Entries(shared.rows, shared.codes).chains()
        apart = ~links.share(cluster_of)
        found[cluster_of[links.left[apart]]] = found[cluster_of[links.right[apart]]] = True
    return found
