"""Email addresses."""

import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.preparing.text import fold


def clean_email(values: pa.Array) -> pa.Array:
    """The mailbox: no spaces, and no +suffix on the name."""
    return pc.replace_substring_regex(
        pc.replace_substring_regex(fold(values), r"\s+", ""), r"\+[^@]*@", "@"
    )
