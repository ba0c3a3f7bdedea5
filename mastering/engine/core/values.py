"""Works on an attribute's values: a list of distinct texts for each record, mostly one or none."""

from itertools import count

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.arrays import Ints, Mask, offsets_for, ranges, repeated_rows
from mastering.engine.core.pairs import directed_keys
from mastering.engine.kernels.integers import numbered
from mastering.engine.kernels.texts import all_equal, quick_hashes


def gather(rows: Ints, texts: pa.Array, size: int, may_repeat: str = "") -> pa.ListArray:
    """Gives each text to its row, in order, without nulls. `may_repeat` is a pattern.

    A text that a row has already is left out, unless it fits that pattern.
    """
    if texts.null_count:
        rows, texts = rows[as_mask(texts.is_valid())], texts.drop_null()
    if (rows[1:] <= rows[:-1]).any():
        keys = directed_keys(rows, codes_of(texts))
        is_kept = np.zeros(len(keys), bool)
        is_kept[np.unique(keys, return_index=True)[1]] = True
        if may_repeat:
            is_kept[~is_kept] = as_mask(
                pc.match_substring_regex(texts.filter(~is_kept), may_repeat)
            )
        kept = np.flatnonzero(is_kept)
        kept = kept[np.argsort(rows[kept], kind="stable")]
        rows, texts = rows[kept], texts.take(kept)
    return pa.ListArray.from_arrays(offsets_for(rows, size).astype(np.int32), texts)


def offsets_of(values: pa.ListArray) -> Ints:
    """Tells where each record's values start in `values.flatten()`, and where the last end."""
    offsets: Ints = values.offsets.to_numpy()
    return offsets - offsets[0] if offsets[0] else offsets


def owners(values: pa.ListArray) -> Ints:
    """Gives the row of each text of `values.flatten()`."""
    return repeated_rows(np.diff(offsets_of(values)))


def first(values: pa.ListArray, rows: pa.Array | None = None) -> pa.Array:
    """Gives the first value, or null, of every record or of those at `rows`."""
    offsets = offsets_of(values)
    places = pa.array(offsets[:-1], mask=np.diff(offsets) == 0)
    return values.flatten().take(places if rows is None else places.take(rows))


def crossings(offsets: Ints, left: Ints, right: Ints) -> tuple[Ints, Ints, Ints]:
    """Crosses every value of a left record with every value of its right one.

    It gives the pair, and the places of both values.
    """
    lefts, rights = offsets[left + 1] - offsets[left], offsets[right + 1] - offsets[right]
    counts = lefts * rights
    if counts.max(initial=0) <= 1:
        both = np.flatnonzero(counts)
        return both, offsets[left[both]], offsets[right[both]]
    pair, step = ranges(np.zeros_like(counts), counts)
    down, across = np.divmod(step, rights[pair])
    return pair, offsets[left[pair]] + down, offsets[right[pair]] + across


def dictionary_encode(texts: pa.Array) -> pa.DictionaryArray:
    """Gives what Arrow's method of this name does, in a third of its time for many texts."""
    if not isinstance(texts, pa.StringArray):
        return texts.dictionary_encode()
    known = texts.drop_null()
    for seed in count():  # a second is needed only if two texts have one hash
        codes, firsts = numbered(quick_hashes(known, seed))
        if all_equal(known, dictionary := known.take(firsts), codes):
            break
    indices = pa.array(codes)
    if texts.null_count:
        indices = pc.replace_with_mask(pa.nulls(len(texts), pa.int32()), texts.is_valid(), indices)
    return pa.DictionaryArray.from_arrays(indices, dictionary, safe=False)


def codes_of(texts: pa.Array) -> Ints:
    """Numbers the distinct texts from 0, and gives -1 for null."""
    codes: Ints = dictionary_encode(texts).indices.fill_null(-1).to_numpy()
    return codes


def combined_codes(columns: list[Ints]) -> Ints:
    """Numbers the distinct rows of several columns of codes, from 0."""
    combined: Ints = np.zeros(len(columns[0]), np.int64)
    for codes in columns:
        combined = numbered(directed_keys(combined, codes + 1))[0]
    return combined


def as_mask(flags: pa.Array) -> Mask:
    mask: Mask = flags.fill_null(False).to_numpy(zero_copy_only=False)
    return mask


def joined(columns: list[pa.Array], separator: str) -> pa.Array:
    """Joins the texts that are there, row by row. A row with none gives null."""
    text = columns[0]
    for column in columns[1:]:
        text = pc.coalesce(pc.binary_join_element_wise(text, column, separator), text, column)
    return text
