"""Suggests a blocking model.

An entity needs its records connected, not compared all with all. So each record gets its nearest
neighbours overall, and a few more among the records that share one of its telling values. Where
that would be slow, keys take the neighbours' place.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from mastering.engine.blocking.hashed_keys import WholeKey
from mastering.engine.blocking.key_cover import covering_keys, terms_to_try
from mastering.engine.blocking.model import (
    MAX_CLAUSES,
    MAX_TERMS,
    USUAL_PAIR_BUDGET,
    BlockingModel,
    Clause,
    Equal,
    Key,
    KeyTerm,
    Nearest,
    Prefix,
    SameKey,
)
from mastering.engine.blocking.search import ClauseSearch
from mastering.engine.blocking.survey import Survey
from mastering.engine.blocking.terms import Terms
from mastering.engine.comparing.index import Column, RecordIndex
from mastering.engine.comparing.stage import Indexed
from mastering.engine.core.progress import Progress
from mastering.engine.core.schema import Tag, Tokenizer
from mastering.engine.plan import MANY_RECORDS, Plan

_NEIGHBOURS = 20
_NEIGHBOURS_AMONG_MANY = 6
_NEIGHBOURS_IN_ALL = _NEIGHBOURS_AMONG_MANY * MANY_RECORDS
"""Neighbours grow fewer as records grow more, so a file takes no more pairs than a larger one."""
_NEIGHBOURS_SHARING_A_VALUE = 3
_MOST_KEYS = 6
_ENOUGH_KEYS = 4
_MOST_LEARNT_RULES = 4
_PAIRS_A_RULE = 2
_PAIRS_FOR_PARTIES = 6
_BUDGET_A_RECORD = 20

LearntRule = Sequence[tuple[str, str | int]]
"""A rule lists attributes that must all agree: on "value", a `Key`, or a prefix of some length."""


def model_by_neighbours(index: RecordIndex, learnt: Sequence[LearntRule]) -> BlockingModel:
    terms, schema, statistics = Terms(index), index.records.schema, index.statistics
    clauses = _by_neighbours(index)
    for keys in _new_keys(learnt, clauses):
        clause, everyone = Clause(keys), np.ones(statistics.records, bool)
        if ClauseSearch(terms, clause, everyone).comparisons > _PAIRS_A_RULE * statistics.records:
            # Too wide to take whole. Ranking within it is affordable only on small data.
            clause = Clause((*keys, Nearest(None, 1 + (len(schema.sources) == 1))))
        clauses.append(clause)
    return _model_of(clauses, statistics.records)


def _new_keys(learnt: Sequence[LearntRule], clauses: list[Clause]) -> Iterator[WholeKey]:
    """Yields the learnt keys that no clause starts with. The caller may add clauses meanwhile."""
    for rule in learnt[:_MOST_LEARNT_RULES]:
        keys = tuple(_term(*part) for part in rule)
        if not any(each.terms[: len(keys)] == keys for each in clauses):
            yield keys


def _model_of(clauses: Sequence[Clause], size: int) -> BlockingModel:
    budget = max(USUAL_PAIR_BUDGET, _BUDGET_A_RECORD * size)
    return BlockingModel(tuple(clauses[:MAX_CLAUSES]), pair_budget=budget)


def _by_neighbours(index: RecordIndex) -> list[Clause]:
    sources = len(index.records.schema.sources)
    k = max(3, _NEIGHBOURS // sources)
    within_key = Nearest(None, min(_NEIGHBOURS_SHARING_A_VALUE, k // 3))
    k = min(k, max(2, _NEIGHBOURS_IN_ALL // len(index.records) // sources))
    keys = sorted(filter(_is_telling, index.columns.values()), key=lambda column: -column.filled)
    return [
        Clause((Nearest(None, k),)),
        *(Clause((Equal(column.name), within_key)) for column in keys[:_MOST_KEYS]),
    ]


def _is_telling(column: Column) -> bool:
    """Tells whether enough records have a value, and some share one, but few by chance."""
    well_filled = column.filled >= column.size / 4
    return well_filled and column.tag is not Tag.NUMBER and 0 < column.chance_of_agreeing < 0.02


def model_by_keys(
    records: Indexed,
    plan: Plan,
    learnt: Sequence[LearntRule],
    seed: int,
    progress: Progress,
) -> BlockingModel:
    """Suggests clauses of keys.

    It adds nearest neighbours for free text, which has no keys, or for few attributes, which have
    too few.
    """
    schema, statistics = records.schema, records.statistics
    terms = terms_to_try(schema, statistics)
    clauses = covering_keys(Survey(records, terms), terms, statistics.records, seed, progress)
    has_text = plan.has_free_text
    if has_text or len(clauses) < _ENOUGH_KEYS:
        # Among so many records, even a short text's rarest trigram has too many holders.
        tokenizer = Tokenizer.WORDS if has_text else Tokenizer.SIXGRAMS
        k = max(2, _NEIGHBOURS_AMONG_MANY // len(schema.sources))
        clauses += [*_for_copies(records), Clause((Nearest(None, k, tokenizer),))]
    clauses += [each for each in _for_parties(records) if each not in clauses]
    for keys in _new_keys(learnt, clauses):
        if (
            Survey(records, keys).crowding([keys])[0].comparisons
            <= _PAIRS_A_RULE * statistics.records
        ):
            clauses.append(Clause(keys))
    return _model_of(clauses, statistics.records)


def _for_copies(records: Indexed) -> Iterator[Clause]:
    """Chains a crowd of exact copies, whose tokens have too many holders to be searched by."""
    statistics = records.statistics
    key = tuple(map(Equal, filter(statistics.is_mostly_filled, statistics.filled)))[:MAX_TERMS]
    if key and Survey(records, key).crowding([key])[0].has_crowds:
        yield Clause(key, chains=True)


def _for_parties(records: Indexed) -> Iterator[Clause]:
    """Pairs employers and the like by name, which may be all that is known of them."""
    schema, most = records.schema, _PAIRS_FOR_PARTIES * records.statistics.records
    fed = {name for party in schema.parties for name in party.feeds}
    for name in (x for x in schema.tagged(Tag.COMPANY) if x in fed & {*records.statistics.filled}):
        key = (Equal(name),)
        is_wide = Survey(records, key).crowding([key])[0].comparisons > most
        yield Clause((*key, Nearest(name, _NEIGHBOURS_SHARING_A_VALUE)) if is_wide else key)


def _term(attribute: str, agreeing_on: str | int) -> KeyTerm:
    if isinstance(agreeing_on, int):
        return Prefix(attribute, agreeing_on)
    return Equal(attribute) if agreeing_on == "value" else SameKey(attribute, Key(agreeing_on))
