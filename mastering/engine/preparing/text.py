"""Cleans any kind of text. Prepared values are in upper case."""

from collections.abc import Mapping
from string import ascii_uppercase

import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.values import as_mask
from mastering.engine.kernels.texts import hold_any, hold_other_than, hold_piece

# Accents, and the vowel points and stretching that Hebrew and Arabic writers may leave out.
_OPTIONAL_MARKS = (
    r"[\x{0300}-\x{036f}\x{0591}-\x{05bd}\x{05c1}\x{05c2}\x{064b}-\x{0655}\x{0640}\p{Cf}]"
)
_LETTERS_WITHOUT_PARTS = {
    "ẞ": "SS", "Æ": "AE", "Œ": "OE", "Ø": "O", "Đ": "D", "Ð": "D", "Ł": "L", "Þ": "TH", "Ħ": "H",
}  # fmt: skip
_APOSTROPHES = "['’‘‛ʼʻʹ`´′]"
DIGITS = "0123456789"
LETTERS_AND_DIGITS = ascii_uppercase + DIGITS
IDEOGRAPH = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]"
_OTHER_ZEROS = "٠۰०"
_RESPELLED = _LETTERS_WITHOUT_PARTS | {
    chr(ord(zero) + digit): str(digit) for zero in _OTHER_ZEROS for digit in range(10)
}


def blank_to_null(values: pa.Array) -> pa.Array:
    is_blank = pc.equal(values, "")
    return pc.if_else(is_blank, None, values) if is_blank.true_count else values


def having(texts: pa.Array, characters: str) -> pa.Array:
    """Marks the texts that have any of some ASCII characters."""
    return pa.array(hold_any(texts, characters))


def containing(texts: pa.Array, piece: str) -> pa.Array:
    return pa.array(hold_piece(texts, piece))


def fold(values: pa.Array) -> pa.Array:
    """Gives upper case without accents. Marks that other scripts spell with are kept."""
    is_beyond_ascii = pc.invert(pc.string_is_ascii(values)).fill_null(False)
    if not is_beyond_ascii.true_count:
        return pc.ascii_upper(values)
    text = pc.replace_substring_regex(values.filter(is_beyond_ascii), _APOSTROPHES, "'")
    text = pc.utf8_upper(pc.utf8_normalize(text, "NFKD"))
    text = pc.replace_substring_regex(text, _OPTIONAL_MARKS, "")
    for letter, plain in _RESPELLED.items():
        text = pc.replace_substring(text, letter, plain)
    folded = pc.utf8_normalize(text, "NFC")
    return pc.replace_with_mask(pc.ascii_upper(values), is_beyond_ascii, folded)


def clean_text(values: pa.Array) -> pa.Array:
    """Gives words of letters and digits, with one space between them."""
    text = fold(values)
    is_padded = as_mask(pc.or_(pc.starts_with(text, " "), pc.ends_with(text, " ")))
    has_marks = hold_other_than(text, f"{LETTERS_AND_DIGITS} ")
    is_rough = pa.array(has_marks | is_padded | hold_piece(text, "  "))
    if not is_rough.true_count:
        return text
    rough = pc.replace_substring_regex(text.filter(is_rough), r"\b([OD])['`] |['`]", r"\1")
    # A code such as KX-TG10 is also written without its hyphens.
    for hyphen in (r"(\pL|\d)-(\pL*\d)", r"(\d\pL*)-(\pL|\d)"):
        rough = replaced_where(rough, _may_hold_a_code(rough), fitted(hyphen, rough), r"\1\2")
    rough = pc.replace_substring_regex(rough, _not_letters_or_digits(rough), " ")
    return pc.replace_with_mask(text, is_rough, pc.utf8_trim_whitespace(rough))


def _may_hold_a_code(texts: pa.Array) -> pa.Array:
    return pc.and_(having(texts, "-"), having(texts, DIGITS))


def fitted(pattern: str, texts: pa.Array) -> str:
    """Narrows "any letter", which takes milliseconds to compile, where the texts are ASCII.

    Within a class, `\\pL` must come first.
    """
    if pc.string_is_ascii(texts).false_count:
        return pattern
    return pattern.replace(r"[\pL", "[A-Za-z").replace(r"\pL", "[A-Za-z]")


def _not_letters_or_digits(folded: pa.Array) -> str:
    return r"[^\pL\pM\pN]+" if pc.string_is_ascii(folded).false_count else r"[^A-Z0-9]+"


def clean_name(values: pa.Array) -> pa.Array:
    """Cleans a name. Chinese, Japanese and Korean ones are written with a space and without."""
    text = clean_text(values)
    for _ in range(2):  # a character between two spaces can be in only one match at a time
        is_foreign = pc.invert(pc.string_is_ascii(text))
        text = replaced_where(text, is_foreign, f"({IDEOGRAPH}) ({IDEOGRAPH})", r"\1\2")
    return text


def replaced_where(texts: pa.Array, where: pa.Array, pattern: str, by: str) -> pa.Array:
    """Replaces a pattern, which is slow, only in the texts that a quicker test has picked."""
    where = where.fill_null(False)
    if not where.true_count:
        return texts
    return pc.replace_with_mask(
        texts, where, pc.replace_substring_regex(texts.filter(where), pattern, by)
    )


def squeeze(values: pa.Array) -> pa.Array:
    """Keeps letters and digits alone."""
    text = fold(values)
    return pc.replace_substring_regex(text, _not_letters_or_digits(text), "")


def without_dots(values: pa.Array) -> pa.Array:
    """P.O. becomes PO, and G.m.b.H. becomes GmbH."""
    is_dotted = having(values, ".")
    if not is_dotted.true_count:
        return values
    text = values.filter(is_dotted)
    for initials, joined in (
        (r"\b(\pL)\.(\pL)\.(\pL)\.(\pL)\b", r"\1\2\3\4"),
        (r"\b(\pL)\.(\pL)\b(?:\.(\pL)\b)?", r"\1\2\3"),
    ):
        text = pc.replace_substring_regex(text, fitted(initials, text), joined)
    return pc.replace_with_mask(values, is_dotted, text)


def without_decimal_zero(values: pa.Array) -> pa.Array:
    """Programs that took a code for a number write 60617 as 60617.0."""
    is_decimal = pc.and_(having(values, ".,"), pc.ends_with(values, "0"))
    return replaced_where(values, is_decimal, r"^(\d+)[.,]00?$", r"\1")


def translated(texts: pa.Array, table: Mapping[str, str]) -> pa.Array:
    """Each text that the table has becomes what the table gives for it."""
    found = pc.index_in(texts, pa.array(table.keys(), pa.string()))
    return pc.coalesce(pa.array(table.values(), pa.string()).take(found), texts)


def words_translated(texts: pa.Array, table: Mapping[str, str]) -> pa.Array:
    words = pc.split_pattern(texts, " ")
    replaced = pa.ListArray.from_arrays(words.offsets, translated(words.values, table))
    return pc.binary_join(replaced, " ")


def any_of(table: Mapping[str, str]) -> str:
    """Makes a pattern for a table's entries, which hold only letters, digits and spaces."""
    return f"(?:{'|'.join(sorted(table, key=len, reverse=True))})"
