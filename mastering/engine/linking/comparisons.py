"""Compares rows with their candidates. A pair's comparison owes nothing to the other rows."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from mastering.engine.comparing.edits import edit_similarities
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.comparing.levels import CONTAINED_SHARE, TOKEN_CUTS, Level, at_least, cut
from mastering.engine.comparing.similarities import Feature, compare
from mastering.engine.comparing.tokens import words
from mastering.engine.comparing.vectors import containments, cosines, unit_length
from mastering.engine.core.arrays import Ints, Mask
from mastering.engine.core.measures import Measure
from mastering.engine.core.pairs import Pairs, directed_keys
from mastering.engine.core.records import Records
from mastering.engine.core.schema import Tag, legal_form_of
from mastering.engine.core.values import crossings, first, offsets_of, owners
from mastering.engine.linking.legal_forms import without_idle_forms
from mastering.engine.linking.names import NamePairs
from mastering.engine.linking.reference import ReferenceList
from mastering.engine.linking.rows import VALUES, WORDS, CleanedRows
from mastering.engine.linking.words import Names, align, in_words
from mastering.engine.preparing.lookups import Lookups

CANDIDATES = 10
MISSING = -1
"""This is the level of a pair in which either lacks the value."""


class Levels(NamedTuple):
    """Holds one attribute's comparison, in tables of rows by candidates."""

    levels: Ints
    holders: Ints
    """This many rows of the list have the candidate's value."""


@dataclass(frozen=True)
class Comparisons:
    candidates: Ints
    """Each row has its candidates' rows in the list, padded with -1."""
    names: NamePairs | None
    levels: dict[str, Levels]
    are_other_kinds: Mask
    """Marks other kinds, as a person and her foundation are, or a Junior and a Senior."""


def compare_rows(
    rows: CleanedRows,
    candidates: Ints,
    reference: ReferenceList,
    name: str | None,
    *,
    are_listed: bool = False,
) -> Comparisons:
    """Compares the attribute `name` word by word, and the rows' others by levels.

    Rows that `are_listed` are compared as if each had been taken out of the list.
    """
    cells, attributes = candidates >= 0, rows.attributes
    listed, places = np.unique(candidates[cells], return_inverse=True)
    theirs = reference.rows.keeping(attributes).take(listed)
    pairs = _Pairs(rows, theirs, np.nonzero(cells)[0], len(rows) + places, reference)

    def tabled(values: np.ndarray, padding: int) -> np.ndarray:
        table = np.full(cells.shape, padding, values.dtype)
        table[cells] = values
        return table

    levels = {
        each: Levels(tabled(pairs.levels(each), MISSING), tabled(pairs.holders(each), 0))
        for each in rows.cleaned.values
        if each != name
    }
    names = pairs.names(name, cells, are_listed=are_listed) if name else None
    return Comparisons(candidates, names, levels, tabled(pairs.are_other_kinds(), False))


class _Pairs:
    """Pairs rows with candidates, by their places among the rows and then the candidates."""

    def __init__(
        self,
        ours: CleanedRows,
        theirs: CleanedRows,
        left: Ints,
        right: Ints,
        reference: ReferenceList,
    ) -> None:
        self._sides = (ours, theirs)
        self._left = left
        self._right = right
        self._reference = reference
        self._records = records = Records.concat([ours.cleaned, theirs.cleaned])
        self._counts = {
            name: reference.holders(name, VALUES, values.flatten())
            for name, values in records.values.items()
        }
        self._levels = self._levels_by_spelling()

    def levels(self, attribute: str) -> Ints:
        if attribute in self._levels:
            return self._levels[attribute]
        return self._levels_by_words(attribute)

    def are_other_kinds(self) -> Mask:
        kinds = self._records.known_kinds
        differ: Mask = kinds[self._left] & kinds[self._right] == 0
        return differ

    def holders(self, attribute: str) -> Ints:
        """Counts the rows that have each candidate's value, or the commonest of several."""
        most = np.zeros(len(self._records), np.int32)
        np.maximum.at(most, owners(self._records.values[attribute]), self._counts[attribute])
        return most[self._right]

    def names(self, attribute: str, cells: Mask, *, are_listed: bool) -> NamePairs | None:
        """Compares the names. Of several, the two that are spelled most alike are taken."""
        values = self._texts(attribute)
        pair, left, right = crossings(offsets_of(values), self._left, self._right)
        if not len(pair):
            return None
        texts, schema = values.flatten(), self._records.schema
        if schema.tag_of(attribute) is Tag.COMPANY:
            texts, left, right = without_idle_forms(texts, left, right, Lookups(schema.lookups))
        names = Names(texts)
        if (np.diff(pair) == 0).any():
            order = np.lexsort((-edit_similarities(names.texts, left, right), pair))
            best = order[np.diff(pair, prepend=-1) > 0]
            pair, left, right = pair[best], left[best], right[best]
        holders = self._reference.holders(attribute, WORDS, names.vocabulary)
        named = np.zeros(cells.shape, bool)
        named.flat[np.flatnonzero(cells)[pair]] = True
        if attribute in self._levels:
            are_equivalent = self._levels[attribute] >= Level.CLOSE
        else:
            are_equivalent = self._are_equal(attribute)
        alignment = align(names, left, right, holders, are_listed=are_listed)
        return NamePairs(alignment, named, are_equivalent[pair], len(self._reference))

    def _levels_by_spelling(self) -> dict[str, Ints]:
        """Takes the pipeline's levels, of the attributes for which they weigh no tokens."""
        compared_as = {
            each.name: Feature(each.name, Measure.LEVEL)
            for each in self._records.schema.compared
            if each.tag is not Tag.TEXT
        }
        compared_as |= {
            legal_form_of(name): Feature(name, Measure.LEGAL_FORM)
            for name in compared_as
            if legal_form_of(name) in self._records.values
        }
        if not compared_as:
            return {}
        index = RecordIndex(self._records, self._reference.statistics, self._counts)
        keys = directed_keys(self._left, self._right)
        pairs = Pairs(np.sort(keys))
        places = pairs.find(Pairs(keys))
        compared = compare(index, pairs, compared_as.values()).values
        return {
            name: np.nan_to_num(compared[feature], nan=MISSING).astype(np.int8)[places]
            for name, feature in compared_as.items()
        }

    def _levels_by_words(self, attribute: str) -> Ints:
        texts = first(self._texts(attribute))
        vectors, vocabulary = words(in_words(texts.fill_null("")))
        holders = self._reference.holders(attribute, WORDS, vocabulary)
        vectors.data *= np.log((len(self._reference) + 2) / (holders + 1))[vectors.indices]
        vectors, left, right = unit_length(vectors), self._left, self._right
        similarities = cosines(vectors, left, right)
        levels = cut(similarities, TOKEN_CUTS)
        is_contained = (levels > 0) & (containments(vectors, left, right) > CONTAINED_SHARE)
        levels = at_least(levels, Level.CONTAINED, is_contained)
        if self._reference.totals[attribute].is_short:
            cleaned = first(self._records.values[attribute]).fill_null("")
            levels = at_least(levels, Level.CLOSE, edit_similarities(cleaned, left, right) >= 0.85)
        levels = at_least(levels, Level.EQUAL, self._are_equal(attribute))
        return np.where(np.isnan(similarities), np.int8(MISSING), levels)

    def _are_equal(self, attribute: str) -> Mask:
        values = self._records.values[attribute]
        pair, left, right = crossings(offsets_of(values), self._left, self._right)
        codes = values.flatten().dictionary_encode().indices.to_numpy()
        return np.bincount(pair[codes[left] == codes[right]], minlength=len(self._left)) > 0

    def _texts(self, attribute: str) -> pa.ListArray:
        return pa.concat_arrays([each.texts(attribute) for each in self._sides])
