"""Cleans people's names.

Nicknames stay as they are, because one may stand for several formal names.
"""

import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.schema import Lookup, Tag
from mastering.engine.preparing.lookups import Lookups
from mastering.engine.preparing.remarks import REMARKS
from mastering.engine.preparing.text import (
    IDEOGRAPH,
    any_of,
    blank_to_null,
    clean_name,
    replaced_where,
    without_dots,
)

PARTICLES = "VAN|VON|DE|DER|DEN|DEL|DELLA|DI|DA|DU|DOS|LA|LE|TEN|TER|BIN|AL|EL|MAC|MC"
_DOTTED = r"(?i)\b(PH|ED|PSY|PHARM|LL|[BMD])\. ?(D|SC|ENG|PHIL|[BM])\b"
# These names keep their order after a comma, and may end in a title.
_SURNAME_FIRST = rf"^({IDEOGRAPH}+?)[,，、]?(\s*{IDEOGRAPH}+?)\s*(?:先生|女士|小姐|様|さん|님)?$"
_ALSO_SURNAMES = {"BA", "BENG", "CA", "DO", "MA", "MENG", "PA", "PE", "RET"}
"""These degrees are surnames too, so they count as degrees only after a comma."""


def clean_given_name(values: pa.Array, lookups: Lookups) -> pa.Array:
    """Cleans a given name, and drops a title before it."""
    titles = any_of(lookups[Lookup.TITLES])
    return pc.replace_substring_regex(clean_name(values), rf"^(?:{titles} )+(.)", r"\1")


def clean_surname(values: pa.Array, lookups: Lookups) -> pa.Array:
    """Cleans a surname, and drops the degrees after it."""
    return clean_name(_without_degrees(_without_remarks(values), lookups, fewest_words=1))


def clean_full_name(values: pa.Array, lookups: Lookups) -> pa.Array:
    """`Smith, Dr John` and `John Smith, MD` become `JOHN SMITH`. A suffix stays at the end."""
    suffix = rf"(?i:,? {any_of(lookups[Lookup.NAME_SUFFIXES])}\.?)"
    text = _without_remarks(values)
    text = replaced_where(text, pc.invert(pc.string_is_ascii(text)), _SURNAME_FIRST, r"\1\2")
    degree = any_of(_sure_degrees(lookups))
    text = replaced_where(text, pc.ends_with(text, ")"), rf"(?i) \({degree}\)$", "")
    text = _without_degrees(text, lookups, fewest_words=2)
    for pattern, by in (
        (rf"(?i)^([^,]+?) {degree}\.?,", r"\1,"),
        (rf"^([^,]+),({suffix})$", r"\1\2"),
        (rf"^([^,]+?)({suffix}), *([^,]+)$", r"\3 \1\2"),
        (rf"^([^,]+), *([^,]+?)({suffix}?)$", r"\2 \1\3"),
    ):
        text = replaced_where(text, pc.match_substring(text, ","), pattern, by)
    return clean_given_name(text, lookups)


def _without_remarks(names: pa.Array) -> pa.Array:
    has_remark = pc.match_substring_regex(names, REMARKS)
    return replaced_where(names, has_remark, rf"[\s*(\[-]*(?:{REMARKS})[\s*)\]]*", "")


def _sure_degrees(lookups: Lookups) -> dict[str, str]:
    return {each: "" for each in lookups[Lookup.DEGREES] if each not in _ALSO_SURNAMES}


def _without_degrees(names: pa.Array, lookups: Lookups, fewest_words: int) -> pa.Array:
    """Drops degrees.

    A name keeps its `fewest_words`, so that `Islam, Md` and `Kevin Ma` stay whole.
    """
    degrees = lookups[Lookup.DEGREES]
    degree = rf"(?:(?:, *{any_of(degrees)}| {any_of(_sure_degrees(lookups))})\.?)"
    if not pc.match_substring_regex(names, "[ ,]").true_count:
        return names
    text = without_dots(replaced_where(names, pc.match_substring(names, "."), _DOTTED, r"\1\2"))
    name = r"[^\s,]+" + r",? +[^\s,]+" * (fewest_words - 1)
    has_degree = pc.match_substring_regex(text, rf"(?i){degree}$").fill_null(False)
    bare = pc.replace_substring_regex(
        text.filter(has_degree), rf"(?i)^({name}.*?){degree}+$", r"\1"
    )
    return pc.replace_with_mask(names, has_degree, bare)


def name_parts(full_names: pa.Array, lookups: Lookups) -> dict[Tag, pa.Array]:
    """Splits cleaned full names. A name of one word is taken for a surname."""
    suffix = any_of(lookups[Lookup.NAME_SUFFIXES])
    surname = rf"(?:(?:{PARTICLES}) )*\S+"
    with_suffix, without = (
        pc.extract_regex(full_names, pattern)
        for pattern in (
            rf"^(?:(?P<given>\S+) (?:\S+ )*?)?(?P<surname>{surname}) (?P<suffix>{suffix})$",
            rf"^(?:(?P<given>\S+) (?:\S+ )*?)?(?P<surname>{surname})(?P<suffix>)$",
        )
    )
    parts = map(blank_to_null, pc.coalesce(with_suffix, without).flatten())
    return dict(zip((Tag.GIVEN_NAME, Tag.SURNAME, Tag.SUFFIX), parts, strict=True))
