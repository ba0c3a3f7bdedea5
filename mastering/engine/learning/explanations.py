"""Why two records got their score: terms in log-odds that add up to it."""

import numpy as np
from msgspec import Struct
from scipy.special import expit

from mastering.engine.core.decisions import Decisions, RefPair, Verdict
from mastering.engine.core.pairs import Pairs
from mastering.engine.learning.candidates import Candidates
from mastering.engine.learning.categories import Category, categorize
from mastering.engine.learning.causes import CONTEXT, START, Cause, Part
from mastering.engine.learning.model import Model
from mastering.engine.learning.phrases import attribute_phrase, whole_record_phrase

_SLIGHT = 0.5


class Contribution(Struct, frozen=True):
    part: Part
    name: str
    """The attribute's name, or a heading for another part."""
    phrase: str
    log_odds: float


class Explanation(Struct, frozen=True):
    score: float
    log_odds: float
    category: Category
    strength: float
    contributions: tuple[Contribution, ...]
    """The starting point, each attribute that has values, the whole record, and the context."""
    in_blocking: bool


def explain(candidates: Candidates, model: Model, pair: RefPair) -> Explanation:
    """For any two of the records. A label on the pair is not consulted."""
    asked = Decisions({pair: Verdict.UNSURE}).among(candidates.records).unsure
    in_blocking = bool(candidates.pairs.find(asked)[0] >= 0)
    near = _all_that_bears_on(asked, candidates, in_blocking)
    at = near.pairs.find(asked)
    terms = {cause: float(term[0]) for cause, term in model.terms(near, at).items()}
    unshared = model.log_odds(near)
    log_odds = float(near.rivals.shared_out(unshared)[at[0]])
    lost_to_rivals = float(unshared[at[0]]) - log_odds
    terms[CONTEXT] += log_odds - sum(terms.values())

    measured = {
        name: {
            feature.measure: float(values[at[0]])
            for feature, values in near.similarities.values.items()
            if feature.attribute == name
        }
        for name in (*near.index.columns, None)
    }
    described = [
        (START, "Starting point", "before any value is compared"),
        *(
            (Cause.of(name), name, attribute_phrase(column, measured[name]))
            for name, column in near.index.columns.items()
        ),
        (Cause.of(None), "Whole record", whole_record_phrase(measured[None])),
        (CONTEXT, "Rivals and sources", _context_phrase(terms[CONTEXT], lost_to_rivals)),
    ]
    contributions = tuple(
        Contribution(cause.part, name, phrase, terms.get(cause, 0.0))
        for cause, name, phrase in described
        if cause.part is not Part.WHOLE_RECORD or cause in terms or measured[None]
    )
    score = float(expit(log_odds))
    category, strength = categorize(score, model.threshold)
    return Explanation(score, log_odds, category, strength, contributions, in_blocking)


def _all_that_bears_on(asked: Pairs, candidates: Candidates, in_blocking: bool) -> Candidates:
    """In a duplicate-free source rivals have rivals, so a stored score depends on far pairs."""
    has_rivals = np.any(candidates.records.one_per_cluster)
    return candidates if in_blocking and has_rivals else candidates.around(asked)


def _context_phrase(log_odds: float, lost_to_rivals: float) -> str:
    if abs(log_odds) < _SLIGHT:
        return "little effect"
    if lost_to_rivals >= _SLIGHT:
        return "another record competes for the one place"
    return "both are of a source that seldom repeats itself"
