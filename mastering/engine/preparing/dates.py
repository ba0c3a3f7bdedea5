"""Dates, as eight digits from the year to the day."""

import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.preparing.text import clean_text

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_TIME_OF_DAY = r"[ t]\d{1,2}:\d\d.*$"
_YEAR_LAST = r"^(\d\d) (\d\d) (\d{4})$"


def clean_date(values: pa.Array) -> pa.Array:
    """Impossible dates keep their digits: a mistyped date is still evidence."""
    text = pc.replace_substring_regex(pc.utf8_lower(values), _TIME_OF_DAY, "")
    text = clean_text(pc.replace_substring(text, "-", " "))
    text = pc.replace_substring_regex(text, r"\b(\d\d?)(?:st|nd|rd|th)\b", r"\1")
    text = pc.replace_substring_regex(text, r"\b(\d)\b", r"0\1")
    text = pc.replace_substring_regex(text, r"^(\d\d) (\pL+) (\d{4})$", r"\3 \2 \1")
    text = pc.replace_substring_regex(text, r"^(\pL+) (\d\d) (\d{4})$", r"\3 \1 \2")
    for number, month in enumerate(_MONTHS, 1):
        text = pc.replace_substring_regex(text, rf"\b{month}\pL*", f"{number:02}")
    order = r"\3\2\1" if _puts_day_first(text) else r"\3\1\2"
    return pc.replace_substring(pc.replace_substring_regex(text, _YEAR_LAST, order), " ", "")


def _puts_day_first(text: pa.Array) -> bool:
    """Settled per column, by the numbers that are too large for a month."""
    day = r"(1[3-9]|[23]\d)"
    first, second = (
        pc.match_substring_regex(text, pattern).true_count
        for pattern in (rf"^{day} \d\d \d{{4}}$", rf"^\d\d {day} \d{{4}}$")
    )
    return bool(first > second)
