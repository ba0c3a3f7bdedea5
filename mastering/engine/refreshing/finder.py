"""Finds, among many records, those that share keys with a few, without building blocks of all."""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.blocking.keys import key_texts
from mastering.engine.blocking.model import KeyTerm
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.core.arrays import Ints, Mask
from mastering.engine.core.blocks import Blocks
from mastering.engine.core.hashes import hashes
from mastering.engine.core.keys import summed
from mastering.engine.core.records import Records
from mastering.engine.core.threads import in_threads

_MARKS = 1 << 22
_NONE, _SEVERAL = -1, -2


class _Keys(NamedTuple):
    """Of one term. Only the keys that the few have get a number, which is below `_MARKS`."""

    few: Blocks
    many: Ints
    """For each record its one such key, `_NONE` or `_SEVERAL`."""


def rows_sharing(index: RecordIndex, few: Records, keys: Sequence[Sequence[KeyTerm]]) -> Ints:
    """All that share every term of some key with one of the few, and by chance a few others."""
    seekers, terms = RecordIndex(few), [*dict.fromkeys(term for key in keys for term in key)]
    terms = [x for x in terms if x.attribute in index.columns and x.attribute in seekers.columns]
    numbered = dict(zip(terms, in_threads(lambda x: _keys(index, seekers, x), terms), strict=True))
    usable = [[numbered[term] for term in key] for key in keys if numbered.keys() >= {*key}]
    found = np.zeros(len(index.records), bool)
    for rows in in_threads(_sharing, usable):
        found[rows] = True
    return np.flatnonzero(found)


def _keys(index: RecordIndex, seekers: RecordIndex, term: KeyTerm) -> _Keys:
    rows, texts, text_of = key_texts(seekers, term)
    wanted = texts.drop_null().unique()
    # Hashes, so that the sum of a key's numbers tells it from other keys.
    numbers = np.append(hashes(wanted) % _MARKS, _NONE).astype(np.int32)

    def numbers_of(texts: pa.Array) -> Ints:
        places: Ints = pc.index_in(texts, wanted).fill_null(-1).to_numpy()
        return numbers[places]

    own = numbers_of(texts)[text_of]
    offsets = np.searchsorted(rows[own >= 0], np.arange(len(seekers.records) + 1))
    rows, texts, text_of = key_texts(index, term)
    many = np.full(len(index.records), _NONE, np.int32)
    found = numbers_of(texts)[text_of]
    column = index.columns[term.attribute]
    if column.filled == len(column.codes):
        many[rows] = found
    else:
        rows, found = rows[found >= 0], found[found >= 0]
        many[rows] = found
        many[rows[1:][rows[1:] == rows[:-1]]] = _SEVERAL
    return _Keys(Blocks(offsets, own[own >= 0]), many)


def _sharing(terms: list[_Keys]) -> Ints:
    is_marked = np.zeros(_MARKS, bool)
    is_marked[reduce(summed, (each.few for each in terms)).codes % _MARKS] = True
    has_all: Mask = reduce(np.logical_and, (each.many != _NONE for each in terms))
    rows = np.flatnonzero(has_all)
    numbers = [each.many[rows] for each in terms]
    has_several = reduce(np.logical_or, (each == _SEVERAL for each in numbers))
    found: Ints = rows[is_marked[reduce(np.add, numbers) & (_MARKS - 1)] | has_several]
    return found
