"""Suggests a column's tag, from its header first and then from its values. Never a key."""

import re
from collections.abc import Iterable
from functools import cache

import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.names import visible
from mastering.engine.core.schema import Lookup, Tag
from mastering.engine.preparing.bad_values import is_placeholder
from mastering.engine.preparing.lookups import Lookups, built_in
from mastering.engine.preparing.text import any_of, clean_text, fold, without_dots

SAMPLED_VALUES = 1_000
_FEWEST_VALUES = 5
_LONGEST_NAME = 45
_TWO_NAMES = r"(?P<first>[A-Z]+) (?P<second>[A-Z]+)(?: [A-Z]+)?"
_STREET = r"^\d+[A-Z]? (\S+ ){1,4}(STREET|ST|AVENUE|AVE|ROAD|RD|DRIVE|DR|LANE|LN|BLVD|CT|PL|WAY)\b"
_ROW_NUMBER = re.compile(r"((rec|record|row|unique) ?)?(id|uuid|index|key)|row( n(o|umber))?")

# What a CRM notes about a row. Its owner is a member of staff, and holds many rows.
_STAFF = re.compile(
    r"\b(owner|(created|modified|updated) by|assigned to|sales ?(rep|person)|account manager)\b"
)
_BOOKKEEPING = re.compile(
    r"\b(opt(ed)? ?(in|out)|do ?not ?\w+|unsubscribed?|accepts \w+ marketing|bounced?|consent"
    r"|source file|system modstamp)\b"
)
_MOST_STAFF, _ROWS_AN_OWNER = 100, 4


def header_words(header: str) -> str:
    """`FirstName`, `first_name` and `First name` all become `first name`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z0-9])", " ", visible(header))
    folded = fold(pa.array([spaced]))[0].as_py().lower()
    return " ".join(re.findall(r"[^\W\d_]+|\d+", folded)) or header


def suggest_tag(header: str, values: pa.ChunkedArray) -> Tag:
    words = header_words(header)
    if _ROW_NUMBER.fullmatch(words) and pc.count_distinct(values).as_py() == len(values):
        return Tag.IGNORE
    sample = values.drop_null()[:SAMPLED_VALUES].combine_chunks()
    sample = sample.filter(~is_placeholder(sample, Lookups()))
    is_few = len(sample.unique()) <= min(_MOST_STAFF, len(sample) / _ROWS_AN_OWNER)
    if (is_few and _STAFF.search(words)) or _BOOKKEEPING.search(words):
        return Tag.IGNORE
    for tag in Tag:
        is_named = tag.spec.headers and re.search(rf"\b({tag.spec.headers})\b", words)
        if is_named and _may_be(tag, sample):
            return tag
    shaped = (tag for tag in Tag if tag.spec.telling_shape and len(sample))
    by_shape = (tag for tag in shaped if _fits(sample, tag.spec.telling_shape))
    return next(by_shape, None) or _by_words(sample) or Tag.TEXT


def _may_be(tag: Tag, sample: pa.Array) -> bool:
    if tag is Tag.EMAIL:  # not its status, or its format
        return _fits(sample, "@", 0.2) or len(sample) < _FEWEST_VALUES
    if tag is Tag.TITLE:  # books and products have titles too
        return _share_in(clean_text(sample), built_in(Lookup.TITLES)) >= 0.8
    return _fits(sample, tag.spec.required_shape)


def _by_words(sample: pa.Array) -> Tag | None:
    texts = clean_text(without_dots(sample))
    if len(texts) < _FEWEST_VALUES or pc.mean(pc.utf8_length(texts)).as_py() > _LONGEST_NAME:
        return None
    titles = built_in(Lookup.TITLES)
    last_words = pc.replace_substring_regex(texts, r"^.* |^\S+$", "")
    # Of two or three words, the first; and the second, for lists that put the surname first.
    first, second = pc.extract_regex(texts, rf"^(?:{any_of(titles)} )?{_TWO_NAMES}$").flatten()
    signs = {
        Tag.GENDER: _share_in(texts, built_in(Lookup.GENDERS)) >= 0.95,
        Tag.TITLE: _share_in(texts, titles) >= 0.8,
        Tag.ADDRESS: _fits(texts, _STREET, 0.6),
        Tag.COMPANY: _share_in(last_words, built_in(Lookup.COMPANY_SUFFIXES)) >= 0.4,
        Tag.GIVEN_NAME: _share_in(texts, _given_names()) >= 0.6,
        Tag.FULL_NAME: max(_share_in(each, _given_names()) for each in (first, second)) >= 0.6,
    }
    return next((tag for tag, is_shown in signs.items() if is_shown), None)


@cache
def _given_names() -> list[str]:
    nicknames = built_in(Lookup.NICKNAMES).items()
    return sorted({name for short, formal in nicknames for name in (short, *formal.split())})


def _share_in(texts: pa.Array, entries: Iterable[str]) -> float:
    return float(pc.is_in(texts, pa.array([*entries])).true_count / max(len(texts), 1))


def _fits(values: pa.Array, pattern: str, share: float = 0.8) -> bool:
    return bool(pc.match_substring_regex(values, pattern).true_count >= share * len(values))
