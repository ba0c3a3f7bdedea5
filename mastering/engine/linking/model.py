"""Divides a row's probability among its candidates and "none of them".

A row is a candidate, or an unlisted sibling of one (a relative, a branch, next year's edition), or
a stranger to all. Each comparison adds to the log-odds of the first two against the third.
"""

from functools import cache
from importlib.resources import files
from typing import Literal, NamedTuple

import msgspec
import numpy as np
from msgspec import Struct
from scipy.special import softmax

from mastering.engine.comparing.levels import Level
from mastering.engine.core.arrays import Floats
from mastering.engine.linking.comparisons import MISSING, Comparisons, Levels
from mastering.engine.preparing.formats import ColumnFormat

NameWeights = dict[str, tuple[float, float]]
"""Each feature of two names has a weight for a match, and one for a sibling."""

_MOVED = 0.02
_SIBLINGS_AT_ONE_PLACE = 0.25
_KIND_MISREAD = 0.01


@cache
def prior_name_weights() -> NameWeights:
    """Gives the weights that `benchmarks/link_prior.py` fitted on generated lists."""
    return msgspec.json.decode((files(__package__) / "prior.json").read_bytes(), type=NameWeights)


class AttributeModel(Struct, frozen=True):
    """Holds the Fellegi-Sunter weights of one attribute's levels, as hit-miss distributions."""

    chances: tuple[tuple[float, ...], tuple[float, ...]]
    """A match and a sibling each have the chance of a miss, then of a hit at each level."""
    u: tuple[float, ...]
    """Tells how often two rows of the list reach each level."""
    coincidence: float
    """This is the chance that a stranger has a value which only one row of the list has."""
    filled: int
    is_place: bool

    def ratios(self, compared: Levels) -> tuple[Floats, Floats]:
        """Gives each pair's likelihood ratios for the two classes, and the misses' part in them."""
        levels, chances = compared.levels.clip(min=0), np.array(self.chances).T
        of_value = (compared.holders - 1).clip(min=0) / self.filled + self.coincidence
        u = np.where(
            levels == Level.EQUAL, of_value, np.maximum(np.array(self.u)[levels], of_value)
        )
        ratios = chances[0] + chances[levels] * ((levels > 0) / u)[..., None]
        ratios[compared.levels == MISSING] = 1
        return ratios, chances[0] / ratios


class Posterior(NamedTuple):
    classes: Floats
    """Each row and candidate have the probabilities of a match and of a sibling."""
    stranger: Floats

    @classmethod
    def of(cls, log_odds: Floats) -> "Posterior":
        flat = log_odds.reshape(len(log_odds), 2 * log_odds.shape[1])
        shares = softmax(np.column_stack([flat, np.zeros(len(flat))]), axis=1)
        return cls(shares[:, :-1].reshape(log_odds.shape), shares[:, -1])

    @property
    def match(self) -> Floats:
        return self.classes[..., 0]


class LinkModel(Struct, frozen=True):
    """Holds all that is needed to score a new row against the same list."""

    name: str | None
    """This attribute is compared word by word. People's records have none."""
    name_weights: NameWeights
    optional_words: dict[str, float]
    """One of two names of the same thing leaves out each of these words so often."""
    attributes: dict[str, AttributeModel]
    match_share: float
    """This share of the rows have a match."""
    sibling_share: float
    """This share of the rows that match nothing have a sibling."""
    list_size: int
    formats: dict[str, ColumnFormat] = {}
    """Tells how the file writes its values, which one row cannot show."""
    threshold: float = 1
    """This is the lowest score of a match."""
    format: Literal[1] = 1

    def name_features(self, compared: Comparisons) -> Floats:
        """Gives a row of features for each pair in which both have a name."""
        if compared.names is None:
            return np.empty((0, len(self.name_weights)), np.float32)
        features = compared.names.features(self.optional_words)
        return np.array([features[each] for each in self.name_weights], np.float32).T

    def log_odds(self, compared: Comparisons, name_features: Floats) -> Floats:
        """Gives each row and candidate the log-odds of a match, and of a sibling."""
        log_odds = np.full((*compared.candidates.shape, 2), -np.log(self.list_size))
        if compared.names:
            log_odds[compared.names.cells] = name_features @ np.array([*self.name_weights.values()])
        of_places = np.zeros(log_odds.shape)
        for name, levels in compared.levels.items():
            attribute = self.attributes[name]
            total = of_places if attribute.is_place else log_odds
            total += np.log(attribute.ratios(levels)[0])
        log_odds += _as_one_place(of_places)
        log_odds[compared.are_other_kinds, 0] += np.log(_KIND_MISREAD)
        unmatched, siblings = 1 - self.match_share, self.sibling_share
        log_odds += np.log(np.array([self.match_share / unmatched, siblings]) / (1 - siblings))
        log_odds[compared.candidates < 0] = -np.inf
        return log_odds

    def scores(self, compared: Comparisons) -> Floats:
        """Gives each row and candidate the probability that they match."""
        return Posterior.of(self.log_odds(compared, self.name_features(compared))).match


def _as_one_place(log_ratios: Floats) -> Floats:
    """Weighs an address, a town and a phone as one place.

    They change together, and a household or group shares them.
    """
    as_match, as_sibling = np.moveaxis(np.exp(log_ratios), -1, 0)
    as_match = (1 - _MOVED) * as_match + _MOVED
    as_sibling += _SIBLINGS_AT_ONE_PLACE * (as_match - as_sibling)
    together: Floats = np.log(np.stack([as_match, as_sibling], axis=-1))
    return together
