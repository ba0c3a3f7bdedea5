"""Divides the score into six categories, for people who prefer a word to a probability."""

from bisect import bisect_right
from enum import IntEnum
from typing import NamedTuple


class Category(IntEnum):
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
    category: Category
    strength: float
    """Tells how far the score is through its band, from 0 to 1."""


def lowest_scores(threshold: float) -> dict[Category, float]:
    """Tells where each category starts. All move with the threshold, so that none is ever empty."""
    return {
        Category.NON_MATCH: 0.0,
        Category.WEAK: threshold / 10,
        Category.MODERATE: threshold / 2,
        Category.HIGH: threshold,
        Category.EXCELLENT: 1 - (1 - threshold) / 5,
        Category.EXACT: 1 - (1 - threshold) / 50,
    }


def categorize(score: float, threshold: float) -> Categorized:
    edges = [*lowest_scores(threshold).values(), 1.0]
    category = Category(bisect_right(edges[:-1], score) - 1)
    low, high = edges[category : category + 2]
    return Categorized(category, (score - low) / (high - low) if high > low else 1.0)
