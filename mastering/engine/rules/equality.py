"""Links the records that an equality rule makes the same. A set of k records costs k - 1 links."""

from collections.abc import Callable, Sequence
from functools import cache, partial, reduce
from operator import or_

import numpy as np
import pyarrow as pa

from mastering.engine.backends.dataset import Dataset
from mastering.engine.backends.partitions import Partitions
from mastering.engine.backends.shuffles import by_left_record, links_between_equal
from mastering.engine.clustering.stage import Scores
from mastering.engine.core.arrays import Ints
from mastering.engine.core.blocks import Blocks
from mastering.engine.core.errors import InputError
from mastering.engine.core.hashes import mixed
from mastering.engine.core.keys import Entries, chained, value_keys
from mastering.engine.core.kinds import Kind, Kinds
from mastering.engine.core.pairs import Pairs, Scored
from mastering.engine.rules.data import Data
from mastering.engine.rules.names import Condition, Operand, checked_conditions

_MOST_COMBINATIONS_A_RECORD = 200
_THRESHOLD = 0.6
"""Lists of clusters judge scores against one, though equality always scores 1."""


def links_by_rule(data: Dataset[Data], rules: tuple[str, ...]) -> list[Partitions[Pairs]]:
    portable, kinds = data.is_split, _kinds_among(data)

    def entries(conditions: Sequence[Condition], rows: Ints, own: Data) -> Entries:
        keys = rule_keys(conditions, own, portable=portable)
        return _for_each_kind(keys, own.prepared.known_kinds, kinds).through(rows)

    return [
        links_between_equal(data.map_with_rows(partial(entries, each)).partitions).persist()
        for each in checked_conditions(rules, data.schema)
    ]


def score_by_rules(data: Dataset[Data], links: Sequence[Partitions[Pairs]]) -> Scores:
    """Lists the links as sure pairs. They are not averaged, since the links themselves bind."""
    pairs = by_left_record(reduce(lambda one, other: one.concat(other), links), data.layout.count)
    none_signed = data.backend.distribute([Scored.none()])
    return Scores(pairs.map(lambda own: Scored(own, np.ones(len(own)))), _THRESHOLD, none_signed)


def rule_keys(conditions: Sequence[Condition], data: Data, *, portable: bool) -> Entries:
    """Gives keys of which two records share one if they meet any of the conditions."""
    values_of = cache(data.values_of)
    return Entries.of_each(_keys(condition, values_of, portable) for condition in conditions)


def _kinds_among(data: Dataset[Data]) -> list[Kind]:
    """Lists people, and each other kind that some record may be which cannot be a person."""

    def others(own: Data) -> int:
        kinds = own.prepared.known_kinds
        return int(np.bitwise_or.reduce(kinds[kinds & Kind.PERSON.bits == 0]))

    bits = reduce(or_, data.partitions.map(others).collect(), int(Kind.PERSON.bits))
    return [kind for kind in Kind if bits & kind.bits]


def _for_each_kind(entries: Entries, kinds_of: Kinds, kinds: Sequence[Kind]) -> Entries:
    """Gives each kind keys of its own, so that a couple's record cannot link the two partners."""
    if len(kinds) == 1:
        return entries
    of_kind = (entries.take(np.flatnonzero(kinds_of[entries.rows] & x.bits)) for x in kinds)
    return Entries.concat(Entries(x.rows, mixed(x.keys) + n) for n, x in enumerate(of_kind))


def _keys(
    condition: Condition, values_of: Callable[[Operand], pa.ListArray], portable: bool
) -> Blocks:
    keys, *others = (
        value_keys([*map(values_of, operands)], portable=portable)
        for operands in sorted(map(sorted, set(condition)))
    )
    for other in others:
        limit = _MOST_COMBINATIONS_A_RECORD * max(len(other.per_record), 10_000)
        if keys.per_record.astype(int) @ other.per_record > limit:
            raise InputError("A rule joins too many values by AND. Use fewer names in it.")
        keys = chained(keys, other)
    return keys
