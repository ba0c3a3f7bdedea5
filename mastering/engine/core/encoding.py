"""Encodes an attribute's values as codes into a list of distinct texts, some perhaps unused.

A refresh keeps all the cleaned values so, since moving and indexing codes costs little.
"""

from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.values import dictionary_encode, offsets_of


def encoded(values: pa.ListArray) -> pa.ListArray:
    return values if _is_encoded(values) else _like(values, dictionary_encode(values.flatten()))


def decoded(values: pa.ListArray) -> pa.ListArray:
    return _like(values, values.flatten().dictionary_decode()) if _is_encoded(values) else values


def appended(values: pa.ListArray, more: pa.ListArray) -> pa.ListArray:
    """Puts more records' values after these. The result is encoded if these are."""
    if not _is_encoded(values):
        return pa.concat_arrays([values, decoded(more).cast(values.type)])
    ours, theirs = values.flatten(), encoded(more).flatten()
    # Only the few are hashed.
    places = pc.index_in(ours.dictionary, theirs.dictionary).fill_null(-1).to_numpy()
    known, code_of = np.flatnonzero(places >= 0), np.full(len(theirs.dictionary), -1, np.int32)
    code_of[places[known]] = known
    is_new = code_of < 0
    code_of[is_new] = len(ours.dictionary) + np.arange(is_new.sum())
    texts = pa.concat_arrays([ours.dictionary, theirs.dictionary.filter(is_new)])
    codes = np.concatenate([ours.indices.to_numpy(), code_of[theirs.indices.to_numpy()]])
    offsets = np.concatenate([offsets_of(values), offsets_of(more)[1:] + len(ours)])
    both = pa.DictionaryArray.from_arrays(codes, texts, safe=False)
    return pa.ListArray.from_arrays(offsets.astype(np.int32, copy=False), both)


class OnDemand(Mapping[str, pa.ListArray]):
    """Makes each attribute's values when they are first asked for."""

    def __init__(self, names: Collection[str], make: Callable[[str], pa.ListArray]) -> None:
        self._names, self._make = names, cache(make)

    def __getitem__(self, name: str) -> pa.ListArray:
        if name not in self._names:
            raise KeyError(name)
        return self._make(name)

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


class Decoding(OnDemand):
    """Decodes each attribute when it is first asked for, and lets `for_numbering` skip that.

    The codes must be those that encoding the values would give.
    """

    def __init__(self, coded: Mapping[str, pa.ListArray]) -> None:
        super().__init__(coded, lambda name: decoded(coded[name]))
        self.coded = coded


def for_numbering(values: Mapping[str, pa.ListArray], name: str) -> pa.ListArray:
    """Gives an attribute to work that only numbers its values: encoded, if that is at hand."""
    return values.coded[name] if isinstance(values, Decoding) else values[name]


def _is_encoded(values: pa.ListArray) -> bool:
    return bool(pa.types.is_dictionary(values.type.value_type))


def _like(values: pa.ListArray, texts: pa.Array) -> pa.ListArray:
    return pa.ListArray.from_arrays(offsets_of(values), texts)
