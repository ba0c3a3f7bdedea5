"""Hands entity ids on from earlier clusters to new ones. An id is never used twice."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.arrays import Ints, Mask, renumber
from mastering.engine.core.errors import InputError, quoted
from mastering.engine.core.pairs import directed_keys, split_keys
from mastering.engine.core.values import as_mask, codes_of

ENTITY, GROUP = "E", "G"
"""The letters that ids start with."""

_ADOPTABLE = r"^[\pL\pN][\pL\pN_.:@+-]{0,99}$"
_DIGITS = 7


class Succession(NamedTuple):
    merged: dict[str, str]
    """Each id that is gone, and the id that most of its records have now."""
    split: dict[str, str]
    """Each new id, and the id that most of its records had."""


def assign_ids(
    cluster_of: Ints, earlier: Sequence[pa.Array], minted: int, letter: str = ENTITY
) -> tuple[pa.Array, int]:
    """An id for each cluster, and the highest number minted so far.

    Each of `earlier` has an id or null for each record, and the first of them has the first say.
    """
    ids = handed_on(cluster_of, earlier)
    fresh = minted_ids(minted + 1 + np.arange(ids.null_count), letter)
    return pc.replace_with_mask(ids, ids.is_null(), fresh), minted + len(fresh)


def handed_on(cluster_of: Ints, earlier: Sequence[pa.Array]) -> pa.Array:
    """Null for a cluster that needs a new id."""
    ids = pa.nulls(int(cluster_of.max(initial=-1)) + 1, pa.string())
    for before in earlier:
        is_open = ~as_mask(ids.is_valid())[cluster_of] & ~as_mask(pc.is_in(before, ids.drop_null()))
        ids = pc.coalesce(
            ids, _by_largest_overlap(cluster_of, pc.if_else(is_open, before, None), len(ids))
        )
    return ids


def are_as_before(cluster_of: Ints, before: pa.Array) -> bool:
    """Whether the clusters are just those of the records' earlier ids."""
    return not before.null_count and np.array_equal(codes_of(before), renumber(cluster_of))


def in_dispute(cluster_of: Ints, held: pa.Array, earlier: Sequence[pa.Array]) -> Mask:
    """The clusters that need `assign_ids`. It would leave each of the others the id that it holds.

    `held` is null for a cluster that does not have just the records of an earlier one.
    """
    own, disputed = held.take(cluster_of), ~as_mask(held.is_valid())
    for before in earlier:
        disputed[cluster_of[as_mask(pc.not_equal(before, own))]] = True
    claimed = pa.concat_arrays([before.filter(disputed[cluster_of]) for before in earlier])
    return disputed | as_mask(pc.is_in(held, claimed))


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


def succession(before: pa.Array, after: pa.Array) -> Succession:
    """Both have an id for each record; `before` has null for a new record."""
    both = pa.table({"before": before, "after": after}).filter(pc.not_equal(before, after))
    moves = both.group_by(["before", "after"]).aggregate([([], "count_all")])
    # The largest come last, and so stay in the dictionaries.
    moves = moves.sort_by(
        [("count_all", "ascending"), ("before", "descending"), ("after", "descending")]
    )
    gone = moves.filter(pc.invert(pc.is_in(moves["before"], after))).to_pydict()
    new = moves.filter(pc.invert(pc.is_in(moves["after"], before))).to_pydict()
    return Succession(
        merged=dict(zip(gone["before"], gone["after"], strict=True)),
        split=dict(zip(new["after"], new["before"], strict=True)),
    )


def _by_largest_overlap(cluster_of: Ints, before: pa.Array, clusters: int) -> pa.Array:
    """Greedily, in rounds: an overlap is taken once it is the largest left for both its sides."""
    encoded = before.dictionary_encode()
    codes = encoded.indices.fill_null(-1).to_numpy()
    keys, sizes = np.unique(
        directed_keys(codes[codes >= 0], cluster_of[codes >= 0]), return_counts=True
    )
    old, new = split_keys(keys[np.argsort(-sizes, kind="stable")])
    chosen = np.full(clusters, -1)
    while len(old):
        firsts = [np.unique(side, return_index=True)[1] for side in (old, new)]
        won = np.intersect1d(firsts[0], firsts[1])
        chosen[new[won]] = old[won]
        left = (chosen[new] < 0) & ~np.isin(old, old[won])
        old, new = old[left], new[left]
    return encoded.dictionary.take(pa.array(chosen, mask=chosen < 0))
