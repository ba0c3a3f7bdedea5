"""Chooses keys from the data alone, for when there are too many records to find neighbours.

Sampled records meet their partners under many keys. Those partners that agree on far more than
chance would give are taken for matches, and the keys that find most of them cheaply are kept.
"""

from collections.abc import Iterator
from functools import reduce
from itertools import combinations

import numpy as np

from mastering.engine.blocking.model import Clause, Equal, Key, KeyTerm, Prefix, SameKey
from mastering.engine.blocking.terms import Terms
from mastering.engine.comparing.index import Column
from mastering.engine.core.arrays import Floats, Ints, Mask
from mastering.engine.core.blocks import Blocks
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.progress import Progress
from mastering.engine.core.schema import Tag
from mastering.engine.core.threads import in_threads

_SAMPLED_RECORDS = 3_000
_MOST_ATTRIBUTES = 10
_MOST_TERMS = 3
_MOST_KEYS_TRIED = 150
_MOST_CLAUSES = 14
_MOST_PARTNERS = 8
_MOST_PAIRS_A_RECORD = 12
_LEAST_YIELD = 0.015
_SEARCH_PRICE = 0.15
_FEW_PARTNERS = 2
_SURE_LOG_ODDS = 2
_MARKS = 1 << 19
_NAMES = (Tag.GIVEN_NAME, Tag.SURNAME, Tag.FULL_NAME, Tag.COMPANY)

_Key = tuple[KeyTerm, ...]


def covering_keys(terms: Terms, seed: int, progress: Progress) -> list[Clause]:
    size = len(terms.index.records)
    columns = [each for each in terms.index.columns.values() if each.is_short]
    columns = sorted(columns, key=lambda column: -column.filled)[:_MOST_ATTRIBUTES]
    options = {column.name: _terms_on(column) for column in columns}
    sample = np.random.default_rng(seed).permutation(size)[:_SAMPLED_RECORDS]
    partners = dict(_selective_keys(terms, options, sample, progress))
    if not partners:
        return []
    pool = Pairs.union(partners.values())
    likely = Pairs(pool.keys[_agreement(terms, options, pool) > np.log(size) + _SURE_LOG_ODDS])
    finds = {key: pairs.find(likely) >= 0 for key, pairs in partners.items()}

    # A key costs its pairs that are not likely matches, and something for the search itself.
    price = {
        key: len(partners[key]) - int(found.sum()) + _SEARCH_PRICE * len(likely)
        for key, found in finds.items()
    }
    chosen: list[Clause] = []
    missed, spent = np.ones(len(likely), bool), 0.0
    while finds and len(chosen) < _MOST_CLAUSES:
        key = max(
            finds,
            key=lambda each: (finds[each] & missed).sum() / (price[each] + 1),
        )
        found = finds.pop(key)
        if (found & missed).sum() <= _LEAST_YIELD * price[key]:
            break
        # Counted in full, because a sample can miss one huge block.
        cost = _comparisons(terms, key) / size
        if cost <= _MOST_PARTNERS and spent + cost <= _MOST_PAIRS_A_RECORD:
            chosen.append(Clause(key))
            missed, spent = missed & ~found, spent + cost
    return chosen


def _terms_on(column: Column) -> list[KeyTerm]:
    """The whole value, and what is left of it after a slip of the pen."""
    if column.tag is Tag.EMAIL:
        return [Equal(column.name), SameKey(column.name, Key.EMAIL_NAME)]
    if column.tag is Tag.ADDRESS:
        return [Equal(column.name), Prefix(column.name, 6)]
    if column.tag in (*_NAMES, Tag.TEXT):
        return [Equal(column.name), Prefix(column.name, 3)]
    return [Equal(column.name)]


def _selective_keys(
    terms: Terms, options: dict[str, list[KeyTerm]], sample: Ints, progress: Progress
) -> Iterator[tuple[_Key, Pairs]]:
    """The shortest keys that give a record few partners, each with the sample's pairs."""
    size = len(terms.index.records)
    singles = [term for each in options.values() for term in each]
    marks = dict(zip(singles, in_threads(lambda x: _marks(terms.blocks(x)), singles), strict=True))
    has_several = np.logical_or.reduce([terms.blocks(term).per_record > 1 for term in singles])
    chance = {term: 2 * terms.blocks(term).comparisons / size**2 for term in singles}
    selective: list[set[KeyTerm]] = []
    tried = 0
    for count in range(1, _MOST_TERMS + 1):
        for key in sorted(
            combinations(singles, count), key=lambda key: -np.prod([chance[x] for x in key])
        ):
            is_new = len({term.attribute for term in key}) == count
            is_new &= not any(shorter <= set(key) for shorter in selective)
            # If it is too wide even for independent attributes, there is no need to look.
            if not is_new or size * np.prod([chance[term] for term in key]) > _MOST_PARTNERS:
                continue
            if (tried := tried + 1) > _MOST_KEYS_TRIED:
                return
            progress("Trying keys", tried / _MOST_KEYS_TRIED)
            near = _near(sample, [marks[term] for term in key], has_several)
            pairs = _pairs_of_sample([terms.blocks(term) for term in key], near, sample)
            if pairs is not None:
                if len(pairs) <= _FEW_PARTNERS * len(sample):
                    selective.append(set(key))
                yield key, pairs


def _marks(blocks: Blocks) -> Ints:
    """A random number for each record's first block. Their sum stands for a key of several."""
    lots = np.random.default_rng([len(blocks.sizes), blocks.comparisons])
    marks = lots.integers(_MARKS, size=len(blocks.per_record), dtype=np.int32)
    filled = np.flatnonzero(blocks.per_record)
    of_blocks = lots.integers(_MARKS, size=len(blocks.sizes), dtype=np.int32)
    marks[filled] = of_blocks[blocks.codes[blocks.offsets[filled]]]
    return marks


def _near(sample: Ints, marks: list[Ints], has_several: Mask) -> Ints:
    """The records that may share a key with a sampled one."""
    keys, is_sampled = reduce(np.add, marks), np.zeros(len(marks) * _MARKS, bool)
    is_sampled[keys[sample]] = True
    return np.flatnonzero(is_sampled.take(keys) | has_several)


def _pairs_of_sample(parts: list[Blocks], near: Ints, sample: Ints) -> Pairs | None:
    """None if they are too many."""
    blocks = parts[0].of_records(near)
    for part in parts[1:]:
        blocks &= part.of_records(near)
    matrix = blocks.matrix()
    asking = np.flatnonzero(np.isin(near, sample))
    if (matrix[asking] @ (matrix.sum(axis=0).A1 - 1)).sum() > 2 * _MOST_PARTNERS * len(sample):
        return None
    found = (matrix[asking] @ matrix.T).tocoo()
    left, right = near[asking[found.row]], near[found.col]
    return Pairs.of(left[left != right], right[left != right])


def _agreement(terms: Terms, options: dict[str, list[KeyTerm]], pairs: Pairs) -> Floats:
    """The log of how unlikely each pair's agreements are by chance, less 1 for each conflict."""
    total = np.zeros(len(pairs))
    for choices in options.values():
        best = np.zeros(len(pairs))
        for term in choices:
            blocks = terms.blocks(term)
            rarity = np.log((len(blocks.codes) + 1) ** 2 / (2 * blocks.comparisons + 1))
            best = np.maximum(best, rarity * blocks.shared(pairs.left, pairs.right))
        filled = terms.blocks(choices[0]).per_record > 0
        total += best - ((best == 0) & filled[pairs.left] & filled[pairs.right])
    return total


def _comparisons(terms: Terms, key: _Key) -> int:
    return reduce(Blocks.__and__, map(terms.blocks, key)).comparisons
