"""Spells a name as it is written where its own letters are not to be had: Mueller, Ivanov."""

from functools import cache

import pyarrow as pa
import pyarrow.compute as pc

_SPELLED_OUT = {"ä": "ae", "ö": "oe", "ü": "ue", "å": "aa", "ø": "oe"}
# Alphabets, whose Latin form tells apart what they do. That of Chinese or Arabic would not.
_ALPHABETS = {
    "Greek": range(0x370, 0x400),
    "Cyrillic": range(0x400, 0x530),
    "Armenian": range(0x530, 0x590),
    "Georgian": range(0x10A0, 0x1100),
}
_LETTERS = "".join([*_SPELLED_OUT, *(rf"\p{{{name}}}" for name in _ALPHABETS)])


def respelled(values: pa.Array) -> pa.Array:
    """Gives each value's other spelling, or null if it has only the one."""
    others, has_other = pa.nulls(len(values), pa.string()), pc.invert(pc.string_is_ascii(values))
    if not has_other.true_count:
        return others
    texts = pc.utf8_lower(pc.utf8_normalize(values.filter(has_other), "NFC"))
    texts = pc.if_else(pc.match_substring_regex(texts, f"[{_LETTERS}]"), texts, None)
    texts = pc.replace_substring_regex(texts, "ο[υύ]", "ou")
    latin = [each and each.translate(_in_latin()) for each in texts.to_pylist()]
    return pc.replace_with_mask(others, has_other, pa.array(latin, pa.string()))


@cache
def _in_latin() -> dict[int, str]:
    from anyascii import anyascii

    letters = {code: anyascii(chr(code)) for codes in _ALPHABETS.values() for code in codes}
    return letters | str.maketrans(_SPELLED_OUT)
