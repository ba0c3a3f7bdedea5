"""Cleans email addresses and web addresses."""

import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.values import as_mask
from mastering.engine.kernels.texts import before, hold_any, hold_other_than
from mastering.engine.preparing.text import LETTERS_AND_DIGITS, fold

_GMAIL = "@GMAIL.COM"


def clean_email(values: pa.Array) -> pa.Array:
    """Keeps the mailbox alone, as its provider reads it: Gmail takes no notice of dots."""
    text = _mailbox(fold(values))
    is_gmail = pc.or_(pc.ends_with(text, _GMAIL), pc.ends_with(text, "@GOOGLEMAIL.COM"))
    is_gmail = is_gmail.fill_null(False)
    names = before(text.filter(is_gmail), "@")
    gmail = pc.binary_join_element_wise(pc.replace_substring(names, ".", ""), _GMAIL, "")
    return pc.replace_with_mask(text, is_gmail, gmail)


def _mailbox(text: pa.Array) -> pa.Array:
    """Drops a display name, spaces, and a +suffix on the mailbox's name."""
    is_odd = hold_other_than(text, f"{LETTERS_AND_DIGITS}_.@-")
    is_odd |= ~hold_any(text, LETTERS_AND_DIGITS) | as_mask(pc.ends_with(text, "."))
    is_rough = pa.array(is_odd)
    rough = pc.replace_substring_regex(text.filter(is_rough), r"\s*@\s*", "@")
    mailbox = r"""[^\s<>()\[\]:;,"]+"""
    rough = pc.replace_substring_regex(rough, rf"(?s)^.*?({mailbox}@{mailbox}).*", r"\1")
    rough = pc.replace_substring_regex(rough, r"\s+|^[^\pL\pN]+$|\.+$", "")
    return pc.replace_with_mask(text, is_rough, pc.replace_substring_regex(rough, r"\+[^@]*@", "@"))


def clean_url(values: pa.Array) -> pa.Array:
    """Drops a web address's scheme, www and last slash."""
    text = pc.replace_substring_regex(
        fold(values), r"^(?:[A-Z]+://)?(?:WWW\.)?", "", max_replacements=1
    )
    return pc.utf8_rtrim(text, "/ ")
