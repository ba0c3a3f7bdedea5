"""The similarities of pairs of records: a few measures per attribute and a few of the whole."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from rapidfuzz.distance import OSA
from rapidfuzz.process import cpdist

from mastering.engine.comparing.index import Column, RecordIndex
from mastering.engine.comparing.names import given_name_similarities
from mastering.engine.comparing.vectors import cosines, dots
from mastering.engine.core.arrays import Floats, Ints
from mastering.engine.core.pairs import Pairs, pair_keys, split_keys
from mastering.engine.core.progress import Progress, unwatched
from mastering.engine.core.schema import Tag, Tokenizer
from mastering.engine.core.values import crossings
from mastering.engine.preparing.lookups import Lookups


class Measure(StrEnum):
    TRIGRAMS = "trigrams"
    WORDS = "words"
    EDITS = "edits"
    GIVEN_NAME = "given name"
    RATIO = "ratio"
    RARITY = "rarity"
    """0 unless the values are equal; then minus the log of the share of others that hold it."""
    CONTAINMENT = "containment"
    CODES = "codes"
    SHORT_NUMBERS = "short numbers"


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
            joined[mine], joined[theirs] = self.values[feature], other.values[feature]
        return Similarities(pairs, values)


def compare(index: RecordIndex, pairs: Pairs, progress: Progress = unwatched) -> Similarities:
    values: dict[Feature, Floats] = {}
    lookups = Lookups(index.records.schema.lookups)
    for done, column in enumerate(index.columns.values()):
        progress("Comparing records", 0.6 * done / len(index.columns))
        values.update(_compare_attribute(column, pairs, lookups))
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
    for measure, per_value_pair in _compare_values(column, *split_keys(keys), lookups):
        similarity = np.full(len(pairs), np.nan, np.float32)
        np.fmax.at(similarity, pair, per_value_pair.astype(np.float32)[inverse])
        yield Feature(column.name, measure), similarity


def _compare_values(
    column: Column, left: Ints, right: Ints, lookups: Lookups
) -> Iterator[tuple[Measure, Floats]]:
    rarity = np.log((column.filled + 1) / (column.counts[left] - 1).clip(min=1))
    yield Measure.RARITY, np.where(left == right, rarity, 0)
    if column.tag is Tag.NUMBER:
        amounts = np.abs(column.values.cast(pa.float64()).to_numpy())
        first, second = amounts[left], amounts[right]
        yield (
            Measure.RATIO,
            (np.minimum(first, second) + 1e-12) / (np.maximum(first, second) + 1e-12),
        )
        return
    yield Measure.TRIGRAMS, cosines(column.vectors(Tokenizer.TRIGRAMS), left, right)
    yield Measure.WORDS, cosines(column.vectors(Tokenizer.WORDS), left, right)
    if column.is_short:
        texts = column.texts.to_numpy(zero_copy_only=False)
        yield Measure.EDITS, cpdist(texts[left], texts[right], scorer=OSA.normalized_similarity)
    if column.tag in (Tag.GIVEN_NAME, Tag.FULL_NAME):
        yield Measure.GIVEN_NAME, given_name_similarities(column.texts, left, right, lookups)


def _compare_whole(index: RecordIndex, pairs: Pairs) -> Iterator[tuple[Measure, Floats]]:
    left, right = pairs.left, pairs.right
    yield Measure.TRIGRAMS, cosines(index.vectors(None, Tokenizer.TRIGRAMS), left, right)
    words = index.vectors(None, Tokenizer.WORDS)
    yield Measure.WORDS, cosines(words, left, right)
    shares, present = words.power(2), words.sign()
    covered = (dots(shares, left, present, right), dots(present, left, shares, right))
    yield Measure.CONTAINMENT, np.maximum(*covered)
    yield Measure.CODES, cosines(index.code_vectors, left, right)
    yield Measure.SHORT_NUMBERS, cosines(index.short_number_vectors, left, right)
