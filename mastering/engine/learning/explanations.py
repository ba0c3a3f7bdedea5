"""Explains two records' score by terms in log-odds that add up to it."""

from dataclasses import replace
from functools import partial

import numpy as np
from msgspec import Struct

from mastering.engine.backends.dataset import constraints_on
from mastering.engine.comparing.measures import BY_TOKENS, measures_of
from mastering.engine.comparing.similarities import Feature, Similarities, compare
from mastering.engine.core.arrays import Ints
from mastering.engine.core.decisions import Decisions, RefPair, Verdict
from mastering.engine.core.measures import Measure
from mastering.engine.core.odds import expit
from mastering.engine.core.pairs import Pairs
from mastering.engine.learning.candidates import Candidates
from mastering.engine.learning.categories import ScoreCategory, categorize
from mastering.engine.learning.causes import ALTERNATIVES, CONTEXT, START, Cause, Part
from mastering.engine.learning.fellegi_sunter import Kinship
from mastering.engine.learning.model import Model
from mastering.engine.learning.one_to_one import PASSES
from mastering.engine.learning.phrases import attribute_phrase, whole_record_phrase
from mastering.engine.learning.stage import CandidatePairs

_SLIGHT = 0.5


class Contribution(Struct, frozen=True):
    part: Part
    name: str
    """This is the attribute's name, or a heading for another part."""
    phrase: str
    log_odds: float


class Explanation(Struct, frozen=True):
    score: float
    log_odds: float
    category: ScoreCategory
    strength: float
    contributions: tuple[Contribution, ...]
    """These are the starting point, each attribute with values, the whole record and the rest."""
    in_blocking: bool


def explain(candidates: Candidates, model: Model, pair: RefPair) -> Explanation:
    """Explains the score of any two of the records. A label on the pair is not consulted."""
    asked = Decisions({pair: Verdict.UNSURE}).among(candidates.records).unsure
    in_blocking = bool(candidates.pairs.find(asked)[0] >= 0)
    near = _all_that_bears_on(asked, candidates, in_blocking)
    at = near.pairs.find(asked)
    terms = {cause: float(term[0]) for cause, term in model.terms(near, at).items()}
    unconstrained = model.log_odds(near)
    log_odds = float(near.competition.constrained(unconstrained)[at[0]])
    lost_to_competitors = float(unconstrained[at[0]]) - log_odds
    terms[CONTEXT] += log_odds - sum(terms.values())

    measured = _measured(near, at)
    described = [
        (START, "Starting point", "before any value is compared"),
        *(
            (Cause.of(name), name, attribute_phrase(column, measured[name]))
            for name, column in near.index.columns.items()
            if name in measured
        ),
    ]
    if None in measured:
        described.append((Cause.of(None), "Whole record", whole_record_phrase(measured[None])))
    described += [
        (ALTERNATIVES, "Other explanations", _alternatives_phrase(near, at, terms[ALTERNATIVES])),
        (CONTEXT, "Other records", _context_phrase(terms[CONTEXT], lost_to_competitors)),
    ]
    contributions = tuple(
        Contribution(cause.part, name, phrase, terms.get(cause, 0.0))
        for cause, name, phrase in described
    )
    score = float(expit(np.asarray(log_odds)))
    category, strength = categorize(score, model.threshold)
    return Explanation(score, log_odds, category, strength, contributions, in_blocking)


def explain_among(pairs: CandidatePairs, model: Model, pair: RefPair) -> Explanation:
    """Explains a pair wherever the candidates are, from as few of them as give the same score."""
    if pairs.compared.is_whole:
        return pairs.whole.map(lambda own: explain(own, model, pair)).only()
    rows = constraints_on(pairs.records, Decisions({pair: Verdict.UNSURE})).rows
    is_one_to_one = any(source.one_per_cluster for source in pairs.records.schema.sources)
    for _ in range(PASSES if is_one_to_one else 1):
        touching = pairs.compared.similarities.map(partial(_touching, rows))
        near = Similarities.concat(touching.collect())
        rows = near.pairs.rows(rows)
    near = replace(near, pairs=near.pairs.among(rows))
    return explain(Candidates(pairs.compared.gather(rows), near, pairs.unsupervised), model, pair)


def _touching(rows: Ints, own: Similarities) -> Similarities:
    return own.take(np.flatnonzero(np.isin(own.pairs.left, rows) | np.isin(own.pairs.right, rows)))


def _all_that_bears_on(asked: Pairs, candidates: Candidates, in_blocking: bool) -> Candidates:
    """Keeps the pairs that bear on the asked ones.

    Under the one-to-one constraint competitors have their own, so far pairs matter too.
    """
    is_one_to_one = np.any(candidates.records.one_per_cluster)
    return candidates if in_blocking and is_one_to_one else candidates.around(asked)


def _measured(near: Candidates, at: Ints) -> dict[str | None, dict[Measure, float]]:
    """Gives one pair's stored measures, and takes those that say why it has its levels."""
    stored = near.similarities.take(at)
    reasons = [
        Feature(column.name, measure)
        for column in near.index.columns.values()
        for measure in (Measure.VARIANT, *measures_of(column))
        if Feature(column.name, Measure.LEVEL) in stored.values
        and measures_of(column)[0] not in BY_TOKENS
        and measure not in BY_TOKENS
    ]
    values = compare(near.index, stored.pairs, features=reasons).values | stored.values
    measured: dict[str | None, dict[Measure, float]] = {}
    for (attribute, measure), (value,) in values.items():
        measured.setdefault(attribute, {})[measure] = float(value)
    return measured


def _alternatives_phrase(near: Candidates, at: Ints, log_odds: float) -> str:
    model = near.unsupervised
    if abs(log_odds) < _SLIGHT:
        return "little effect"
    if log_odds > 0:
        return "a move would explain the differing places"
    likeliest = int(np.argmax(model.against_strangers(near.observed.take(at))[1:]))
    kind = model.kinds[1 + likeliest]
    if kind.differs_in:
        return f"two that differ only in their {kind.differs_in} would agree as much"
    if kind.kind in (Kinship.CHAIN, Kinship.BRANCHES):
        return "two branches, or two firms of one name, would agree as much"
    if kind.kind is Kinship.LOOKALIKES:
        return "many different records have some of this in common"
    return f"two of one {'household' if model.is_of_people else 'group'} would share much of this"


def _context_phrase(log_odds: float, lost_to_competitors: float) -> str:
    if abs(log_odds) < _SLIGHT:
        return "little effect"
    if lost_to_competitors >= _SLIGHT:
        return "another record competes for the one place"
    return "both are of a source that seldom repeats itself"
