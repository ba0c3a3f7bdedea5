"""Reads a column's header as plain English words, whichever system or language it comes from."""

import re
from functools import cache, lru_cache
from importlib.resources import files

import pyarrow as pa

from mastering.engine.core.names import visible
from mastering.engine.preparing.text import fold

_PART_OF_AN_ADDRESS = r"(?=line|street|city|county|country|state|zip|postal|l[ao]\w+itude|\w*phone)"
# Dynamics and Shopify put the address's name before each of its parts.
_PREFIXES = {
    rf"^address 1 {_PART_OF_AN_ADDRESS}|^default address (?=\w)": "",
    rf"^address 2 {_PART_OF_AN_ADDRESS}": "other ",
}
_WHOLE_HEADER = "^"


@lru_cache(4_096)
def header_words(header: str) -> str:
    """`FirstName`, `first_name`, `Vorname` and SAP's `NAME_FIRST` all become `first name`."""
    [words] = _words([visible(header)])
    for prefix, plain in _PREFIXES.items():
        words = re.sub(prefix, plain, words)
    pattern, meanings = _glossary()
    return pattern.sub(lambda found: meanings[found[0]], words) or header


def _words(texts: list[str]) -> list[str]:
    spaced = [re.sub(r"(?<=[a-z])(?=[A-Z0-9])", " ", text) for text in texts]
    folded = fold(pa.array(spaced)).to_pylist()
    return [" ".join(re.findall(r"[^\W\d_]+|\d+", text.lower())) for text in folded]


@cache
def _glossary() -> tuple[re.Pattern[str], dict[str, str]]:
    """Gives a pattern that finds the longest entry at each place, and what each entry means."""
    text = (files(__package__) / "tables" / "headers.txt").read_text("utf-8")
    lines = (line.split(" = ") for line in text.splitlines() if " = " in line)
    listed = [(entry, meaning) for entries, meaning in lines for entry in entries.split(", ")]
    meanings, patterns = {}, {}
    for (entry, meaning), words in zip(listed, _words([x for x, _ in listed]), strict=True):
        meanings[words] = meaning
        patterns[words] = f"^{words}$" if entry.startswith(_WHOLE_HEADER) else rf"\b{words}\b"
    longest_first = (patterns[words] for words in sorted(patterns, key=len, reverse=True))
    return re.compile("|".join(longest_first)), meanings
