"""Finds values in typed text, whatever their letter case, accents, spacing and punctuation."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate

ERASED = "[erased]"
NATIONAL_DIGITS = 9
"""This many last digits of a phone stay the same with a trunk prefix or a country's code."""

_LOCAL_DIGITS = 7
_SHORTEST_BYTES = 4
_UNSPACED = "\u3040-\u9fff"  # scripts in which any character may start a word
_WORD = re.compile(rf"\d+|[{_UNSPACED}]|[^\W\d_{_UNSPACED}]+")
_NUMBER = re.compile(rf"\d(?:[\W_]{{0,3}}\d){{{_LOCAL_DIGITS - 1},}}")


class Redactor:
    def __init__(self, values: Iterable[str]) -> None:
        """Takes the values to redact, less very short ones, which would be found in any text."""
        keys = {"".join(map(_plain, _WORD.findall(each))) for each in values}
        ends = {x[n:] for x in keys if x.isdecimal() for n in range(len(x) - _LOCAL_DIGITS + 1)}
        self._keys = [each for each in keys | ends if len(each.encode()) >= _SHORTEST_BYTES]

    def finds(self, text: str) -> bool:
        return any(self._spans(text))

    def __call__(self, text: str) -> str:
        parts, done = [], 0
        for start, end in sorted(self._spans(text)):
            if start >= done:
                parts += [text[done:start], ERASED]
            done = max(done, end)
        return "".join([*parts, text[done:]])

    def _spans(self, text: str) -> Iterator[tuple[int, int]]:
        words = [*_WORD.finditer(text)]
        plain = [_plain(word[0]) for word in words]
        joined, edges = "".join(plain), [0, *accumulate(map(len, plain))]
        for key in (each for each in self._keys if each in joined):
            may_have_a_prefix = key.isdecimal() and len(key) >= NATIONAL_DIGITS
            for found in re.finditer(f"(?={re.escape(key)})", joined):
                start, end = found.start(), found.start() + len(key)
                if end in edges and (start in edges or may_have_a_prefix):
                    first = bisect_right(edges, start) - 1
                    yield words[first].start(), words[edges.index(end) - 1].end()


def numbers_in(value: str) -> list[str]:
    """Finds the long numbers in a value, such as a phone's before its extension."""
    return _NUMBER.findall(value)


def _plain(word: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", word.casefold())))
