"""Chooses flags such as do-not-mail. The answer that restricts wins, whichever record has it."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.answers import CONSENT, NO, REFUSAL, YES
from mastering.engine.core.arrays import Ints
from mastering.engine.core.schema import Tag
from mastering.engine.core.values import as_mask
from mastering.engine.preparing.bad_values import is_placeholder
from mastering.engine.preparing.lookups import Lookups

FLAG_RULES = {
    Tag.FLAG: "any yes wins",
    Tag.DECEASED: "any yes wins",
    Tag.OPT_IN: "any no wins",
}
UNANSWERED, PERMITS, UNCLEAR, RESTRICTS = range(4)
"""An answer that cannot be read may be a refusal, so it outranks a permission."""


def strictness(texts: pa.Array, tag: Tag) -> Ints:
    """Gives each answer its place from `UNANSWERED` to `RESTRICTS`."""
    encoded = texts.fill_null("").dictionary_encode()
    answers = encoded.dictionary
    permitting, restricting = (YES, NO) if tag is Tag.OPT_IN else (NO, YES)
    restricts, permits, is_void = (
        as_mask(pc.match_substring_regex(answers, rf"^({pattern})\.?$", ignore_case=True))
        for pattern in (f"{restricting}|{REFUSAL}", f"{permitting}|{CONSENT}", r"[-?.\s]*")
    )
    is_void |= is_placeholder(answers, Lookups())
    places = np.select([restricts, permits, is_void], [RESTRICTS, PERMITS, UNANSWERED], UNCLEAR)
    ranked: Ints = places[encoded.indices.to_numpy()]
    return ranked
