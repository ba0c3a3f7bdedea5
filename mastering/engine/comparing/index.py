"""Encodes prepared records once, for blocking and for comparing.

Each attribute is dictionary-encoded, so that a value is tokenized once however often it occurs.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from threading import Lock

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_matrix

from mastering.engine.comparing.token_counts import (
    CountsByKind,
    Cut,
    TokenCounts,
    TokenKind,
    Vectors,
    in_order,
)
from mastering.engine.comparing.tokens import Tokens, tokenize, trigrams, words
from mastering.engine.comparing.vectors import unit_length
from mastering.engine.core.arrays import Floats, Ints, ranges, repeated_rows
from mastering.engine.core.caching import cached_property
from mastering.engine.core.encoding import for_numbering
from mastering.engine.core.kinds import Kinds, generations
from mastering.engine.core.records import Records
from mastering.engine.core.schema import Attribute, Tag, Tokenizer
from mastering.engine.core.statistics import ColumnTotals, Statistics
from mastering.engine.core.threads import in_threads
from mastering.engine.core.values import dictionary_encode, offsets_of
from mastering.engine.kernels.integers import firsts

_TOKENIZED_CHARACTERS = 600
_FULL_WEIGHT_CHARACTERS = 60
_SHORT_NUMBER_CHARACTERS = 3
_IDENTIFYING = (Tag.EMAIL, Tag.PHONE, Tag.ADDRESS, Tag.BIRTHDATE)


def inverse_frequencies(counts: Ints, filled: int) -> Floats:
    """Gives minus the log of the share of the other records that hold each value."""
    logs: Floats = np.log((filled + 1) / (counts - 1).clip(min=1)).astype(np.float32)
    return logs


class Column:
    """Holds one attribute of all the records."""

    def __init__(self, attribute: Attribute, values: pa.ListArray) -> None:
        encoded = dictionary_encode(values.flatten())
        self.attribute = attribute
        self.name, self.tag, self.size = attribute.name, attribute.tag, len(values)
        self.values: pa.Array = encoded.dictionary
        # Record n has the values whose codes are codes[offsets[n] : offsets[n + 1]].
        self.codes: Ints = encoded.indices.to_numpy()
        self.offsets = offsets_of(values)
        self.filled = int(np.count_nonzero(np.diff(self.offsets)))
        self.texts: pa.Array = self.values
        if (pc.max(pc.binary_length(self.values)).as_py() or 0) > _TOKENIZED_CHARACTERS:
            self.texts = pc.utf8_slice_codeunits(self.values, 0, _TOKENIZED_CHARACTERS)
        self._counts_in_whole: Ints | None = None
        self.token_counts: CountsByKind = {}
        self._vectors: dict[Cut, Vectors] = {}

    def as_part(self, totals: ColumnTotals, counts: Ints | None, tokens: CountsByKind) -> "Column":
        """Treats it as part of more records, among which its values occur `counts` times."""
        self.totals, self.token_counts, self._counts_in_whole = totals, tokens, counts
        return self

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.codes, minlength=len(self.values))

    @cached_property
    def lengths(self) -> Ints:
        lengths: Ints = pc.utf8_length(self.texts).to_numpy()
        return lengths

    @cached_property
    def totals(self) -> ColumnTotals:
        return ColumnTotals(self.filled, len(self.codes), int((self.lengths * self.counts).sum()))

    @property
    def is_short(self) -> bool:
        return self.totals.is_short

    @property
    def chance_of_agreeing(self) -> float:
        """Tells how often two random records that both have a value have the same one."""
        return float(self.counts @ (self.counts - 1) / max(self.filled * (self.filled - 1), 1))

    @cached_property
    def idf(self) -> Floats:
        if self._counts_in_whole is None:
            return inverse_frequencies(self.counts, self.filled)
        counts = np.empty(len(self.values), np.int32)
        counts[self.codes] = self._counts_in_whole
        return inverse_frequencies(counts, self.totals.filled)

    @cached_property
    def first_codes(self) -> Ints:
        """Gives the code of each record's first value, or -1."""
        return firsts(self.offsets, self.codes)

    def tokens(self, cut: Cut) -> Tokens:
        """Cuts each distinct value into tokens, which it puts in order."""
        if isinstance(cut, Tokenizer):
            return in_order(tokenize(self.texts, cut, self.attribute.pattern))
        return _with_digits(self.tokens(Tokenizer.WORDS), cut)

    def weighed(self, cut: Cut) -> Vectors:
        if cut not in self._vectors:
            whole = self.token_counts[TokenKind(self.name, cut)] if self.token_counts else None
            self._vectors[cut] = Vectors.of(self.tokens(cut), self.counts, whole)
        return self._vectors[cut]

    def vectors(self, cut: Cut) -> csr_matrix:
        """Gives a TF-IDF vector for each distinct value."""
        return self.weighed(cut).matrix

    def spread(self, weights: np.ndarray) -> csr_matrix:
        """Gives a row per record, with each of its values' weights in that value's column."""
        entries = (weights[self.codes].astype(np.float32), self.codes, self.offsets)
        return csr_matrix(entries, shape=(self.size, len(self.values)), copy=True)


class RecordIndex:
    def __init__(
        self,
        records: Records,
        whole: Statistics | None = None,
        counts: Mapping[str, Ints] | None = None,
        token_counts: CountsByKind | None = None,
    ) -> None:
        """A part of the records compares as it does in the `whole`.

        For that it needs `counts`: how often each of its values, flattened, occurs there. To weigh
        tokens it needs `token_counts` too.
        """
        self._token_counts = token_counts or {}
        self._vectors: dict[Cut, Vectors] = {}
        self.records, self._whole, self._counts = records, whole, counts or {}
        self._lock = Lock()
        self._columns: dict[str, Column] | None = None

    def __reduce__(self) -> tuple[object, ...]:
        """Leaves out the encoded columns, which a worker makes again."""
        return RecordIndex, (self.records, self._whole, self._counts, self._token_counts)

    @classmethod
    def concat(cls, parts: Sequence["RecordIndex"]) -> "RecordIndex":
        """Takes at least one part of the same whole, in the order of their rows."""
        counts = {x: np.concatenate([each._counts[x] for each in parts]) for x in parts[0]._counts}
        return cls(Records.concat([each.records for each in parts]), parts[0].statistics, counts)

    def take(self, rows: Ints) -> "RecordIndex":
        """Gives some of the records, which compare as they do here once they know token counts."""
        counts = {}
        for attribute in self.statistics.filled:
            offsets = offsets_of(self.records.values[attribute])
            places = ranges(offsets[rows], offsets[rows + 1] - offsets[rows])[1]
            if attribute in self._counts:
                counts[attribute] = self._counts[attribute][places]
            else:
                column = self.columns[attribute]
                counts[attribute] = column.counts[column.codes[places]]
        return RecordIndex(self.records.take(rows), self.statistics, counts)

    def with_leaders(self, leader_of: Ints | None) -> "RecordIndex":
        """Marks the groups of identical records, if there are any."""
        if leader_of is None or (leader_of == np.arange(len(leader_of))).all():
            return self
        records = replace(self.records, leader_of=leader_of)
        return RecordIndex(records, self._whole, self._counts, self._token_counts)

    def with_token_counts(self, token_counts: CountsByKind) -> "RecordIndex":
        """Tells a part of the records how often tokens occur in the whole."""
        if not (token_counts and self._whole):
            return self
        return RecordIndex(self.records, self._whole, self._counts, token_counts)

    @property
    def columns(self) -> dict[str, Column]:
        """Gives the columns that have values. Scoring needs none, so they are made on demand."""
        with self._lock:
            if self._columns is None:
                columns = in_threads(self._column, self.records.schema.compared)
                self._columns = {each.name: each for each in columns if each}
        return self._columns

    def _column(self, attribute: Attribute) -> Column | None:
        name = attribute.name
        column = Column(attribute, for_numbering(self.records.values, name))
        if self._whole:
            totals = self._whole.attributes[name]
            column = column.as_part(totals, self._counts.get(name), self._token_counts)
        return column if column.totals.filled else None

    @property
    def statistics(self) -> Statistics:
        if self._whole:
            return self._whole
        attributes = dict.fromkeys(
            (each.name for each in self.records.schema.compared), ColumnTotals()
        )
        attributes |= {name: column.totals for name, column in self.columns.items()}
        sizes = tuple(x.stop - x.start for x in self.records.source_rows)
        generations = int(np.count_nonzero(self.generation_of))
        return Statistics(sizes, attributes, generations, self._identifiers)

    @cached_property
    def _identifiers(self) -> int:
        schema = self.records.schema
        # Beside a company's name, or a text that may name a thing, a person may be only a contact.
        is_named = schema.tagged(Tag.FULL_NAME) and not schema.tagged(Tag.TEXT)
        if schema.tagged(Tag.COMPANY) or not (is_named or schema.tagged(Tag.GIVEN_NAME)):
            return 0
        has_one = np.zeros((len(_IDENTIFYING), len(self.records)), bool)
        for column in self.columns.values():
            if column.tag in _IDENTIFYING:
                has_one[_IDENTIFYING.index(column.tag)] |= np.diff(column.offsets) > 0
        return int(np.count_nonzero(has_one))

    @cached_property
    def generation_of(self) -> Kinds:
        return generations(self.records.known_kinds)

    def is_mostly_filled(self, attribute: str) -> bool:
        """Tells whether most records have a value.

        With second parties the records are of several kinds, so only the attribute's own sources
        count.
        """
        schema, statistics = self.records.schema, self.statistics
        if not schema.parties:
            return statistics.is_mostly_filled(attribute)
        sizes = zip(schema.sources, statistics.source_sizes, strict=True)
        offered = sum(size for source, size in sizes if attribute in source.feeds)
        return statistics.attributes[attribute].filled > offered / 2

    @cached_property
    def original_of(self) -> Ints:
        """Gives each record the first one whose compared values are all the same as its own."""
        random, sums = np.random.default_rng(0), np.zeros(len(self.records), np.uint64)
        for column in self.columns.values():
            # Each value draws a number. Two sums of such numbers are equal only if the values are.
            drawn = random.integers(1 << 64, size=len(column.values), dtype=np.uint64)
            np.add.at(sums, repeated_rows(np.diff(column.offsets)), drawn[column.codes])
        _, firsts, kinds = np.unique(sums, return_index=True, return_inverse=True)
        return firsts[kinds]

    @property
    def _textual(self) -> list[Column]:
        columns = list(self.columns.values())
        return [each for each in columns if each.tag is not Tag.NUMBER] or columns

    def vectors(self, attribute: str | None, cut: Cut) -> csr_matrix:
        """Gives a row of unit length per record, for one attribute or for the whole record."""
        if attribute is None:
            return self._weighed(cut).matrix
        if attribute not in self.columns:
            return csr_matrix((len(self.records), 1), dtype=np.float32)
        column = self.columns[attribute]
        pooled = column.spread(np.ones(len(column.values))) @ column.vectors(cut)
        return unit_length(pooled.sorted_indices())

    def own_counts(self, kind: TokenKind, *, with_vectors: bool) -> TokenCounts:
        """Counts the tokens among these records. They are the columns of `vectors`, in order.

        With `with_vectors` the vectors are made too, unless they were made before.
        """
        attribute, cut = kind
        if attribute is None:
            if with_vectors:
                return self._weighed(cut).own
            return TokenCounts.of(self._tokens(cut), np.ones(len(self.records), int))
        if not (column := self.columns.get(attribute)):
            return TokenCounts(np.empty(0, np.int64), np.empty(0, np.int64), 0)
        if with_vectors:
            return column.weighed(cut).own
        return TokenCounts.of(column.tokens(cut), column.counts)

    def _weighed(self, cut: Cut) -> Vectors:
        if cut not in self._vectors:
            whole = self._token_counts[TokenKind(None, cut)] if self._token_counts else None
            once_each = np.ones(len(self.records), int)
            self._vectors[cut] = Vectors.of(self._tokens(cut), once_each, whole)
        return self._vectors[cut]

    def _tokens(self, cut: Cut) -> Tokens:
        if not isinstance(cut, Tokenizer):
            return _with_digits(self._words, cut)
        if cut is Tokenizer.WORDS:
            return self._words
        return self._per_record(tokenize(self._texts, cut))

    @cached_property
    def _words(self) -> Tokens:
        return self._per_record(words(self._texts))

    @cached_property
    def _texts(self) -> pa.Array:
        return pa.concat_arrays(
            [pa.array([], pa.string()), *(each.texts for each in self._textual)]
        )

    def _per_record(self, of_texts: Tokens) -> Tokens:
        """Pools the tokens of each record's values, so that a word may move between attributes."""
        tokens = of_texts.matrix
        pooled = csr_matrix((len(self.records), tokens.shape[1]), dtype=np.float32)
        start = 0
        for column in self._textual:
            # Long values are weighted down, or a description would drown the name.
            weights = np.minimum(1, _FULL_WEIGHT_CHARACTERS / column.lengths) ** 2
            pooled += column.spread(weights) @ tokens[start : start + len(column.values)]
            start += len(column.values)
        return in_order(Tokens(pooled.sqrt(), of_texts.vocabulary))


def _with_digits(words: Tokens, cut: Cut) -> Tokens:
    """Gives the short words that hold a digit, such as sizes, or the trigrams of the longer ones.

    The longer ones are codes, such as model numbers.
    """
    is_short = pc.less_equal(pc.utf8_length(words.vocabulary), _SHORT_NUMBER_CHARACTERS)
    has_digit = pc.match_substring_regex(words.vocabulary, r"\d")
    wanted = pc.and_(has_digit, pc.equal(is_short, cut == "short numbers"))
    matrix = words.matrix[:, pc.indices_nonzero(wanted).to_numpy()]
    if cut == "short numbers":
        return Tokens(matrix, words.vocabulary.filter(wanted))
    spelled = trigrams(words.vocabulary.filter(wanted))
    return in_order(Tokens((matrix @ spelled.matrix).sqrt(), spelled.vocabulary))
