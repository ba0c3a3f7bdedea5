"""Street addresses."""

import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.preparing.text import clean_text

_WORDS = {
    "n": "north", "s": "south", "e": "east", "w": "west",
    "st": "street", "ave": "avenue", "av": "avenue", "rd": "road", "dr": "drive", "ln": "lane",
    "blvd": "boulevard", "ct": "court", "pl": "place", "sq": "square", "ter": "terrace",
    "hwy": "highway", "pkwy": "parkway", "apt": "apartment", "ste": "suite", "fl": "floor",
}  # fmt: skip


def clean_address(values: pa.Array) -> pa.Array:
    """Common abbreviations are written out."""
    words = pc.split_pattern(clean_text(values), " ")
    short = pc.index_in(words.values, pa.array(_WORDS.keys()))
    full = pc.coalesce(pa.array(_WORDS.values()).take(short), words.values)
    return pc.binary_join(pa.ListArray.from_arrays(words.offsets, full), " ")
