"""Names of companies."""

import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.schema import Lookup
from mastering.engine.preparing.lookups import Lookups
from mastering.engine.preparing.text import any_of, clean_text, without_dots


def clean_company(values: pa.Array, lookups: Lookups) -> pa.Array:
    """Without a leading The, or the legal forms at the end."""
    text = clean_text(without_dots(pc.replace_substring(values, "&", " and ")))
    suffix = any_of(lookups[Lookup.COMPANY_SUFFIXES])
    text = pc.replace_substring_regex(text, r"^THE (.)", r"\1")
    return pc.replace_substring_regex(text, rf"(?:(?: AND)? {suffix})+$", "")
