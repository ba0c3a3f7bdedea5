"""Measures pairs of records: a few similarities for each attribute, and a few for the whole."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from mastering.engine.comparing.companies import legal_form_levels
from mastering.engine.comparing.index import Column, RecordIndex
from mastering.engine.comparing.levels import WHOLE_RECORD_CUTS, Level
from mastering.engine.comparing.measures import BY_TOKENS, ValuePairs, measures_of
from mastering.engine.comparing.names import are_swapped
from mastering.engine.comparing.token_counts import Cut, TokenKind
from mastering.engine.comparing.value_levels import levels_of
from mastering.engine.comparing.variants import LEAST_SIMILARITY, Variant
from mastering.engine.comparing.vectors import containments, cosines
from mastering.engine.core.arrays import Floats, Ints
from mastering.engine.core.measures import Measure
from mastering.engine.core.pairs import Pairs, pair_keys, split_keys
from mastering.engine.core.progress import Progress, unwatched
from mastering.engine.core.schema import Schema, Tag, Tokenizer
from mastering.engine.core.threads import in_threads
from mastering.engine.core.values import crossings
from mastering.engine.kernels.integers import numbered
from mastering.engine.plan import Plan
from mastering.engine.preparing.company_lists import listed_company
from mastering.engine.preparing.lookups import Lookups


class Feature(NamedTuple):
    attribute: str | None
    """It is None for the whole record."""
    measure: Measure


WHOLE_RECORD = Feature(None, Measure.TRIGRAMS)

_OF_THE_WHOLE = (
    Measure.LEVEL,
    Measure.TRIGRAMS,
    Measure.WORDS,
    Measure.CONTAINMENT,
    Measure.CODE_TRIGRAMS,
    Measure.SHORT_NUMBERS,
)
# One attribute's level may correct another's, and the other two say that a level goes by tokens.
_BEHIND_LEVELS = (Measure.LEVEL, Measure.TRIGRAM_CONTAINMENT, Measure.CHOSEN)
_OF_MORE_THAN_VALUES = (Measure.LEGAL_FORM, Measure.GENERATION)
_CUTS_OF: dict[Measure, tuple[Cut, ...]] = {
    Measure.TRIGRAMS: (Tokenizer.TRIGRAMS,),
    Measure.WORDS: (Tokenizer.WORDS,),
    Measure.CONTAINMENT: (Tokenizer.WORDS,),
    Measure.TRIGRAM_CONTAINMENT: (Tokenizer.TRIGRAMS, Tokenizer.WORDS),  # its level takes both
    Measure.CODES: ("codes",),
    Measure.CODE_TRIGRAMS: ("codes",),
    Measure.SHORT_NUMBERS: ("short numbers",),
}
# With this many pairs for each distinct value, most pairs of values repeat.
_WORTH_ENCODING = 20


@dataclass(frozen=True)
class Similarities:
    pairs: Pairs
    values: dict[Feature, Floats]
    """A value is NaN where either record lacks the attribute."""

    @classmethod
    def concat(cls, parts: Sequence["Similarities"]) -> "Similarities":
        """Joins at least one part. No pair may be in two."""
        keys = np.concatenate([each.pairs.keys for each in parts])
        order = np.argsort(keys, kind="stable")
        values = {
            x: np.concatenate([each.values[x] for each in parts])[order] for x in parts[0].values
        }
        return cls(Pairs(keys[order]), values)

    def __or__(self, other: "Similarities") -> "Similarities":
        pairs = self.pairs | other.pairs
        mine, theirs = pairs.find(self.pairs), pairs.find(other.pairs)
        values = {feature: np.empty(len(pairs), np.float32) for feature in self.values}
        for feature, joined in values.items():
            joined[mine], joined[theirs] = self.values[feature], other.values[feature]
        return Similarities(pairs, values)

    @property
    def keys(self) -> Ints:
        return self.pairs.keys

    @property
    def is_lean(self) -> bool:
        """Tells whether whole records go uncompared, so no pair's log-odds depend on others."""
        return WHOLE_RECORD not in self.values

    def likeness(self) -> Floats:
        """Rates whole records from 0 to 1, by their trigrams or else by their values' mean."""
        if not self.is_lean:
            return np.nan_to_num(self.values[WHOLE_RECORD])
        total, count = np.zeros((2, len(self.pairs)), np.float32)
        for feature, values in self.values.items():
            if feature.measure is Measure.LEVEL:
                # Squared, because unrelated values often reach the lower levels.
                total += np.fmax(values / Level.EQUAL, 0) ** 2
                count += values >= 0
        mean: Floats = total / count.clip(min=1)
        return mean

    def take(self, positions: Ints) -> "Similarities":
        """Takes some of the pairs, whose positions must be in rising order."""
        values = {feature: each[positions] for feature, each in self.values.items()}
        return Similarities(Pairs(self.pairs.keys[positions]), values)


def features_for(index: RecordIndex, plan: Plan) -> list[Feature]:
    """Chooses what to measure.

    Lean data has only what the model needs with no labels. Labels can use the rest.
    """
    features, is_lean = [], not plan.compares_tokens
    for column in index.columns.values():
        similarities = measures_of(column)
        measures = [Measure.LEVEL, Measure.IDF]
        if may_name_a_thing(index, column):
            measures += [Measure.NUMBERS] if is_lean else [Measure.NUMBERS, Measure.CODES]
        if column.attribute == listed_company(index.records.schema):
            measures.append(Measure.LEGAL_FORM)
        if index.statistics.generations and column is name_of_people(index):
            measures.append(Measure.GENERATION)
        if not is_lean or similarities[0] in BY_TOKENS:
            measures += similarities
        features += [Feature(column.name, each) for each in measures]
    return features if is_lean else [*features, *(Feature(None, each) for each in _OF_THE_WHOLE)]


def needed_for(wanted: Collection[Feature], features: Sequence[Feature]) -> list[Feature]:
    """Leaves out the features that have no bearing on the values of the wanted ones."""
    has_whole = any(each.attribute is None for each in wanted)
    return [
        each
        for each in features
        if each in wanted
        or (
            each.measure in _BEHIND_LEVELS if each.attribute else has_whole and each == WHOLE_RECORD
        )
    ]


def may_name_a_thing(index: RecordIndex, column: Column) -> bool:
    """Tells whether a column could hold the name of a company, a place or a product."""
    if people_in_own_rows(index, Tag.GIVEN_NAME):
        return False
    is_textual = column.tag in (Tag.TEXT, Tag.COMPANY, Tag.ADDRESS)
    return is_textual and index.is_mostly_filled(column.name)


def people_in_own_rows(index: RecordIndex, *tags: Tag) -> bool:
    """Tells whether most rows, and not just their second parties, have a name with these tags."""
    fed = {name for each in index.records.schema.sources if not each.of for name in each.feeds}
    names = (x.name for x in index.columns.values() if x.tag in tags and x.name in fed)
    return any(map(index.is_mostly_filled, names))


def name_of_people(index: RecordIndex) -> Column | None:
    names = (x for x in index.columns.values() if x.tag in (Tag.GIVEN_NAME, Tag.FULL_NAME))
    return next(names, None)


def weighs_tokens(features: Collection[Feature]) -> bool:
    """Tells whether tokens are weighed, by how rare they are among all the records."""
    return any(each.measure in BY_TOKENS for each in features)


def token_kinds(features: Collection[Feature], schema: Schema) -> list[TokenKind]:
    """Lists the kinds of token that some features weigh, without repeats."""
    chosen = {each.name: (each.tokenizer or Tokenizer.WORDS,) for each in schema.compared}
    kinds = (
        TokenKind(name, cut)
        for name, measure in features
        if measure in BY_TOKENS
        for cut in (chosen[name] if name and measure is Measure.CHOSEN else _CUTS_OF[measure])
    )
    return [*dict.fromkeys(kinds)]


def compare(
    index: RecordIndex,
    pairs: Pairs,
    features: Collection[Feature],
    progress: Progress = unwatched,
) -> Similarities:
    lookups = Lookups(index.records.schema.lookups)

    def work(name: str | None) -> list[tuple[Feature, Floats]]:
        measures = [each.measure for each in features if each.attribute == name]
        if not measures:
            return []
        if name is None:
            return list(_compare_whole(index, measures, pairs))
        of_values = [x for x in measures if x not in _OF_MORE_THAN_VALUES]
        found = list(_compare_attribute(index.columns[name], of_values, pairs, lookups))
        if Measure.LEGAL_FORM in measures:
            levels = legal_form_levels(index.records, name, pairs)
            found.append((Feature(name, Measure.LEGAL_FORM), levels))
        if Measure.GENERATION in measures:
            levels = np.where(pairs.share(index.generation_of), np.nan, Level.DIFFERENT)
            found.append((Feature(name, Measure.GENERATION), levels.astype(np.float32)))
        return found

    values: dict[Feature, Floats] = {}
    progress("Comparing records", 0)
    filled = (name for name, column in index.columns.items() if column.filled)
    for found in in_threads(work, [None, *filled]):
        values.update(found)
        progress("Comparing records", len(values) / max(len(features), 1))
    _forgive_swapped_names(index, pairs, values)
    _count_names_once(index, values)
    missing = np.full(len(pairs), np.nan, np.float32)
    return Similarities(pairs, {each: values.get(each, missing) for each in features})


def _compare_attribute(
    column: Column, measures: list[Measure], pairs: Pairs, lookups: Lookups
) -> Iterator[tuple[Feature, Floats]]:
    """Yields an attribute's measures. Records with several values compare by their best two."""
    if is_single := column.filled == len(column.codes):
        left, right = column.first_codes[pairs.left], column.first_codes[pairs.right]
        pair: Ints = np.flatnonzero((left >= 0) & (right >= 0))
        left, right = left[pair], right[pair]
    else:
        pair, left, right = crossings(column.offsets, pairs.left, pairs.right)
        left, right = column.codes[left], column.codes[right]
    inverse: Ints | slice = slice(None)
    if len(column.values) * _WORTH_ENCODING < len(pair):
        keys = pair_keys(left, right)
        inverse, firsts = numbered(keys)
        left, right = split_keys(keys[firsts])
    compared = ValuePairs(column, left, right, lookups)
    found = {each: compared[each][inverse] for each in measures if each is not Measure.LEVEL}
    levels = levels_of(compared, by_tokens=Measure.TRIGRAM_CONTAINMENT in measures)[inverse]

    def best(values: Floats | Ints) -> Floats:
        highest = np.full(len(pairs), np.nan, np.float32)
        if is_single:
            highest[pair] = values
        else:
            np.fmax.at(highest, pair, values.astype(np.float32))
        return highest

    yield Feature(column.name, Measure.LEVEL), (best_levels := best(levels))
    for measure, values in found.items():
        if measure is Measure.IDF and not is_single:
            values = np.where(levels == best_levels[pair], values, 0)
        yield Feature(column.name, measure), best(values)


def _forgive_swapped_names(index: RecordIndex, pairs: Pairs, values: dict[Feature, Floats]) -> None:
    columns = {column.tag: column for column in reversed(index.columns.values())}
    if Tag.GIVEN_NAME not in columns or Tag.SURNAME not in columns:
        return
    names = (columns[Tag.GIVEN_NAME], columns[Tag.SURNAME])
    swapped = are_swapped(*names, pairs, Lookups(index.records.schema.lookups))
    for column in names:
        if Measure.CHOSEN not in measures_of(column):
            least = dict.fromkeys(measures_of(column), LEAST_SIMILARITY[Variant.SWAPPED])
            least |= {Measure.LEVEL: Level.CLOSE, Measure.VARIANT: Variant.SWAPPED}
            for measure, lowest in least.items():
                if (found := values.get(Feature(column.name, measure))) is not None:
                    found[swapped] = found[swapped].clip(min=lowest)


def _count_names_once(index: RecordIndex, values: dict[Feature, Floats]) -> None:
    """Discounts email addresses that are merely alike.

    They repeat a name, so they count only if it is missing.
    """

    def levels(*tags: Tag) -> list[Floats]:
        features = (Feature(name, Measure.LEVEL) for name in index.records.schema.tagged(*tags))
        return [values[each] for each in features if each in values]

    if names := levels(Tag.GIVEN_NAME, Tag.SURNAME) or levels(Tag.FULL_NAME):
        for emails in levels(Tag.EMAIL):
            emails[(emails == Level.ALIKE) & ~np.isnan(names).any(axis=0)] = Level.DIFFERENT


def _compare_whole(
    index: RecordIndex, measures: list[Measure], pairs: Pairs
) -> Iterator[tuple[Feature, Floats]]:
    @cache
    def take(measure: Measure) -> Floats:
        match measure:
            case Measure.LEVEL:
                trigrams = take(Measure.TRIGRAMS)
                levels = np.digitize(trigrams, WHOLE_RECORD_CUTS).astype(np.float32)
                return np.where(np.isnan(trigrams), trigrams, levels)
            case Measure.CONTAINMENT:
                return containments(index.vectors(None, Tokenizer.WORDS), pairs.left, pairs.right)
            case Measure.CODE_TRIGRAMS:
                vectors = index.vectors(None, "codes")
            case Measure.SHORT_NUMBERS:
                vectors = index.vectors(None, "short numbers")
            case _:
                vectors = index.vectors(None, Tokenizer(measure))
        return cosines(vectors, pairs.left, pairs.right)

    return ((Feature(None, each), take(each)) for each in measures)
