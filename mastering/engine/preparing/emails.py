"""Email addresses and web addresses."""

import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.preparing.text import fold


def clean_email(values: pa.Array) -> pa.Array:
    """The mailbox alone: no display name, no spaces, and no +suffix on its name."""
    text = fold(values)
    is_rough = pc.match_substring_regex(text, r"[^\w.@-]").fill_null(False)
    rough = pc.replace_substring_regex(text.filter(is_rough), r"\s*@\s*", "@")
    mailbox = r"""[^\s<>()\[\]:;,"]+"""
    rough = pc.replace_substring_regex(rough, rf"(?s)^.*?({mailbox}@{mailbox}).*", r"\1")
    rough = pc.replace_substring_regex(rough, r"\s+|^[^\pL\pN]+$", "")
    return pc.replace_with_mask(text, is_rough, pc.replace_substring_regex(rough, r"\+[^@]*@", "@"))


def clean_url(values: pa.Array) -> pa.Array:
    """Without its scheme, www or last slash."""
    text = pc.replace_substring_regex(
        fold(values), r"^(?:[A-Z]+://)?(?:WWW\.)?", "", max_replacements=1
    )
    return pc.utf8_rtrim(text, "/ ")
