"""Holds rows of the file or the list, as written and cleaned, and the tokens that find them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import structs

from mastering.engine.core.arrays import Ints
from mastering.engine.core.records import Records
from mastering.engine.core.schema import Schema, Tag, legal_form_of
from mastering.engine.core.values import as_mask, first, joined, owners
from mastering.engine.linking.search import Tokens, ngrams, single_words, whole_values
from mastering.engine.linking.words import in_words
from mastering.engine.preparing.prepare import Prepared

WORDED_TAGS = (Tag.TEXT, Tag.COMPANY, Tag.FULL_NAME)
"""These are compared word by word as written, since cleaning drops words that part two rows."""

VALUES, WORDS, NGRAMS = "values", "words", "n-grams"
_WHOLE_NAME = ""
_SHORT_LIST = 30_000
_CHARACTERS_IN_NGRAMS = 100


@dataclass(frozen=True)
class CleanedRows:
    written: Records
    """These lack the values that count as missing."""
    cleaned: Records

    @classmethod
    def of(cls, originals: Records, prepared: Prepared) -> Self:
        whole = cls(prepared.usable(originals), prepared.records)
        return whole._with_values([each.name for each in originals.schema.compared])

    def __len__(self) -> int:
        return len(self.cleaned)

    def __add__(self, other: Self) -> Self:
        written = Records.concat([self.written, other.written])
        return type(self)(written, Records.concat([self.cleaned, other.cleaned]))

    @property
    def schema(self) -> Schema:
        return self.cleaned.schema

    @property
    def attributes(self) -> list[str]:
        return [*self.written.values]

    @property
    def filled(self) -> list[str]:
        """Gives the attributes of which some row has a value."""
        return [name for name in self.attributes if len(self.cleaned.values[name].flatten())]

    def take(self, rows: Ints) -> Self:
        return type(self)(self.written.take(rows), self.cleaned.take(rows))

    def keeping(self, attributes: list[str]) -> Self:
        kept = tuple(each for each in self.schema.compared if each.name in attributes)
        schema = structs.replace(self.schema, attributes=kept)
        rows = self._with_values(attributes)
        return type(self)(
            replace(rows.written, schema=schema), replace(rows.cleaned, schema=schema)
        )

    def _with_values(self, attributes: list[str]) -> Self:
        """Keeps some attributes. A company's legal form stays with its name."""
        forms = [x for x in map(legal_form_of, attributes) if x in self.cleaned.values]
        return type(self)(
            self.written.keeping(attributes), self.cleaned.keeping(attributes + forms)
        )

    def texts(self, attribute: str) -> pa.ListArray:
        """Gives the values whose words are compared."""
        is_worded = self.schema.tag_of(attribute) in WORDED_TAGS
        written = self.written.values[attribute]
        has_own = is_worded and len(written.flatten())  # a full name may be made of its parts
        return written if has_own else self.cleaned.values[attribute]

    def tokens(self, list_size: int) -> Iterator[tuple[tuple[str, str], Callable[[], Tokens]]]:
        """Names each set of tokens by its attribute and kind, and gives a way to make it.

        In a long list only names are cut into n-grams, and longer ones, which fewer rows share.
        """
        is_short = list_size <= _SHORT_LIST
        as_ngrams = partial(ngrams, length=3 if is_short else 4)
        for name in self.filled:
            tag, values = self.schema.tag_of(name), self.cleaned.values[name]
            yield (name, VALUES), partial(whole_values, owners(values), values.flatten())
            if forms := self.cleaned.values.get(legal_form_of(name)):
                key = legal_form_of(name), VALUES
                yield key, partial(whole_values, owners(forms), forms.flatten())
            rows, texts = owners(self.texts(name)), self.texts(name).flatten()
            if tag in (*WORDED_TAGS, Tag.ADDRESS):
                texts = in_words(texts)
                yield (name, WORDS), partial(single_words, rows, texts)
            if is_short or tag in WORDED_TAGS:
                starts = pc.utf8_slice_codeunits(texts, 0, _CHARACTERS_IN_NGRAMS)
                yield (name, NGRAMS), partial(as_ngrams, rows, starts)
        parts = [x for tag in (Tag.GIVEN_NAME, Tag.SURNAME) for x in self.schema.tagged(tag)[:1]]
        if len(parts) == 2:
            names = joined([first(self.cleaned.values[each]) for each in parts], " ")
            rows, names = np.flatnonzero(as_mask(names.is_valid())), names.drop_null()
            yield (_WHOLE_NAME, VALUES), partial(whole_values, rows, names)
            yield (_WHOLE_NAME, NGRAMS), partial(as_ngrams, rows, names)
