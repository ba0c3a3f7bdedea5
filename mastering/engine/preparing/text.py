"""Cleaning that suits any text."""

import pyarrow as pa
import pyarrow.compute as pc

_MISSING = pa.array(["", "na", "n/a", "#n/a", "null", "none", "nan", "unknown", "\\n"])


def blank_to_null(values: pa.Array) -> pa.Array:
    return pc.if_else(pc.equal(values, ""), None, values)


def without_placeholders(values: pa.Array) -> pa.Array:
    """Null where a file spells out that it has no value."""
    return pc.if_else(pc.is_in(pc.utf8_lower(values), _MISSING), None, values)


def fold(values: pa.Array) -> pa.Array:
    """Lower case without accents. Marks that other scripts spell with are kept."""
    decomposed = pc.utf8_normalize(pc.utf8_lower(values), "NFKD")
    return pc.replace_substring_regex(decomposed, r"[\x{0300}-\x{036f}]", "")


def clean_text(values: pa.Array) -> pa.Array:
    """Words of letters and digits, with one space between them."""
    text = pc.replace_substring_regex(fold(values), r"['’]", "")
    # A code such as KX-TG10 is also written without its hyphens.
    for hyphen in (r"(\pL|\d)-(\pL*\d)", r"(\d\pL*)-(\pL|\d)"):
        text = pc.replace_substring_regex(text, hyphen, r"\1\2")
    text = pc.replace_substring_regex(text, r"[^\pL\pM\pN]+", " ")
    return pc.utf8_trim_whitespace(text)
