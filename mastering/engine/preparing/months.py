"""Knows the names of the months, in the languages of the Unicode CLDR."""

from collections import Counter
from collections.abc import Collection
from functools import cache

import pyarrow as pa

from mastering.engine.preparing.text import squeeze

_ENGLISH = (
    *("JANUARY", "FEBRUARY", "MARCH", "APRIL", "MAY", "JUNE"),
    *("JULY", "AUGUST", "SEPTEMBER", "OCTOBER", "NOVEMBER", "DECEMBER"),
)
_ROMAN = ("I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII")
_LANGUAGES = (
    *("ar", "bg", "ca", "cs", "da", "de", "de_AT", "el", "es", "et", "fi", "fr", "he", "hr", "hu"),
    *("id", "it", "lt", "lv", "nb", "nl", "pl", "pt", "ro", "ru", "sk", "sl", "sr", "sv", "tr"),
    "uk",
)
_SHORTEST = 3
_NO_MONTH = {
    *("ST", "ND", "RD", "TH", "OF", "THE", "MON", "TUE", "WED", "THU", "FRI", "SAT", "SUN"),
    *("MONDAY", "TUESDAY", "WEDNESDAY", "THURSDAY", "FRIDAY", "SATURDAY", "SUNDAY"),
    *("年", "月", "日", "년", "월", "일"),
}


def month_of(word: str, language: str) -> int | None:
    """Gives the month that a word names.

    Some words are one month in Polish and another in Croatian. Those need their `language`.
    """
    if word in _ROMAN:
        return _ROMAN.index(word) + 1
    if says_nothing(word) or len(word) < _SHORTEST:
        return None
    if month := _in_english(word):
        return month
    meanings = _meanings().get(word, {})
    months = {meanings[language]} if language in meanings else set(meanings.values())
    return months.pop() if len(months) == 1 else None


def says_nothing(word: str) -> bool:
    return word in _NO_MONTH


def language_of(words: Collection[str]) -> str:
    """Gives the language that knows most of the words, if a word's month depends on it."""
    foreign = [x for x in words if len(x) >= _SHORTEST and not (_in_english(x) or says_nothing(x))]
    meanings = [_meanings().get(word, {}) for word in foreign]
    if all(len(set(each.values())) < 2 for each in meanings):
        return ""
    (best, most), (_, next_most) = Counter(x for each in meanings for x in each).most_common(2)
    return best if most > next_most else ""


def _in_english(word: str) -> int | None:
    return next((n for n, name in enumerate(_ENGLISH, 1) if name.startswith(word)), None)


@cache
def _meanings() -> dict[str, dict[str, int]]:
    """Gives each word its month in each language that has it. Loading takes a fifth of a second."""
    from babel import Locale

    named = [
        (name[:letters], language, month)
        for language in _LANGUAGES
        for context in Locale.parse(language).months.values()
        for width in ("wide", "abbreviated")
        for month, name in context[width].items()
        for letters in (_SHORTEST, None)
    ]
    months: dict[tuple[str, str], set[int]] = {}
    words = squeeze(pa.array([name for name, _, _ in named])).to_pylist()
    for word, (_, language, month) in zip(words, named, strict=True):
        months.setdefault((word, language), set()).add(month)
    meanings: dict[str, dict[str, int]] = {}
    for (word, language), found in months.items():
        if len(found) == 1:
            meanings.setdefault(word, {})[language] = found.pop()
    return meanings
