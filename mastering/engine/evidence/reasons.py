"""Names the attributes that did most to raise and to lower each pair's score."""

import numpy as np
import pyarrow as pa

from mastering.engine.core.pairs import Pairs
from mastering.engine.core.values import combined_codes
from mastering.engine.learning.candidates import Candidates
from mastering.engine.learning.causes import Part
from mastering.engine.learning.model import Model

_MOST_FOR, _MOST_AGAINST = 3, 2
_SLIGHT = 0.5
"""Fewer log-odds than these are no reason."""


def main_reasons(candidates: Candidates, model: Model, pairs: Pairs) -> pa.Array:
    """Gives a text for each pair, such as "for: email, surname; against: phone"."""
    if not len(pairs):
        return pa.array([], pa.string())
    near = candidates.only(pairs)
    terms = {
        cause.attribute or "the whole record": term
        for cause, term in model.terms(near, near.pairs.find(pairs)).items()
        if cause.part in (Part.ATTRIBUTE, Part.WHOLE_RECORD)
    }
    names, weights = [*terms], np.array([*terms.values()]).reshape(-1, len(pairs))
    raising, lowering = _strongest(weights, _MOST_FOR), _strongest(-weights, _MOST_AGAINST)

    def in_words(pair: int) -> str:
        sides = {"for": raising[:, pair], "against": lowering[:, pair]}
        listed = {side: [names[x] for x in places if x >= 0] for side, places in sides.items()}
        return "; ".join(f"{side}: {', '.join(each)}" for side, each in listed.items() if each)

    kind_of = combined_codes([np.zeros(len(pairs), int), *raising, *lowering])
    examples = np.unique(kind_of, return_index=True)[1]
    return pa.array(map(in_words, examples), pa.string()).take(kind_of)


def _strongest(weights: np.ndarray, count: int) -> np.ndarray:
    """Gives each pair's weightiest attributes by their places, with -1 for a slight one."""
    places = np.argsort(-weights, axis=0, kind="stable")[:count]
    return np.where(np.take_along_axis(weights, places, axis=0) >= _SLIGHT, places, -1)
