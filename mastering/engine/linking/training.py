"""Learns a model by expectation-maximisation, from the file, the list itself and any answers.

The list's rows are all distinct. So a sample of them, each looked up among the others, shows how
alike a row can be to its candidates and still match none. These are the decoys.
"""

import numpy as np
from msgspec.structs import replace

from mastering.engine.comparing.index import RecordIndex
from mastering.engine.comparing.levels import Level
from mastering.engine.core.arrays import Floats, Ints, Mask
from mastering.engine.core.hashes import mixed
from mastering.engine.core.measures import Measure
from mastering.engine.core.roles import Role
from mastering.engine.core.schema import Tag
from mastering.engine.learning.priors import PRIORS
from mastering.engine.learning.roles import roles_of
from mastering.engine.linking.answers import value_keys
from mastering.engine.linking.comparisons import CANDIDATES, Comparisons, Levels, compare_rows
from mastering.engine.linking.model import AttributeModel, LinkModel, NameWeights, Posterior
from mastering.engine.linking.names import EQUALITIES
from mastering.engine.linking.reference import ReferenceList
from mastering.engine.linking.regression import Examples, fit_weights
from mastering.engine.linking.rows import WORDED_TAGS, CleanedRows

_SAMPLED_ROWS, _DECOYS = 2_000, 500
_ACCIDENTAL_REPEATS = 2
_CERTAIN = 1_000
_ROUNDS = 10
_ROUND_OF_WORDS = 3
_SHARE_ROWS = 10
"""The shares start at a half, with the worth of twice this many rows."""
_DEVIATION, _STEPS_A_ROUND = 0.06, 8
"""A weight moves little without answers, since the file differs from the decoys in style too."""
_DEVIATION_IF_TELLING = 0.7
"""No style makes a row equal or near to one of the list, so the file may show what that tells."""
_NEARNESS = ("start", "letters of the shorter", "shared words")
"""These move so far only where a name stands alone, or they would outweigh the other columns."""
_DEVIATION_BY_ANSWERS, _STEPS_BY_ANSWERS = 0.2, 30


class Trainer:
    """Holds what the list alone shows about these attributes."""

    def __init__(self, reference: ReferenceList, attributes: list[str]) -> None:
        self._reference, listed = reference, reference.rows.keeping(attributes)
        places = reference.sample(_SAMPLED_ROWS)
        sample = listed.take(places)
        roles = roles_of(RecordIndex(sample.cleaned)).items()
        self._roles = {x.attribute: role for x, role in roles if x.measure is Measure.LEVEL}
        self._tags = {each.name: each.tag for each in listed.schema.attributes}
        self.name = self._name_among(attributes)

        others = places[np.argsort(mixed(places))]
        strangers = np.where(others == places, -1, others)[:, None]
        self._strangers = compare_rows(sample, strangers, reference, self.name).levels

        places = reference.sample(_DECOYS)
        decoys = listed.take(places)
        near = reference.nearest(decoys, CANDIDATES + 1)
        is_self = near == places[:, None]
        near = np.take_along_axis(near, np.argsort(is_self, 1, kind="stable")[:, :-1], 1)
        near[_are_accidents(decoys, listed, near)] = -1
        self._decoys = compare_rows(decoys, near, reference, self.name, are_listed=True)

    def train(self, compared: Comparisons, verdicts: Ints, prior: NameWeights) -> LinkModel:
        """Fits the model.

        The first rows have `verdicts` on their candidates: 1 for a match, -1 for none, or 0.
        """
        attributes = {name: self._first_guess(name) for name in compared.levels}
        model = LinkModel(self.name, prior, {}, attributes, 0.5, 0.5, len(self._reference))
        unmatched = np.full(self._decoys.candidates.shape, -1)
        features = [model.name_features(each) for each in (compared, self._decoys)]
        is_telling = np.isin([*prior], EQUALITIES + (() if attributes else _NEARNESS))
        deviations = np.where(is_telling, _DEVIATION_IF_TELLING, _DEVIATION)[:, None]
        for number in range(_ROUNDS):
            ours = _given(model.log_odds(compared, features[0]), verdicts)
            decoys = _given(model.log_odds(self._decoys, features[1]), unmatched)
            model = self._maximised(model, compared, ours, decoys)
            if number == _ROUND_OF_WORDS:
                model = replace(model, optional_words=optional_words(compared, ours))
                features = [model.name_features(each) for each in (compared, self._decoys)]
            if compared.names and self._decoys.names:
                examples = self._against_decoys(model, compared, features, ours.match)
                model = _refitted(model, examples, prior, deviations, _STEPS_A_ROUND)
        if compared.names and len(verdicts):
            examples = examples_of(model, compared, features[0], ours.match).first(len(verdicts))
            learnt = model.name_weights
            model = _refitted(model, examples, learnt, _DEVIATION_BY_ANSWERS, _STEPS_BY_ANSWERS)
        return model

    def _against_decoys(
        self, model: LinkModel, compared: Comparisons, features: list[Floats], matches: Floats
    ) -> Examples:
        """Puts some of the file's rows among the decoys, of which the share of matches is less."""
        count, unmatched = min(len(matches), _DECOYS), np.zeros(self._decoys.candidates.shape)
        pooled = replace(model, match_share=model.match_share * count / (count + len(unmatched)))
        ours = examples_of(pooled, compared, features[0], matches).first(count)
        return Examples.concat([ours, examples_of(pooled, self._decoys, features[1], unmatched)])

    def _name_among(self, attributes: list[str]) -> str | None:
        """Chooses the attribute to compare word by word.

        People, and companies that have more than a name, go by the pipeline's levels.
        """
        if len(attributes) == 1 and self._tags[attributes[0]] in (*WORDED_TAGS, Tag.ADDRESS):
            return attributes[0]
        return next((name for name, role in self._roles.items() if role is Role.NAME), None)

    def _first_guess(self, attribute: str) -> AttributeModel:
        prior, levels = PRIORS[self._role(attribute)], self._strangers[attribute].levels
        counts = np.bincount(levels[levels >= 0], minlength=len(Level)) + 0.5
        filled = max(self._reference.totals[attribute].filled, 1)
        usual = self._tags.get(attribute, Tag.TEXT).spec.coincidence
        return AttributeModel(
            (tuple(prior.match.chances.tolist()), tuple(prior.sibling.chances.tolist())),
            tuple((counts / counts.sum()).tolist()),
            min(usual, 1 / filled),
            filled,
            self._role(attribute) in (Role.PLACE, Role.SITE, Role.WEB),
        )

    def _role(self, attribute: str) -> Role:
        """Gives an attribute's role. A full name beside its parts must not count twice."""
        if attribute not in self._tags:
            return Role.LEGAL_FORM
        return self._roles.get(attribute, Role.BOOKKEEPING)

    def _maximised(
        self, model: LinkModel, compared: Comparisons, ours: Posterior, decoys: Posterior
    ) -> LinkModel:
        matches, siblings = ours.classes.sum(axis=(0, 1))
        siblings += decoys.classes.sum()
        strangers = ours.stranger.sum() + decoys.stranger.sum()
        attributes = {}
        for name, known in model.attributes.items():
            counts = _hits(known, compared.levels[name], ours)
            counts += _hits(known, self._decoys.levels[name], decoys)
            chances = []
            for belief, seen in zip(PRIORS[self._role(name)][:2], counts, strict=True):
                mean = belief.chances + seen / belief.pairs
                chances.append(tuple((mean / mean.sum()).tolist()))
            attributes[name] = replace(known, chances=(chances[0], chances[1]))
        return replace(
            model,
            attributes=attributes,
            match_share=_share(matches, len(ours.stranger) - matches),
            sibling_share=model.sibling_share if self.name else _share(siblings, strangers),
        )


def _are_accidents(decoys: CleanedRows, listed: CleanedRows, near: Ints) -> Mask:
    """Marks the copies of the first few decoys that have any.

    A row or two that a list repeats by accident must not teach that equal rows differ.
    """
    theirs = value_keys(listed.written.take(near.clip(min=0).ravel()), listed.attributes)
    is_twin = theirs.reshape(near.shape) == value_keys(decoys.written, listed.attributes)[:, None]
    is_twin &= near >= 0
    are_accidents: Mask = is_twin & (np.cumsum(is_twin.any(axis=1)) <= _ACCIDENTAL_REPEATS)[:, None]
    return are_accidents


def _share(these: float, others: float) -> float:
    return float((these + _SHARE_ROWS) / (these + others + 2 * _SHARE_ROWS))


def _given(log_odds: Floats, verdicts: Ints) -> Posterior:
    """Gives the posterior, in the light of the verdicts on the first rows' candidates."""
    log_odds[: len(verdicts), :, 0] += _CERTAIN * verdicts
    return Posterior.of(log_odds)


def _hits(model: AttributeModel, compared: Levels, posterior: Posterior) -> Floats:
    """Counts the expected misses, and hits at each level, of matches and of siblings."""
    has_both = compared.levels >= 0
    weights, missed = posterior.classes[has_both], model.ratios(compared)[1][has_both]
    hits = (weights * (1 - missed)).T
    counts = np.array([np.bincount(compared.levels[has_both], x, len(Level)) for x in hits], float)
    counts[:, 0] = (weights * missed).sum(axis=0)
    return counts


def optional_words(compared: Comparisons, posterior: Posterior) -> dict[str, float]:
    """Finds the words that only one name of a match often has. One match is not enough."""
    if compared.names is None:
        return {}
    alignment, weights = compared.names.alignment, posterior.match[compared.names.cells]
    seen, missing = np.zeros((2, len(alignment.names.vocabulary)))
    for side in alignment.sides:
        is_missing = side.found < 0.5
        missing += np.bincount(side.codes, weights[side.pairs] * is_missing, len(seen))
        seen += np.bincount(side.codes, weights[side.pairs] * ~is_missing, len(seen)) / 2
    shares = (missing - 1) / (missing + seen + 1) * ~alignment.names.is_number
    kept = np.flatnonzero(shares > 0.1)
    words = alignment.names.vocabulary.take(kept).to_pylist()
    return dict(zip(words, shares[kept].round(3).tolist(), strict=True))


def examples_of(
    model: LinkModel, compared: Comparisons, features: Floats, matches: Floats
) -> Examples:
    """Sets the names' features apart from the rest of the log-odds."""
    assert compared.names
    table = np.zeros((*matches.shape, features.shape[1]), np.float32)
    table[compared.names.cells] = features
    return Examples(table, model.log_odds(compared, features * 0), matches)


def _refitted(
    model: LinkModel, examples: Examples, prior: NameWeights, deviation: Floats | float, steps: int
) -> LinkModel:
    centre, start = (np.array([*each.values()]) for each in (prior, model.name_weights))
    fitted = fit_weights(examples, centre, deviation, start, steps).tolist()
    return replace(model, name_weights={x: (a, b) for x, (a, b) in zip(prior, fitted, strict=True)})
