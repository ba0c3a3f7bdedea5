"""The similarities of pairs of records: a few measures per attribute and a few of the whole."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mastering.engine.comparing.index import Column, RecordIndex
from mastering.engine.comparing.measures import Measure, measure_values, measures_of
from mastering.engine.comparing.names import SWAPPED, are_swapped
from mastering.engine.comparing.vectors import containments, cosines
from mastering.engine.core.arrays import Floats, Ints
from mastering.engine.core.pairs import Pairs, pair_keys, split_keys
from mastering.engine.core.progress import Progress, unwatched
from mastering.engine.core.schema import Tag, Tokenizer
from mastering.engine.core.values import crossings
from mastering.engine.preparing.lookups import Lookups


class Feature(NamedTuple):
    attribute: str | None
    """None for the whole record."""
    measure: Measure


WHOLE_RECORD = Feature(None, Measure.TRIGRAMS)


@dataclass(frozen=True)
class Similarities:
    pairs: Pairs
    values: dict[Feature, Floats]
    """NaN where either record lacks the value."""

    def __or__(self, other: "Similarities") -> "Similarities":
        pairs = self.pairs | other.pairs
        mine, theirs = pairs.find(self.pairs), pairs.find(other.pairs)
        values = {feature: np.empty(len(pairs), np.float32) for feature in self.values}
        for feature, joined in values.items():
            joined[mine], joined[theirs] = self.values[feature], other.values.get(feature, np.nan)
        return Similarities(pairs, values)

    def take(self, positions: Ints) -> "Similarities":
        """The positions must be in rising order."""
        values = {feature: each[positions] for feature, each in self.values.items()}
        return Similarities(Pairs(self.pairs.keys[positions]), values)


def main_feature(column: Column) -> Feature:
    return Feature(column.name, measures_of(column)[0])


def compare(index: RecordIndex, pairs: Pairs, progress: Progress = unwatched) -> Similarities:
    values: dict[Feature, Floats] = {}
    lookups = Lookups(index.records.schema.lookups)
    for done, column in enumerate(index.columns.values()):
        progress("Comparing records", 0.6 * done / len(index.columns))
        values.update(_compare_attribute(column, pairs, lookups))
    _forgive_swapped_names(index, pairs, values)
    for done, (measure, similarity) in enumerate(_compare_whole(index, pairs), 1):
        progress("Comparing records", 0.6 + 0.08 * done)
        values[Feature(None, measure)] = similarity
    return Similarities(pairs, values)


def _compare_attribute(
    column: Column, pairs: Pairs, lookups: Lookups
) -> Iterator[tuple[Feature, Floats]]:
    """Records with several values compare by their best two."""
    pair, left, right = crossings(column.offsets, pairs.left, pairs.right)
    value_pairs = pair_keys(column.codes[left], column.codes[right])
    keys, inverse = np.unique(value_pairs, return_inverse=True)
    for measure, per_value_pair in measure_values(column, *split_keys(keys), lookups):
        similarity = np.full(len(pairs), np.nan, np.float32)
        np.fmax.at(similarity, pair, per_value_pair.astype(np.float32)[inverse])
        yield Feature(column.name, measure), similarity


def _forgive_swapped_names(index: RecordIndex, pairs: Pairs, values: dict[Feature, Floats]) -> None:
    columns = {column.tag: column for column in reversed(index.columns.values())}
    if Tag.GIVEN_NAME not in columns or Tag.SURNAME not in columns:
        return
    names = (columns[Tag.GIVEN_NAME], columns[Tag.SURNAME])
    swapped = are_swapped(*names, pairs)
    for column in names:
        for measure in set(measures_of(column)) - {Measure.CHOSEN}:
            similarity = values[Feature(column.name, measure)]
            similarity[swapped] = similarity[swapped].clip(min=SWAPPED)


def _compare_whole(index: RecordIndex, pairs: Pairs) -> Iterator[tuple[Measure, Floats]]:
    left, right = pairs.left, pairs.right
    yield Measure.TRIGRAMS, cosines(index.vectors(None, Tokenizer.TRIGRAMS), left, right)
    words = index.vectors(None, Tokenizer.WORDS)
    yield Measure.WORDS, cosines(words, left, right)
    yield Measure.CONTAINMENT, containments(words, left, right)
    yield Measure.CODES, cosines(index.code_vectors, left, right)
    yield Measure.SHORT_NUMBERS, cosines(index.short_number_vectors, left, right)
