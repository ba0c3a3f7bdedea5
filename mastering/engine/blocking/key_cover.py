"""Chooses keys from the data alone, for when there are too many records to find neighbours.

Sampled records meet their partners under many keys. Those partners that agree on far more than
chance would give are taken for matches, and the keys that find most of them cheaply are kept.
"""

from collections.abc import Iterator
from functools import partial
from itertools import combinations

import numpy as np

from mastering.engine.blocking.hashed_keys import WholeKey
from mastering.engine.blocking.model import CROWD, Clause, Equal, Key, KeyTerm, Prefix, SameKey
from mastering.engine.blocking.survey import Crowding, Survey
from mastering.engine.core.arrays import Floats, Ints, Mask, ranges, renumber
from mastering.engine.core.keys import Entries
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.progress import Progress
from mastering.engine.core.schema import Schema, Tag
from mastering.engine.core.statistics import Statistics

_SAMPLED_RECORDS = 3_000
_MOST_ATTRIBUTES = 10
_MOST_TERMS = 3
_MOST_KEYS_TRIED = 150
_MOST_CLAUSES = 14
_MOST_PARTNERS = 8
_MOST_PAIRS_A_RECORD = 12
_LEAST_YIELDS = {20_000: 0.002, 150_000: 0.015}
"""A key must find this share of pairs, by the number of records.

The fewer they are, the less time a key that finds little takes.
"""
_SEARCH_PRICE = 0.15
_FEW_PARTNERS = 2
_SURE_LOG_ODDS = 2
_NAMES = (Tag.GIVEN_NAME, Tag.SURNAME, Tag.FULL_NAME, Tag.COMPANY)


def terms_to_try(schema: Schema, statistics: Statistics) -> list[KeyTerm]:
    names = [name for name in statistics.filled if statistics.attributes[name].is_short]
    names = sorted(names, key=lambda name: -statistics.attributes[name].filled)[:_MOST_ATTRIBUTES]
    return [term for name in names for term in _terms_on(name, schema.tag_of(name))]


def covering_keys(
    survey: Survey, terms: list[KeyTerm], size: int, seed: int, progress: Progress
) -> list[Clause]:
    progress("Trying keys", 0)
    crowding = dict(zip(terms, survey.crowding([(term,) for term in terms]), strict=True))
    drawn = np.random.default_rng(seed).choice(size, min(size, _SAMPLED_RECORDS), replace=False)
    sample = _outside_crowds(survey, crowding, np.sort(drawn), size)
    partners = dict(_selective_keys(survey, crowding, sample, size, progress))
    if not partners:
        return []
    pool = Pairs.union(partners.values())
    likely = Pairs(pool.keys[_agreement(survey, crowding, pool) > np.log(size) + _SURE_LOG_ODDS])
    finds = {key: pairs.find(likely) >= 0 for key, pairs in partners.items()}

    # A key costs its pairs that are not likely matches, and something for the search itself.
    price = {
        key: len(partners[key]) - int(found.sum()) + _SEARCH_PRICE * len(likely)
        for key, found in finds.items()
    }
    # Costs are counted in full, because a sample can miss one huge block; and many at a time.
    costs: dict[WholeKey, float] = {}
    chains: dict[WholeKey, bool] = {}
    least_yield = float(np.interp(size, [*_LEAST_YIELDS], [*_LEAST_YIELDS.values()]))
    cover = partial(_cover, finds, price, costs, least_yield)
    while unknown := [key for key in cover() if key not in costs]:
        for key, counted in zip(unknown, survey.crowding(unknown), strict=True):
            costs[key], chains[key] = counted.in_chains / size, counted.has_crowds
    return [Clause(key, chains[key]) for key in cover()]


def _outside_crowds(
    survey: Survey, crowding: dict[KeyTerm, Crowding], sample: Ints, size: int
) -> Ints:
    """Leaves out the members of crowds, whose pairs would outnumber those of all the others."""
    crowded: list[WholeKey] = [(term,) for term, each in crowding.items() if each.has_crowds]
    most = max(1, CROWD * len(sample) // size)
    for rows, keys in survey.entries(crowded, sample):
        value_of = renumber(keys)
        sample = np.setdiff1d(sample, rows[np.bincount(value_of)[value_of] > most])
    return sample


def _cover(
    finds: dict[WholeKey, Mask],
    price: dict[WholeKey, float],
    costs: dict[WholeKey, float],
    least_yield: float,
) -> list[WholeKey]:
    """Chooses keys greedily. One whose cost is not known yet is taken to be affordable."""
    chosen: list[WholeKey] = []
    missed, spent = np.ones(len(next(iter(finds.values()))), bool), 0.0
    while len(chosen) < _MOST_CLAUSES:
        most = min(_MOST_PARTNERS, _MOST_PAIRS_A_RECORD - spent)
        yields = {
            key: np.count_nonzero(found & missed)
            for key, found in finds.items()
            if costs.get(key, 0) <= most
        }
        key = max(yields, key=lambda each: yields[each] / (price[each] + 1), default=())
        if not key or yields[key] <= least_yield * price[key]:
            break
        chosen.append(key)
        missed, spent = missed & ~finds[key], spent + costs.get(key, 0)
    return chosen


def _terms_on(name: str, tag: Tag) -> list[KeyTerm]:
    """Gives terms for the whole value, and for what is left of it after a typo."""
    if tag is Tag.EMAIL:
        return [Equal(name), SameKey(name, Key.EMAIL_NAME)]
    if tag is Tag.ADDRESS:
        return [Equal(name), Prefix(name, 6)]
    if tag in (*_NAMES, Tag.TEXT):
        return [Equal(name), Prefix(name, 3)]
    return [Equal(name)]


def _selective_keys(
    survey: Survey, crowding: dict[KeyTerm, Crowding], sample: Ints, size: int, progress: Progress
) -> Iterator[tuple[WholeKey, Pairs]]:
    """Yields the shortest keys that give a record few partners, each with the sample's pairs."""

    def chance(key: WholeKey) -> float:
        return float(np.prod([2 * crowding[term].in_chains / size**2 for term in key]))

    selective: list[set[KeyTerm]] = []
    tried, most = 0, 2 * _MOST_PARTNERS * len(sample)
    for count in range(1, _MOST_TERMS + 1):
        progress("Trying keys", count / (_MOST_TERMS + 1))
        keys = [
            key
            for key in sorted(combinations(crowding, count), key=chance, reverse=True)
            if len({term.attribute for term in key}) == count
            and not any(shorter <= set(key) for shorter in selective)
            # If it is too wide even for independent attributes, there is no need to look.
            and size * chance(key) <= _MOST_PARTNERS
        ][: _MOST_KEYS_TRIED - tried]
        tried += len(keys)
        for key, found in zip(keys, survey.neighbours(keys, sample, most), strict=True):
            if found and (pairs := _pairs_of(*found, most)) is not None:
                if len(pairs) <= _FEW_PARTNERS * len(sample):
                    selective.append(set(key))
                yield key, pairs


def _pairs_of(own: Entries, holders: Entries, most: int) -> Pairs | None:
    """Pairs sampled records with the holders of their keys, or gives None for too many pairs."""
    order = np.argsort(holders.keys)
    starts = np.searchsorted(holders.keys[order], own.keys)
    ends = np.searchsorted(holders.keys[order], own.keys, "right")
    if (ends - starts - 1).sum() > most:
        return None
    asking, places = ranges(starts, ends - starts)
    left, right = own.rows[asking], holders.rows[order[places]]
    return Pairs.of(left[left != right], right[left != right])


def _agreement(survey: Survey, crowding: dict[KeyTerm, Crowding], pool: Pairs) -> Floats:
    """Gives the log of how unlikely each pair's agreements are, less 1 for each conflict."""
    terms, pairs = survey.about(pool)
    total = np.zeros(len(pairs))
    for attribute in dict.fromkeys(term.attribute for term in crowding):
        best = np.zeros(len(pairs))
        for term, (entries, _, comparisons) in crowding.items():
            if term.attribute == attribute:
                idf = np.log((entries + 1) ** 2 / (2 * comparisons + 1))
                best = np.maximum(best, idf * terms.passes(term, pairs.left, pairs.right))
        filled = terms.blocks(Equal(attribute)).per_record > 0
        total += best - ((best == 0) & filled[pairs.left] & filled[pairs.right])
    return total
