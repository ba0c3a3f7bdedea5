"""Assigns ids to new clusters. An id goes to one with most of its records, or to none.

Claims say which records an id had. Each has an entry for every record: an id, a list of ids, or
null. The first claim that names an id defines its records, and the later ones only break ties.
"""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.arrays import Ints, Mask, first_positions, ranks
from mastering.engine.core.errors import InputError, quoted
from mastering.engine.core.values import as_mask, codes_of, owners

ENTITY, GROUP = "E", "G"
"""Ids start with these letters."""

_ADOPTABLE = r"^[\pL\pN][\pL\pN_.:@+-]{0,99}$"
_DIGITS = 7

_Entries = tuple[Ints, pa.Array]
"""Lists the ids that one claim names, each after the cluster of its record."""


def assign_ids(cluster_of: Ints, claims: Sequence[pa.Array], minted: int) -> tuple[pa.Array, int]:
    """Gives an id for each cluster, and the highest number minted so far."""
    ids = inherited_ids(cluster_of, claims)
    fresh = minted_ids(pa.array(minted + 1 + np.arange(ids.null_count)), ENTITY)
    return pc.replace_with_mask(ids, ids.is_null(), fresh), minted + len(fresh)


def inherited_ids(cluster_of: Ints, claims: Sequence[pa.Array]) -> pa.Array:
    """Gives each cluster an id that its records had, or null if it needs a new one."""
    count = int(cluster_of.max(initial=-1)) + 1
    if not claims:
        return pa.nulls(count, pa.string())
    held, is_disputed = _held_ids(_entries(cluster_of, _without_repeats(claims)), count)
    rows = np.flatnonzero(is_disputed[cluster_of])
    ids, old, new = _candidates(_entries(cluster_of[rows], (x.take(rows) for x in claims)), count)
    chosen = np.full(count, -1)
    is_given = np.zeros(len(ids), bool)
    # Greedily, in rounds: a candidate wins once it is the best left for both its sides.
    while len(old):
        places = np.arange(len(old))
        won = (first_positions(old) == places) & (first_positions(new) == places)
        chosen[new[won]], is_given[old[won]] = old[won], True
        left = (chosen[new] < 0) & ~is_given[old]
        old, new = old[left], new[left]
    return pc.if_else(is_disputed, ids.take(pa.array(chosen, mask=chosen < 0)), held)


def claimed(claim: pa.Array) -> tuple[Ints, pa.Array]:
    """Gives the rows for which a claim names an id, and those ids."""
    if pa.types.is_list(claim.type):
        return owners(claim), claim.flatten()
    return np.flatnonzero(as_mask(claim.is_valid())), claim.drop_null()


def minted_ids(numbers: pa.Array, letter: str = ENTITY) -> pa.Array:
    """Writes numbers as ids. The letter keeps spreadsheets from taking one for a number."""
    digits = pc.utf8_lpad(numbers.cast(pa.string()), _DIGITS, "0")
    return pc.binary_join_element_wise(letter, digits, "")


def highest_number_among(adopted: pa.Array) -> int:
    """Checks ids from another system. Ours must start above any that look like them."""
    unfit = adopted.filter(pc.invert(pc.match_substring_regex(adopted, _ADOPTABLE)))
    if len(unfit):
        raise InputError(
            f"{quoted(unfit[0].as_py())} cannot be an entity id. One starts with a letter or "
            "digit, has at most 100 characters, and has no spaces or marks but _ . : @ + -"
        )
    numbers = pc.extract_regex(adopted, rf"^E(?P<number>\d{{{_DIGITS},15}})$").flatten()[0]
    return int(pc.max(numbers.cast(pa.int64())).as_py() or 0)


def _entries(cluster_of: Ints, claims: Iterable[pa.Array]) -> list[_Entries]:
    return [(cluster_of[rows], ids) for rows, ids in map(claimed, claims)]


def _without_repeats(claims: Sequence[pa.Array]) -> Iterator[pa.Array]:
    """Blanks the ids that the claim before names for the same record, which most are."""
    last = None
    for claim in claims:
        if pa.types.is_list(claim.type):
            yield claim
        else:
            yield claim if last is None else pc.if_else(as_mask(pc.equal(claim, last)), None, claim)
            last = claim


def _held_ids(entries: Sequence[_Entries], count: int) -> tuple[pa.Array, Mask]:
    """Gives each cluster an id that its records name, and tells whether that is in dispute.

    It is not if they name no other and no other records name it, as is true of most clusters.
    """
    clusters = np.concatenate([x for x, _ in entries])
    ids = pa.concat_arrays([x for _, x in entries])
    places, is_disputed = np.full(count, -1), np.zeros(count, bool)
    places[clusters] = np.arange(len(clusters))
    held = ids.take(pa.array(places, mask=places < 0))
    is_disputed[clusters[as_mask(pc.not_equal(ids, held.take(clusters)))]] = True
    codes = codes_of(pa.concat_arrays([held, ids.filter(is_disputed[clusters])])) + 1
    return held, (np.bincount(codes) > 1)[codes[:count]]


def _candidates(entries: Sequence[_Entries], count: int) -> tuple[pa.Array, Ints, Ints]:
    """Gives the ids, and pairs each one's place with the clusters that may have it, best first."""
    by_claim, names = zip(*entries, strict=True)
    encoded = pa.concat_arrays(names).dictionary_encode()
    codes, clusters = encoded.indices.to_numpy(), np.concatenate(by_claim)
    places = ranks(codes.astype(np.int64) * count + clusters)
    old, new = np.empty((2, places.max(initial=-1) + 1), np.int64)
    old[places], new[places] = codes, clusters
    parts = np.split(places, np.cumsum([*map(len, names)])[:-1])
    overlaps = np.array([np.bincount(each, minlength=len(old)) for each in parts])

    is_best, is_defined = np.ones(len(old), bool), np.zeros(len(encoded.dictionary), bool)
    for sizes in overlaps:
        largest = np.zeros(len(is_defined), int)
        np.maximum.at(largest, old, sizes)
        is_best &= is_defined[old] | (sizes == largest[old])
        is_defined |= largest > 0
    old, new = old[is_best], new[is_best]
    # In a full tie, the cluster with fewer ids to choose from goes first, so that both get one.
    order = np.lexsort([np.bincount(new)[new], *-overlaps[::-1, is_best]])
    return encoded.dictionary, old[order], new[order]
