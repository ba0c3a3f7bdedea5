"""People's names. Nicknames stay as they are, because one may stand for several formal names."""

import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.schema import Lookup, Tag
from mastering.engine.preparing.lookups import Lookups
from mastering.engine.preparing.text import any_of, blank_to_null, clean_text

_PARTICLES = "VAN|VON|DE|DER|DEN|DEL|DELLA|DI|DA|DU|DOS|LA|LE|TEN|TER|BIN|AL|EL|MAC|MC"


def clean_given_name(values: pa.Array, lookups: Lookups) -> pa.Array:
    """Without a title before it."""
    titles = any_of(lookups[Lookup.TITLES])
    return pc.replace_substring_regex(clean_text(values), rf"^(?:{titles} )+(.)", r"\1")


def clean_full_name(values: pa.Array, lookups: Lookups) -> pa.Array:
    """`Smith, Dr John` becomes `JOHN SMITH`. A suffix stays at the end."""
    suffix = rf"(?i:,? {any_of(lookups[Lookup.NAME_SUFFIXES])}\.?)"
    text = pc.replace_substring_regex(values, rf"^([^,]+),({suffix})$", r"\1\2")
    text = pc.replace_substring_regex(text, rf"^([^,]+?)({suffix}), *([^,]+)$", r"\3 \1\2")
    text = pc.replace_substring_regex(text, rf"^([^,]+), *([^,]+?)({suffix}?)$", r"\2 \1\3")
    return clean_given_name(text, lookups)


def name_parts(full_names: pa.Array, lookups: Lookups) -> dict[Tag, pa.Array]:
    """Of prepared full names. A name of one word is taken for a surname."""
    suffix = any_of(lookups[Lookup.NAME_SUFFIXES])
    surname = rf"(?:(?:{_PARTICLES}) )*\S+"
    with_suffix, without = (
        pc.extract_regex(full_names, pattern)
        for pattern in (
            rf"^(?:(?P<given>\S+) (?:\S+ )*?)?(?P<surname>{surname}) (?P<suffix>{suffix})$",
            rf"^(?:(?P<given>\S+) (?:\S+ )*?)?(?P<surname>{surname})(?P<suffix>)$",
        )
    )
    parts = map(blank_to_null, pc.coalesce(with_suffix, without).flatten())
    return dict(zip((Tag.GIVEN_NAME, Tag.SURNAME, Tag.SUFFIX), parts, strict=True))
