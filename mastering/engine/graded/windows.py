"""The pairs that share a window key. The keys become a blocking model, and run as any other."""

from dataclasses import replace

import msgspec

from mastering.engine.blocking.blocker import Blocker
from mastering.engine.blocking.generate import generate_pairs
from mastering.engine.blocking.model import USUAL_PAIR_BUDGET, BlockingModel, Clause, Equal, Window
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.core.errors import InputError
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.progress import Progress, unwatched
from mastering.engine.core.records import Records
from mastering.engine.core.schema import Attribute, Schema, Tag
from mastering.engine.graded.rules import GradedRules, KeyPiece, parse_key
from mastering.engine.graded.values import Values, origin_of

_BUDGET_A_RECORD = 30


def usable_keys(rules: GradedRules, schema: Schema) -> list[list[KeyPiece]]:
    """Those whose attributes the project has."""
    return [
        key
        for key in map(parse_key, rules.window_keys)
        if all((found := origin_of(x.attribute, schema)) and found.attributes for x in key)
    ]


def window_pairs(rules: GradedRules, values: Values, progress: Progress = unwatched) -> Pairs:
    """Also within a duplicate-free source, whose records may still share a household."""
    keys = usable_keys(rules, values.records.schema)
    if not keys:
        return Pairs.union([])
    names = dict.fromkeys(piece.attribute for key in keys for piece in key)
    records = unlimited(values.records)
    attributes = tuple(Attribute(name, Tag.TEXT) for name in names)
    records = replace(
        records,
        schema=msgspec.structs.replace(records.schema, attributes=attributes),
        values={name: values.for_keys(name) for name in names},
    )
    clauses = tuple(Clause(tuple(map(_term, key))) for key in keys)
    budget = max(USUAL_PAIR_BUDGET, _BUDGET_A_RECORD * len(records))
    blocker = Blocker(RecordIndex(records), BlockingModel(clauses, pair_budget=budget))
    try:
        return generate_pairs(blocker, progress).pairs
    except InputError as error:
        advice = str(error).partition(" Mark the value")[0].partition("stopped. ")[2]
        raise InputError(
            f"The window keys find more than {budget:,} pairs. {advice} "
            "Mark the value as bad, or add a piece to that key."
        ) from error


def unlimited(records: Records) -> Records:
    """The same records with no values, keys or limits on their sources."""
    sources = tuple(
        msgspec.structs.replace(each, no_pairs_within=False, one_per_cluster=False)
        for each in records.schema.sources
    )
    return Records(Schema(sources=sources), records.source_of, records.ids, {})


def _term(key: KeyPiece) -> Equal | Window:
    return Window(key.attribute, key.piece, key.length) if key.piece else Equal(key.attribute)
