"""Finds the pairs that share a window key.

The keys become a blocking model, and run as any other.
"""

from dataclasses import replace
from functools import partial

import msgspec

from mastering.engine.backends.dataset import Dataset
from mastering.engine.backends.partitions import Partitions
from mastering.engine.blocking.generate import OverBudgetError
from mastering.engine.blocking.model import USUAL_PAIR_BUDGET, BlockingModel, Clause, Equal, Window
from mastering.engine.blocking.stage import find_pairs
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.core.errors import InputError
from mastering.engine.core.kinds import in_households
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.progress import Progress, unwatched
from mastering.engine.core.records import Records
from mastering.engine.core.schema import Attribute, Schema, Tag
from mastering.engine.graded.rules import GradedRules, KeyPiece, parse_key
from mastering.engine.graded.values import Values, origin_of

_BUDGET_A_RECORD = 30


def usable_keys(rules: GradedRules, schema: Schema) -> list[list[KeyPiece]]:
    """Gives the window keys whose attributes the project has."""
    return [
        key
        for key in map(parse_key, rules.window_keys)
        if all((found := origin_of(x.attribute, schema)) and found.attributes for x in key)
    ]


def window_pairs(
    rules: GradedRules, values: Dataset[Values], progress: Progress = unwatched
) -> Partitions[Pairs]:
    """Finds the pairs that share a window key.

    It looks within a duplicate-free source too, whose records may still share a household.
    """
    keys = usable_keys(rules, values.schema)
    if not keys:
        return values.backend.distribute([Pairs.union([])])
    names = dict.fromkeys(piece.attribute for key in keys for piece in key)
    attributes = tuple(Attribute(name, Tag.TEXT) for name in names)
    schema = msgspec.structs.replace(unlimited_schema(values.schema), attributes=attributes)

    def for_keys(own: Values) -> Records:
        return replace(
            unlimited(own.records), schema=schema, values={x: own.for_keys(x) for x in names}
        )

    records = replace(values.map(for_keys), layout=replace(values.layout, schema=schema))
    clauses = tuple(Clause(tuple(map(_term, key))) for key in keys)
    budget = max(USUAL_PAIR_BUDGET, _BUDGET_A_RECORD * len(records))
    try:
        model = BlockingModel(clauses, pair_budget=budget)
        return find_pairs(records.map(RecordIndex), model, progress).pairs
    except OverBudgetError as error:
        raise InputError(
            f"The window keys find more than {budget:,} pairs. {error.cause} "
            "Mark the value as bad, or add a piece to that key."
        ) from error


def unlimited(records: Records) -> Records:
    """Frees records of all that keeps them apart, except that an organisation is not people."""
    schema, kinds = unlimited_schema(records.schema), in_households(records.known_kinds)
    return Records(schema, records.source_of, records.ids, {}, kinds=kinds)


def unlimited_schema(schema: Schema) -> Schema:
    free = partial(msgspec.structs.replace, no_pairs_within=False, one_per_cluster=False)
    return Schema(sources=tuple(map(free, schema.sources)))


def _term(key: KeyPiece) -> Equal | Window:
    return Window(key.attribute, key.piece, key.length) if key.piece else Equal(key.attribute)
