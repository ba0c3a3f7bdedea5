"""Divides the score into six categories, for people who prefer a word to a probability."""

from bisect import bisect_right
from enum import IntEnum
from typing import NamedTuple


class ScoreCategory(IntEnum):
    NON_MATCH = 0
    WEAK = 1
    MODERATE = 2
    HIGH = 3
    EXCELLENT = 4
    EXACT = 5

    @property
    def label(self) -> str:
        return self.name.replace("_", "-").capitalize()


class Categorized(NamedTuple):
    category: ScoreCategory
    strength: float
    """Tells how far the score is through its band, from 0 to 1."""


def lowest_scores(threshold: float) -> dict[ScoreCategory, float]:
    """Tells where each category starts. All move with the threshold, so that none is ever empty."""
    return {
        ScoreCategory.NON_MATCH: 0.0,
        ScoreCategory.WEAK: threshold / 10,
        ScoreCategory.MODERATE: threshold / 2,
        ScoreCategory.HIGH: threshold,
        ScoreCategory.EXCELLENT: 1 - (1 - threshold) / 5,
        ScoreCategory.EXACT: 1 - (1 - threshold) / 50,
    }


def categorize(score: float, threshold: float) -> Categorized:
    edges = [*lowest_scores(threshold).values(), 1.0]
    category = ScoreCategory(bisect_right(edges[:-1], score) - 1)
    low, high = edges[category : category + 2]
    return Categorized(category, (score - low) / (high - low) if high > low else 1.0)
