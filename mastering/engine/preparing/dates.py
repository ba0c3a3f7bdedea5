"""Cleans dates into eight digits, from the year to the day.

Impossible dates keep their digits, because a mistyped date is still evidence.
"""

import re
from collections.abc import Mapping
from datetime import date, timedelta
from enum import StrEnum

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.arrays import Floats, Ints, Mask
from mastering.engine.core.caching import cached_property
from mastering.engine.core.schema import DateOrder
from mastering.engine.preparing.months import language_of, month_of, says_nothing
from mastering.engine.preparing.text import fold, without_decimal_zero

_TIME_OF_DAY = r"(\d)(?:T|,? +(?:AT +)?)\d{1,2}:\d\d.*$"
_ISO_DATE = r"^\d{4}-\d\d-\d\d$"
_NUMERIC_DATE = r"^(?P<first>[0-2]?\d|3[01])[-/.](?P<second>\d\d?)[-/.](?P<year>\d{4})$"
_PIECES = re.compile(r"[0-9]+|[^\W\d_]+")
_SPREADSHEET_DAY_ZERO = date(1899, 12, 30)
# Fixed, so that a result does not depend on the day it is run.
_LAST_BIRTH_YEAR, _LAST_YEAR = 2026, 2068
# A spreadsheet has already taken the 28 of 03/15/28 for 2028.
_BIRTH_TO_COME = (
    rf"^20({'|'.join(str(x % 100) for x in range(_LAST_BIRTH_YEAR + 1, _LAST_YEAR + 1))})"
)


class DateForm(StrEnum):
    """Tells what most of a column's dates look like."""

    SEPARATED = "separated"
    SERIAL = "serial"
    YEAR_LAST_DIGITS = "digits with the year last"


_SHAPES = {DateForm.SERIAL: r"\d{5}", DateForm.YEAR_LAST_DIGITS: r"[0-3]\d[0-3]\d(19|20)\d\d"}


class DateColumn:
    """Reads one column's dates, each spelling once."""

    def __init__(self, values: pa.Array, form: DateForm | None = None) -> None:
        text = pc.replace_substring_regex(fold(without_decimal_zero(values)), _TIME_OF_DAY, r"\1")
        encoded = text.dictionary_encode()
        self._indices, self._distinct = encoded.indices, encoded.dictionary
        # The two usual shapes are read all at once, and only the others one by one.
        numbers = pc.extract_regex(self._distinct, _NUMERIC_DATE)
        self._is_numeric, self._numbers = numbers.is_valid(), numbers.drop_null().flatten()
        is_iso = pc.match_substring_regex(self._distinct, _ISO_DATE)
        self._is_irregular = pc.invert(pc.or_(is_iso, self._is_numeric))
        self._texts = self._distinct.filter(self._is_irregular).to_pylist()
        self._pieces = [
            [piece for piece in _PIECES.findall(each) if not says_nothing(piece)]
            for each in self._texts
        ]
        self._words = {x for each in self._pieces for x in each if not x.isdigit()}
        usual = (each for each, shape in _SHAPES.items() if self._mostly(shape))
        self.form = form or next(usual, DateForm.SEPARATED)
        if self.form is DateForm.SERIAL:
            self._pieces = [_from_serial(each) for each in self._pieces]
        elif self.form is DateForm.YEAR_LAST_DIGITS:
            self._pieces = [_from_year_last_digits(each) for each in self._pieces]

    @cached_property
    def _openings(self) -> tuple[pa.Array, Ints, Ints]:
        """Gives the dates that open with a day and a month in some order, and those two numbers."""
        others = [
            (text, *pieces[:2])
            for text, pieces in zip(self._texts, self._pieces, strict=True)
            if all(map(_is_short_number, pieces[:2])) and "".join(pieces[2:3]).isdigit()
        ]
        usual = (self._distinct.filter(self._is_numeric), *self._numbers[:2])
        texts, first, second = (
            pa.concat_arrays([column, pa.array([each[at] for each in others], pa.string())])
            for at, column in enumerate(usual)
        )
        return texts, _as_integers(first), _as_integers(second)

    @property
    def language(self) -> str:
        return language_of(self._words)

    @property
    def order(self) -> DateOrder | None:
        """Infers the order from the numbers that are too large for a month, if any are."""
        _, first, second = self._openings
        lead = np.count_nonzero(first > 12) - np.count_nonzero(second > 12)
        return DateOrder.DAY_FIRST if lead > 0 else DateOrder.MONTH_FIRST if lead < 0 else None

    @property
    def ambiguous_example(self) -> str | None:
        texts, first, second = self._openings
        is_ambiguous = (first != second) & (np.maximum(first, second) <= 12)
        example: str | None = pc.min(texts.filter(is_ambiguous)).as_py()
        return example

    def cleaned(self, order: DateOrder, language: str, *, of_births: bool) -> pa.Array:
        months = {word: month_of(word, language) for word in self._words}
        last_year = _LAST_BIRTH_YEAR if of_births else _LAST_YEAR
        dates = [_digits(pieces, months, order, last_year) for pieces in self._pieces]
        regular = pc.replace_substring(self._distinct, "-", "")
        first, second, year = (pc.utf8_lpad(each, 2, "0") for each in self._numbers)
        is_turned = _is_day_first(_as_integers(first), _as_integers(second), order)
        month, day = pc.if_else(is_turned, second, first), pc.if_else(is_turned, first, second)
        numeric = pc.binary_join_element_wise(year, month, day, "")
        regular = pc.replace_with_mask(regular, self._is_numeric, numeric)
        both = pc.replace_with_mask(regular, self._is_irregular, pa.array(dates, pa.string()))
        if of_births:
            both = pc.replace_substring_regex(both, _BIRTH_TO_COME, r"19\1")
        return both.take(self._indices)

    def _mostly(self, pattern: str) -> bool:
        fitting = pc.match_substring_regex(self._distinct, f"^(?:{pattern})$").true_count
        return bool(fitting > len(self._distinct) / 2)


def day_numbers(prepared: pa.Array) -> Floats:
    """Gives the days since 1970, or NaN. A year or a month alone counts as its first day."""
    filled_in = pc.replace_substring_regex(prepared, r"^(\d{4})$", r"\101")
    filled_in = pc.replace_substring_regex(filled_in, r"^(\d{6})$", r"\101")
    moments = pc.strptime(filled_in, "%Y%m%d", "s", error_is_null=True)
    seconds: Floats = moments.cast(pa.int64()).cast(pa.float64()).fill_null(np.nan).to_numpy()
    return seconds / 86_400


def in_iso(prepared: pa.Array) -> pa.Array:
    """Writes whole dates as 2013-01-31. A year alone, or a 13th month, gives null."""
    whole = r"^(\d{4})(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])$"
    written = pc.replace_substring_regex(prepared, whole, r"\1-\2-\3")
    return pc.if_else(pc.match_substring_regex(prepared, whole), written, None)


def _digits(
    pieces: list[str], months: Mapping[str, int | None], order: DateOrder, last_year: int
) -> str:
    """Writes a date as digits, or nothing where a word may be a month that cannot be told."""
    numbers = [each for each in pieces if each.isdigit()]
    named = [months[each] for each in pieces if months.get(each)]
    if len(named) == len(numbers) == 2 and months.get(pieces[0]):
        del named[0]  # a weekday, as the mar. of mardi
    if len(numbers) < 3 and (len(named) > 1 or (not named and len(pieces) > len(numbers) == 2)):
        return ""
    if len(named) == 1 and len(numbers) < 3:
        month = str(named[0])
        # The year is the long number, or else the last one.
        numbers.sort(key=lambda number: len(number) > 2)
        numbers = [*numbers[-1:], month, *numbers[:-1]]
    elif len(numbers) == 3 and _is_short_number(numbers[0]) and int(numbers[0]) <= 31:
        month, day, year = numbers
        if int(month) > 12 if len(day) > 2 else _is_day_first(int(month), int(day), order):
            month, day = day, month
        numbers = [year, month, day]
    elif len(numbers) == 2 and len(numbers[1]) == 4:
        numbers.reverse()
    if len(numbers) == 3 and len(numbers[0]) == 2:
        numbers[0] = str(last_year - (last_year - int(numbers[0])) % 100)
    return "".join(number.zfill(2) for number in numbers)


def _is_day_first(first: Ints | int, second: Ints | int, order: DateOrder) -> Mask | bool:
    """Goes by the column's order, unless just one of the two numbers could be a month."""
    if order is DateOrder.DAY_FIRST:
        return (first > 12) | (second <= 12)
    return (first > 12) & (second <= 12)


def _as_integers(digits: pa.Array) -> Ints:
    numbers: Ints = digits.cast(pa.int64()).to_numpy()
    return numbers


def _is_short_number(piece: str) -> bool:
    return piece.isdigit() and len(piece) <= 2


def _from_serial(pieces: list[str]) -> list[str]:
    if len(pieces) != 1 or len(pieces[0]) != 5:
        return pieces
    return [f"{_SPREADSHEET_DAY_ZERO + timedelta(int(pieces[0])):%Y%m%d}"]


def _from_year_last_digits(pieces: list[str]) -> list[str]:
    if len(pieces) != 1 or len(pieces[0]) != 8:
        return pieces
    return [pieces[0][:2], pieces[0][2:4], pieces[0][4:]]
