"""The pairs to review, in parts. Each part of the pairs fetches the clusters that it is about."""

from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa

from mastering.engine.core.arrays import Ints, distinct, ranks
from mastering.engine.core.decisions import Decisions
from mastering.engine.core.pairs import Pairs, Scored, directed_keys, split_keys
from mastering.engine.core.schema import Tag
from mastering.engine.core.values import gather, offsets_of
from mastering.engine.review import SCORE_DECIMALS, likely, pairs_to_review
from mastering.engine.spread.components import ALONE, roots
from mastering.engine.spread.equality import equal_values
from mastering.engine.spread.parts import Letters, Parts, by_ranges
from mastering.engine.spread.spread_records import Homes, Some, SpreadRecords

_NO_ROWS = np.empty(0, np.int64)


def review_tables(
    records: SpreadRecords,
    scored: Parts[Scored],
    first_of: Parts[Ints],
    decisions: Decisions,
    threshold: float,
) -> Parts[pa.Table]:
    """One after another, the tables are the one that all the records in memory give."""
    homes, none = records.homes, _for_vetoes(records.none)
    near = scored.map(lambda own: likely(own, threshold)).kept()
    firsts = homes.ask(first_of, near.map(lambda own: own.pairs.rows()), lambda own, at: own[at])
    apart = near.join(firsts, _between_clusters).kept()
    members = _members(homes, first_of, apart.map(lambda own: own[1])).kept()
    fetched = homes.ask(_all_for_vetoes(records), members.map(lambda own: own[0]), Some.take)

    def table(both: tuple[tuple[Scored, Ints], tuple[Ints, Ints]], found: list[Some]) -> pa.Table:
        ((pairs, scores), _), (rows, cluster_of) = both
        held = Some.joined([none, *found]).records
        own, constraints = Scored(pairs.among(rows), scores), decisions.within(held).among(held)
        review = pairs_to_review(held, own, cluster_of, constraints, threshold)
        keys = Pairs(review.keys).through(rows).keys
        return review.table(held).append_column("pair", pa.array(keys, pa.int64()))

    return by_ranges(apart.beside(members).join(fetched, table), _places).map(_in_order).kept()


def _between_clusters(own: Scored, firsts: list[Ints]) -> tuple[Scored, Ints]:
    """Gives the pairs that were left apart, and the first records of their clusters."""
    first_of, pairs = np.concatenate([_NO_ROWS, *firsts]), own.pairs.among(own.pairs.rows())
    at = np.flatnonzero(~pairs.share(first_of))
    return own.take(at), distinct(first_of[pairs.take(at).rows()])


def _members(homes: Homes, first_of: Parts[Ints], wanted: Parts[Ints]) -> Parts[tuple[Ints, Ints]]:
    """Gives the rows of the clusters that each part wants, and a number for each row's cluster."""

    def to_firsts(home: int, own: Ints) -> Letters[Ints]:
        keys = directed_keys(homes.rows_of(home), own)
        return ((place, keys[at]) for place, at in homes.of(own))

    def held(home: int, letters: list[Ints]) -> tuple[Ints, Ints]:
        keys = np.concatenate([_NO_ROWS, *letters])
        return keys, split_keys(keys)[1] - homes.edges[home]

    def numbered(found: list[Ints]) -> tuple[Ints, Ints]:
        rows, firsts = split_keys(np.sort(np.concatenate([_NO_ROWS, *found])))
        return rows, ranks(firsts)

    at_firsts = first_of.numbered(to_firsts).delivered(homes.count).numbered(held)
    answers = homes.ask(
        at_firsts, wanted, lambda own, at: own[0][np.isin(own[1], at, kind="table")]
    )
    return answers.map(numbered)


def _for_vetoes(some: Some) -> Some:
    """Separation keys are the only values that can forbid a merge."""
    records = some.records
    values = {name: records.values[name] for name in records.schema.tagged(Tag.SEPARATION_KEY)}
    return Some(some.rows, replace(records, values=values))


def _all_for_vetoes(records: SpreadRecords) -> Parts[Some]:
    """A record with two separation keys makes them count as one, even where it is not fetched."""
    parts = records.parts.map(_for_vetoes)
    for name in records.schema.tagged(Tag.SEPARATION_KEY):
        root_of = roots(equal_values(records, [[name]]), records.homes)
        parts = parts.join(root_of, partial(_with_classes, name))
    return parts


def _with_classes(name: str, some: Some, root_of: Ints) -> Some:
    records = some.records
    has_key = np.flatnonzero(np.diff(offsets_of(records.values[name])))
    classes = pa.array(np.where(root_of == ALONE, some.rows, root_of)[has_key]).cast(pa.string())
    values = {**records.values, name: gather(has_key, classes, len(records))}
    return Some(some.rows, replace(records, values=values))


def _places(table: pa.Table) -> Ints:
    """These numbers rise as the review goes on."""
    doubts = np.rint((1 - table["score"].to_numpy()) * 10**SCORE_DECIMALS).astype(np.int64)
    return directed_keys(doubts, split_keys(table["pair"].to_numpy())[0])


def _in_order(tables: list[pa.Table]) -> pa.Table:
    ordered = pa.concat_tables(tables).sort_by([("score", "descending"), ("pair", "ascending")])
    return ordered.drop_columns("pair")
