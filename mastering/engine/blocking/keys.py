"""Implements the terms that two records pass by having the same key."""

from string import digits

import pyarrow as pa
import pyarrow.compute as pc
from doublemetaphone import doublemetaphone

from mastering.engine.blocking.model import Equal, Key, KeyTerm, Prefix, SameKey, Window
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.core.arrays import Ints, Mask
from mastering.engine.core.blocks import Blocks
from mastering.engine.core.encoding import decoded
from mastering.engine.core.schema import Tag
from mastering.engine.core.values import as_mask, codes_of, dictionary_encode, first, joined, owners
from mastering.engine.kernels.texts import before, keeping
from mastering.engine.preparing.pieces import pieces_of
from mastering.engine.preparing.text import blank_to_null

_OTHER_NAME = {Tag.GIVEN_NAME: Tag.SURNAME, Tag.SURNAME: Tag.GIVEN_NAME}


class KeyTest:
    def __init__(self, index: RecordIndex, term: KeyTerm) -> None:
        texts, self.blocks = key_texts(index, term)
        if not isinstance(term, Equal):
            self.blocks = Blocks(self.blocks.offsets, codes_of(texts)[self.blocks.codes])

    def passes(self, left: Ints, right: Ints) -> Mask:
        return self.blocks.shared(left, right)


def key_texts(index: RecordIndex, term: KeyTerm) -> tuple[pa.Array, Blocks]:
    """Gives the keys of the distinct values, and the places of each record's keys among them."""
    column = index.columns[term.attribute]
    texts, text_of = column.values, column.codes
    if isinstance(term, SameKey) and term.key is Key.SORTED_NAMES:
        texts, text_of = _with_other_name(index, term.attribute)
    keys = texts if isinstance(term, Equal) else _keys(texts, term)
    blocks = Blocks(column.offsets, text_of)
    return keys, blocks.where(as_mask(keys.is_valid())[text_of]) if keys.null_count else blocks


def _keys(texts: pa.Array, term: Prefix | SameKey | Window) -> pa.Array:
    """Gives each text's key, or null if it has none."""
    if isinstance(term, Prefix):
        return pc.utf8_slice_codeunits(texts, 0, term.length)
    if isinstance(term, Window):
        return pieces_of(texts, term.piece, term.length)
    match term.key:
        case Key.SOUND:
            return pa.array(map(_sound, texts.to_pylist()), pa.string())
        case Key.DIGITS:
            return blank_to_null(keeping(texts, digits))
        case Key.EMAIL_NAME:
            return blank_to_null(before(texts, "@"))
        case Key.SORTED_NAMES:
            return _sorted_words(texts)
        case Key.FIRST_WORD:
            return before(texts, " ")
        case Key.PO_BOX:
            return pc.extract_regex(texts, r"\bPO BOX (?P<box>\S+)").flatten()[0]


def _sound(text: str) -> str:
    """Gives a text's Double Metaphone.

    That knows only Latin letters, so other texts are their own key.
    """
    return (text.isascii() and doublemetaphone(text)[0]) or text


def _sorted_words(texts: pa.Array) -> pa.Array:
    words = pc.split_pattern(texts, " ")
    listed = pa.table({"text": pc.list_parent_indices(words), "word": words.flatten()})
    in_order = listed.sort_by([("text", "ascending"), ("word", "ascending")])["word"]
    return pc.binary_join(pa.ListArray.from_arrays(words.offsets, in_order.combine_chunks()), " ")


def _with_other_name(index: RecordIndex, attribute: str) -> tuple[pa.Array, Ints]:
    """Joins a given name with its surname, or the reverse, so that a swap changes nothing."""
    records = index.records
    texts = decoded(records.values[attribute]).flatten()
    if other := _OTHER_NAME.get(records.schema.tag_of(attribute)):
        rows = owners(records.values[attribute])
        others = [
            first(decoded(records.values[name])).take(rows) for name in records.schema.tagged(other)
        ]
        texts = joined([texts, *others[:1]], " ")
    encoded = dictionary_encode(texts)
    return encoded.dictionary, encoded.indices.to_numpy()
