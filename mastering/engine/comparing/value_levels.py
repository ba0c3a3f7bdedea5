"""Gives the comparison level of two values, from the similarities that suit their tag."""

import numpy as np

from mastering.engine.comparing.codes import registration_levels
from mastering.engine.comparing.contacts import mailbox_levels
from mastering.engine.comparing.levels import (
    CONTAINED_SHARE,
    DISTANCE_CUTS,
    EDIT_CUTS,
    RATIO_CUTS,
    TOKEN_CUTS,
    Level,
    Spelling,
    at_least,
    at_most,
    cut,
)
from mastering.engine.comparing.measures import ValuePairs, measures_of
from mastering.engine.comparing.name_clashes import NameWords
from mastering.engine.comparing.romanisation import (
    are_in_two_scripts,
    are_romanisations,
    are_syllabic,
)
from mastering.engine.comparing.variants import Variant
from mastering.engine.core.arrays import Ints, Mask
from mastering.engine.core.measures import Measure
from mastering.engine.core.schema import Tag

_CUTS = {Measure.CHOSEN: TOKEN_CUTS, Measure.RATIO: RATIO_CUTS, Measure.DISTANCE: DISTANCE_CUTS}
_NAME_TAGS = (Tag.GIVEN_NAME, Tag.SURNAME, Tag.FULL_NAME, Tag.CITY)
_MISTYPED_MAILBOX = 0.5
_MISTYPED_WORD = 0.75  # one typo in four letters
_COMMON_SHARE = 0.001
_COMMON_HOLDERS = 3


def levels_of(values: ValuePairs, *, by_tokens: bool) -> Ints:
    levels, differ = np.full(len(values.left), Level.EQUAL, np.int8), values.left != values.right
    levels[differ] = _of_unequal(values.where(differ), by_tokens=by_tokens)
    return levels


def _of_unequal(values: ValuePairs, *, by_tokens: bool) -> Ints:
    main = measures_of(values.column)[0]
    if main in _CUTS:
        return cut(values[main], _CUTS[main])
    if main is Measure.REGISTRATION:
        return registration_levels(values.column.texts, values.left, values.right)
    if main is Measure.COMPANY_NAME:
        return _of_companies(values, by_tokens=by_tokens)
    if by_tokens:
        return _of_texts(values)
    if main is Measure.LOCAL_PART:
        return _of_emails(values)
    levels = _of_full_names(values) if main is Measure.FULL_NAME else _of_spellings(values, main)
    if main in (Measure.GIVEN_NAME, Measure.FULL_NAME):
        levels = _without_clashes(values, levels, main)
    return _across_scripts(values, levels) if values.column.tag in _NAME_TAGS else levels


def _without_clashes(values: ValuePairs, levels: Ints, main: Measure) -> Ints:
    """Lowers to different the alike names that are two people's."""
    clash = (levels >= Level.ALIKE) & (values.variants(main) != Variant.SWAPPED)
    words = NameWords(values.column.texts, values.left[clash], values.right[clash])
    is_nickname = values.variants(Measure.GIVEN_NAME)[clash] == Variant.NICKNAME
    in_the_middle = words.differ_in_the_middle(end_in_surnames=main is Measure.FULL_NAME)
    clash[clash] = in_the_middle | words.differ_at_the_start() & ~is_nickname
    return at_most(levels, Level.DIFFERENT, clash)


def _across_scripts(values: ValuePairs, levels: Ints) -> Ints:
    texts, left, right = values.column.texts, values.left, values.right
    is_syllabic = are_syllabic(texts)
    levels = at_most(levels, Level.DIFFERENT, is_syllabic[left] & is_syllabic[right])
    return at_least(levels, Level.CLOSE, are_romanisations(texts, left, right))


def _of_texts(values: ValuePairs) -> Ints:
    levels = cut(values[Measure.TRIGRAMS], TOKEN_CUTS)
    covered = np.maximum(values[Measure.CONTAINMENT], values[Measure.TRIGRAM_CONTAINMENT])
    levels = at_least(levels, Level.CONTAINED, (levels > 0) & (covered > CONTAINED_SHARE))
    if not values.column.is_short:
        return levels
    # One typo spoils most trigrams of a short text.
    return at_least(levels, Level.CLOSE, _spelling(values, Measure.EDITS).is_typo)


def _of_emails(values: ValuePairs) -> Ints:
    levels = np.full(len(values.left), Level.DIFFERENT, np.int8)
    at = np.flatnonzero(values[Measure.LOCAL_PART] >= _MISTYPED_MAILBOX)
    texts = values.column.texts.take(np.concatenate([values.left[at], values.right[at]]))
    levels[at] = mailbox_levels(texts, np.arange(len(at)), len(at) + np.arange(len(at)))
    return levels


def _of_companies(values: ValuePairs, *, by_tokens: bool) -> Ints:
    """Gives the level of two companies' names.

    However long their common part, two names that each have a word of their own are two.
    """
    levels = _of_texts(values) if by_tokens else cut(values[Measure.EDITS], EDIT_CUTS)
    shared, variants = values[Measure.COMPANY_NAME], values.variants(Measure.COMPANY_NAME)
    levels = at_least(np.minimum(levels, Level.ALIKE), Level.PARTLY_ALIKE, shared >= 0.5)
    levels = at_least(levels, Level.CONTAINED, variants == Variant.SHORTENED)
    return at_least(levels, Level.CLOSE, shared == 1)


def _of_full_names(values: ValuePairs) -> Ints:
    """Relatives share a surname, which then says nothing. A given name outlasts a marriage."""
    given, whole = values[Measure.GIVEN_NAME], _spelling(values, Measure.FULL_NAME)
    is_initial = values.variants(Measure.GIVEN_NAME) == Variant.INITIAL
    has_given, has_last = given >= _MISTYPED_WORD, values[Measure.LAST_WORD] >= _MISTYPED_WORD
    agreeing = {
        Level.CLOSE: has_given & has_last,
        Level.CONTAINED: is_initial & has_last,
        Level.PARTLY_ALIKE: has_given,
    }
    levels = np.select([*agreeing.values()], [*agreeing], Level.DIFFERENT)
    levels = at_least(levels, Level.CONTAINED, whole.is_part)
    is_swapped = values.variants(Measure.FULL_NAME) == Variant.SWAPPED
    return at_least(levels, Level.CLOSE, whole.is_typo | is_swapped)


def _of_spellings(values: ValuePairs, main: Measure) -> Ints:
    variants, spelling = values.variants(main), _spelling(values, main)
    levels = at_least(cut(values[main], EDIT_CUTS), Level.CLOSE, spelling.is_typo)
    is_nickname = variants == Variant.NICKNAME
    levels = at_most(levels, Level.PARTLY_ALIKE, _are_both_common(values) & ~is_nickname)
    says_less = (variants == Variant.INITIAL) | (variants == Variant.PARTLY_KNOWN)
    levels[says_less] = Level.CONTAINED
    if main in (Measure.EDITS, Measure.GIVEN_NAME):
        levels = at_least(levels, Level.CONTAINED, spelling.is_part & ~spelling.is_typo)
    if values.column.tag is Tag.ADDRESS:
        in_doubt = (levels > Level.PARTLY_ALIKE) & (spelling.edits > 2)
        in_doubt[in_doubt] = values.where(in_doubt)[Measure.HOUSE_NUMBER] == 0
        levels = at_most(levels, Level.PARTLY_ALIKE, in_doubt)
        # Of 人民路171号 and 171 Renmin Road, only the numbers can be compared.
        agree = are_in_two_scripts(values.column.texts, values.left, values.right)
        agree[agree] = values.where(agree)[Measure.HOUSE_NUMBER] == 1
        levels = at_least(levels, Level.ALIKE, agree)
    return levels


def _are_both_common(values: ValuePairs) -> Mask:
    """Tells where both values are so common that neither is a typo, as with 2007 and 2008."""
    column = values.column
    least_share = max(_COMMON_SHARE, _COMMON_HOLDERS / column.totals.filled)
    is_common = column.idf < -np.log(least_share)
    both: Mask = is_common[values.left] & is_common[values.right]
    return both


def _spelling(values: ValuePairs, measure: Measure) -> Spelling:
    lengths = values.column.lengths
    return Spelling(values[measure], lengths[values.left], lengths[values.right])
