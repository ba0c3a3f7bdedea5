"""Suggests a column's tag, from its header first and then from its values. Never a key."""

import re
from collections import Counter
from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.kinds import Kind, MayBe
from mastering.engine.core.schema import CARRIED_TAGS, Lookup, Tag
from mastering.engine.preparing.bad_values import is_placeholder
from mastering.engine.preparing.check_digits import CHECKED_TAGS, share_that_pass
from mastering.engine.preparing.headers import header_words
from mastering.engine.preparing.legal_forms import has_legal_form
from mastering.engine.preparing.lookups import Lookups, built_in
from mastering.engine.preparing.name_shapes import given_names, shapes_for
from mastering.engine.preparing.text import (
    any_of,
    clean_text,
    fitted,
    fold,
    translated,
    without_dots,
)

SAMPLED_VALUES = 1_000
_FEWEST_VALUES = 5
_LONGEST_NAME = 45
_TWO_NAMES = r"(?P<first>[A-Z]+) (?P<second>[A-Z]+)(?: [A-Z]+)?"
_STREET = r"^\d+[A-Z]? (\S+ ){1,4}(STREET|ST|AVENUE|AVE|ROAD|RD|DRIVE|DR|LANE|LN|BLVD|CT|PL|WAY)\b"
_ROW_NUMBER = re.compile(r"((rec|record|row|unique) ?)?(id|uuid|index|key)|row( n(o|umber))?")

# What a system notes about a row, which says nothing of who the row is about.
_BOOKKEEPING = re.compile(
    r"\b(opt(ed)? ?(in|out)|do ?not ?\w+|unsubscribed?|accepts \w+ marketing|bounced?|consent"
    r"|created|modified|updated|imported|(creation|import|entry) date|date (added|entered)"
    r"|last (activity|contacted|login|seen|viewed|referenced)|status|(lifecycle|lead) stage"
    r"|(entered|added|changed|approved) by|(lead|hub ?spot) (score|team|rating)|became an?"
    r"|(conversion|stay in touch \w+) date|payment (terms?|method)|tax exempt|time ?zone"
    r"|source (file|system)|file ?name|record type|is deleted|system field|reports to"
    r"|(contact|lead|account|record|company) owner|owner id|assigned to|account manager"
    r"|associated \w+ ids?)\b|\bsource$|^(notes?|comments?|last contact( date)?)$"
)
# These are members of staff, unless the file is a list of them.
_STAFF = re.compile(r"\b(owner|sales ?(rep|person))\b")
_MOST_STAFF, _ROWS_AN_OWNER = 100, 4
_NAME_PARTS = {Tag.GIVEN_NAME, Tag.SURNAME}
_PERSONAL = {*_NAME_PARTS, Tag.FULL_NAME, Tag.EMAIL}
_NAMING = {Tag.SURNAME, Tag.FULL_NAME, Tag.COMPANY}


def suggest_tags(table: pa.Table) -> dict[str, Tag]:
    """Suggests a tag for each column, and lets the other columns settle what one leaves open."""
    tags = {column: suggest_tag(column, table[column]) for column in table.column_names}
    staff = [column for column in tags if _STAFF.search(header_words(column))]
    if any(tag in _PERSONAL for column, tag in tags.items() if column not in staff):
        tags |= dict.fromkeys(staff, Tag.IGNORE)
    for column in tags:
        if header_words(column) == "name":
            tags[column] = _tag_of_name(column, tags, table)
    return tags | dict.fromkeys(_staff_under_any_header(tags, table), Tag.IGNORE)


def _staff_under_any_header(tags: dict[str, Tag], table: pa.Table) -> list[str]:
    """Finds the columns that repeat a few people's names beside the rows' own, as Buyer does."""
    named = {x: _sample_of(table[x]) for x in tags if tags[x] in _NAMING}
    few = [column for column, sample in named.items() if _are_few(sample)]
    if len(few) == len(named):
        return []
    unsaid = (x for x in few if not re.search(r"name\b", header_words(x)))
    return [column for column in unsaid if tags[column] is Tag.FULL_NAME]


def _sample_of(values: pa.ChunkedArray) -> pa.Array:
    sample = values.drop_null()[:SAMPLED_VALUES].combine_chunks()
    return sample.filter(~is_placeholder(sample, Lookups()))


def _are_few(sample: pa.Array) -> bool:
    return len(sample.unique()) <= min(_MOST_STAFF, len(sample) / _ROWS_AN_OWNER)


def _tag_of_name(column: str, tags: dict[str, Tag], table: pa.Table) -> Tag:
    """Tags a vague name by its neighbours.

    `Nom` beside `Prénom` is the surname, and `Nombre` beside `Apellidos` the given name.
    """
    others = {tag: name for name, tag in tags.items() if name != column}
    rows = table.slice(0, SAMPLED_VALUES)
    names = clean_text(rows[column].combine_chunks()).to_pylist()

    def share_within(tag: Tag) -> float:
        """Gives the share of rows whose other value holds a word of the name, before any @."""
        texts = fold(rows[others[tag]].combine_chunks()).to_pylist()
        both = [
            (x.split(), y.partition("@")[0]) for x, y in zip(names, texts, strict=True) if x and y
        ]
        return sum(any(x in text for x in words if len(x) > 2) for words, text in both) / (
            len(both) or 1
        )

    if parts := _NAME_PARTS & others.keys():
        if share_within(min(parts)) >= 0.5:
            return Tag.FULL_NAME
        return min(_NAME_PARTS - parts, default=tags[column])
    is_of_people = others.keys() & {Tag.BIRTHDATE, Tag.GENDER, Tag.TITLE} or (
        Tag.EMAIL in others and share_within(Tag.EMAIL) >= 0.4
    )
    return Tag.FULL_NAME if is_of_people and tags[column] is Tag.TEXT else tags[column]


def suggest_tag(header: str, values: pa.ChunkedArray) -> Tag:
    words = header_words(header)
    if _ROW_NUMBER.fullmatch(words) and pc.count_distinct(values).as_py() == len(values):
        return Tag.IGNORE
    sample = _sample_of(values)
    is_bookkeeping = (_STAFF.search(words) and _are_few(sample)) or _BOOKKEEPING.search(words)
    for tag in (x for x in Tag if x in (*CARRIED_TAGS, Tag.KIND) or not is_bookkeeping):
        is_named = tag.spec.headers and re.search(rf"\b({tag.spec.headers})\b", words)
        if is_named and _may_be(tag, sample):
            return tag
    if is_bookkeeping:
        return Tag.IGNORE
    shaped = (tag for tag in Tag if tag.spec.telling_shape and len(sample))
    by_shape = (tag for tag in shaped if _fits(sample, tag.spec.telling_shape))
    by_check = (tag for tag in CHECKED_TAGS if share_that_pass(sample, tag) >= 0.5)
    return next(by_check, None) or next(by_shape, None) or _by_words(sample) or Tag.TEXT


def _may_be(tag: Tag, sample: pa.Array) -> bool:
    if tag is Tag.EMAIL:  # not its status, or its format
        return _fits(sample, "@", 0.2) or len(sample) < _FEWEST_VALUES
    if tag is Tag.TITLE:  # books and products have titles too
        return _are_titles(clean_text(sample))
    if tag is Tag.KIND:  # a list of companies has types too, but no individuals
        kinds = translated(clean_text(sample), built_in(Lookup.KINDS))
        return _share_in(kinds, map(str.upper, Kind)) >= 0.8 and _share_in(kinds, ["PERSON"]) > 0
    return _fits(sample, tag.spec.required_shape)


def _by_words(sample: pa.Array) -> Tag | None:
    texts = clean_text(without_dots(sample))
    if len(texts) < _FEWEST_VALUES or pc.mean(pc.utf8_length(texts)).as_py() > _LONGEST_NAME:
        return None
    titles = built_in(Lookup.TITLES)
    # Of two or three words, the first; and the second, for lists that put the surname first.
    first, second = pc.extract_regex(texts, rf"^(?:{any_of(titles)} )?{_TWO_NAMES}$").flatten()
    shapes = shapes_for(Lookups())
    counts = Counter(shapes.of(sample).to_pylist())
    couples = sum(counts[shape] for shape in counts if shapes.may_be(shape) is MayBe.COUPLE)
    people = max(_share_in(each, given_names()) for each in (first, second)) + couples / len(texts)
    signs = {
        Tag.GENDER: _share_in(texts, built_in(Lookup.GENDERS)) >= 0.95,
        Tag.TITLE: _are_titles(texts),
        Tag.ADDRESS: _fits(texts, _STREET, 0.6),
        Tag.COMPANY: has_legal_form(sample, Lookups()).mean() >= 0.4,
        Tag.GIVEN_NAME: _share_in(texts, given_names()) >= 0.6,
        Tag.FULL_NAME: people >= 0.6,
    }
    return next((tag for tag, is_shown in signs.items() if is_shown), None)


def _are_titles(texts: pa.Array) -> bool:
    """Tells whether a column holds titles. A couple has two, as in Mr. and Mrs."""
    title = any_of(built_in(Lookup.TITLES))
    return len(texts) > 0 and _fits(texts, rf"^(?:(?:{title}|M|SR) (?:\S+ )?)?{title}$")


def _share_in(texts: pa.Array, entries: Iterable[str]) -> float:
    return float(pc.is_in(texts, pa.array([*entries])).true_count / max(len(texts), 1))


def _fits(values: pa.Array, pattern: str, share: float = 0.8) -> bool:
    found = pc.match_substring_regex(values, fitted(pattern, values))
    return bool(found.true_count >= share * len(values))
