"""Hands ids on to new clusters. An id goes to one with most of its records, or to none.

Claims say which records an id had. Each has an entry for every record: an id, a list of ids, or
null. The first claim that names an id defines its records, and the later ones only break ties.
"""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.arrays import Ints
from mastering.engine.core.errors import InputError, quoted
from mastering.engine.core.pairs import directed_keys, split_keys
from mastering.engine.core.values import as_mask, owners

ENTITY, GROUP = "E", "G"
"""The letters that ids start with."""

_ADOPTABLE = r"^[\pL\pN][\pL\pN_.:@+-]{0,99}$"
_DIGITS = 7


def assign_ids(
    cluster_of: Ints, claims: Sequence[pa.Array], minted: int, letter: str = ENTITY
) -> tuple[pa.Array, int]:
    """An id for each cluster, and the highest number minted so far."""
    ids = handed_on(cluster_of, claims)
    fresh = minted_ids(minted + 1 + np.arange(ids.null_count), letter)
    return pc.replace_with_mask(ids, ids.is_null(), fresh), minted + len(fresh)


def handed_on(cluster_of: Ints, claims: Sequence[pa.Array]) -> pa.Array:
    """Null for a cluster that needs a new id."""
    chosen = np.full(int(cluster_of.max(initial=-1)) + 1, -1)
    if not claims:
        return pa.nulls(len(chosen), pa.string())
    ids, old, new = _candidates(cluster_of, claims)
    # Greedily, in rounds: a candidate wins once it is the best left for both its sides.
    while len(old):
        firsts = [np.unique(side, return_index=True)[1] for side in (old, new)]
        won = np.intersect1d(firsts[0], firsts[1])
        chosen[new[won]] = old[won]
        left = (chosen[new] < 0) & ~np.isin(old, old[won])
        old, new = old[left], new[left]
    return ids.take(pa.array(chosen, mask=chosen < 0))


def claimed(claim: pa.Array) -> tuple[Ints, pa.Array]:
    """Each id that it names, and the row of the record."""
    if pa.types.is_list(claim.type):
        return owners(claim), claim.flatten()
    return np.flatnonzero(as_mask(claim.is_valid())), claim.drop_null()


def minted_ids(numbers: Ints, letter: str = ENTITY) -> pa.Array:
    """The letter keeps spreadsheets from taking an id for a number."""
    digits = pc.utf8_lpad(pa.array(numbers, pa.int64()).cast(pa.string()), _DIGITS, "0")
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


def _candidates(cluster_of: Ints, claims: Sequence[pa.Array]) -> tuple[pa.Array, Ints, Ints]:
    """The ids; and each one's place beside a cluster with most of its records, the best first."""
    rows, names = zip(*map(claimed, claims), strict=True)
    encoded = pa.concat_arrays(names).dictionary_encode()
    entries = directed_keys(encoded.indices.to_numpy(), cluster_of[np.concatenate(rows)])
    keys, places = np.unique(entries, return_inverse=True)
    by_claim = np.split(places, np.cumsum([*map(len, rows)])[:-1])
    overlaps = np.array([np.bincount(each, minlength=len(keys)) for each in by_claim])
    old, new = split_keys(keys)

    is_best, is_defined = np.ones(len(keys), bool), np.zeros(len(encoded.dictionary), bool)
    for sizes in overlaps:
        largest = np.zeros(len(is_defined), int)
        np.maximum.at(largest, old, sizes)
        is_best &= is_defined[old] | (sizes == largest[old])
        is_defined |= largest > 0
    old, new = old[is_best], new[is_best]
    # In a full tie, the cluster with fewer ids to choose from goes first, so that both get one.
    order = np.lexsort([np.bincount(new)[new], *-overlaps[::-1, is_best]])
    return encoded.dictionary, old[order], new[order]
