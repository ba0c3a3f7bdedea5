"""From scores, rules and decisions to the final clusters."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine import pipeline
from mastering.engine.clustering.closure import unscored_within
from mastering.engine.clustering.cluster import Clustering, cluster
from mastering.engine.core.arrays import Floats, Ints, Mask
from mastering.engine.core.decisions import Decisions
from mastering.engine.core.encoding import OnDemand
from mastering.engine.core.pairs import Pairs, Scored
from mastering.engine.core.progress import Progress, part_of, unwatched
from mastering.engine.core.records import Records, SourceTable, column_values
from mastering.engine.core.values import first
from mastering.engine.graded.linking import Graded
from mastering.engine.learning.candidates import Candidates
from mastering.engine.learning.model import Model
from mastering.engine.preparing.prepare import Prepared
from mastering.engine.rules.equality import rule_links
from mastering.engine.rules.names import Field, checked_conditions
from mastering.engine.rules.values import good_attribute_values, good_column_values
from mastering.engine.settings import Matching


@dataclass(frozen=True)
class Data:
    """What rules can name."""

    originals: Records
    prepared: Records
    tables: Callable[[], Mapping[str, SourceTable]]
    """Asked for only if a rule names a column that its attribute does not give back."""
    ignored: Callable[[], pa.Table]
    """The bad values, as `Prepared` has them."""

    @classmethod
    def of(
        cls, originals: Records, prepared: Prepared, tables: Callable[[], Mapping[str, SourceTable]]
    ) -> Self:
        return cls(originals, prepared.records, tables, lambda: prepared.ignored)

    @cached_property
    def usable(self) -> Records:
        """The originals less the bad values, which satisfy no rule."""
        originals, cleaned, ignored = self.originals, self.prepared, cache(self.ignored)

        def without_bad(name: str) -> pa.ListArray:
            bad = Prepared(cleaned, ignored().filter(pc.field("attribute") == name))
            return bad.usable(replace(originals, values={name: originals.values[name]})).values[
                name
            ]

        return replace(originals, values=OnDemand(originals.values, without_bad))

    def values_of(self, field: Field) -> pa.ListArray:
        if field.is_column:
            return good_column_values(self.usable, field.name, self.tables)
        if field.name in self.prepared.values:
            return self.prepared.values[field.name]
        return good_attribute_values(self.usable, field.name)

    def ids_in(self, column: str) -> pa.Array:
        """Each record's id in another system, or null."""
        return first(column_values(self.originals, column, self.tables))


@dataclass(frozen=True)
class Matches:
    pairs: Pairs
    scores: Floats
    rule_links: list[Pairs]
    """For each equality rule."""
    clustering: Clustering
    threshold: float
    learnt: pipeline.Resolution | None = None
    """The model, with the pairs and clusters that it was trained on."""
    graded: Graded | None = None
    group_of: Ints | None = None
    """Each record's household or company. All records of a cluster are in the same one."""


def links_by_rule(data: Data, rules: tuple[str, ...]) -> list[Pairs]:
    values_of = cache(data.values_of)
    return [rule_links(each, values_of) for each in checked_conditions(rules, data.prepared.schema)]


def match_by_rules(data: Data, settings: Matching, decisions: Decisions) -> Matches:
    links = links_by_rule(data, settings.rules)
    nothing = Pairs.union([])
    threshold = Model().threshold
    clustering = recluster(data.prepared, nothing, np.empty(0), links, decisions, threshold)
    pairs = Pairs.union(links)
    return Matches(pairs, np.ones(len(pairs)), links, clustering, threshold)


def match_by_learning(
    data: Data,
    candidates: Candidates,
    settings: Matching,
    decisions: Decisions,
    seed: int,
    progress: Progress = unwatched,
    trained: Model | None = None,
) -> Matches:
    links = links_by_rule(data, settings.rules)
    learnt = pipeline.resolve(candidates, decisions, seed, part_of(progress, 0, 0.6), trained)
    threshold = settings.threshold or learnt.model.threshold
    progress("Scoring the pairs between linked records", 0.6)
    scored = learnt.pairs, learnt.scores
    pairs, scores = with_linked_pairs(candidates, learnt.model, *scored, threshold, seed)
    progress("Clustering", 0.85)
    clustering = recluster(candidates.records, pairs, scores, links, decisions, threshold)
    return Matches(pairs, scores, links, clustering, threshold, learnt)


def with_linked_pairs(
    candidates: Candidates,
    model: Model,
    pairs: Pairs,
    scores: Floats,
    threshold: float,
    seed: int,
    is_touched: Mask | None = None,
) -> Scored:
    """Adds the pairs of records that only others connect: in all groups, or in the touched ones."""
    records = candidates.records
    group_of = Pairs(pairs.keys[scores > threshold]).components(len(records))
    if is_touched is not None:
        group_of[~np.isin(group_of, group_of[is_touched])] = -1
    if records.leader_of is not None:
        group_of[records.leader_of != np.arange(len(records))] = -1
    unscored = unscored_within(group_of, pairs, seed)
    unscored = Pairs(unscored.keys[records.may_pair(unscored.left, unscored.right)])
    if not len(unscored):
        return Scored(pairs, scores)
    if not candidates.similarities.is_lean:
        near = candidates.around(unscored)
    elif records.one_per_cluster.any():
        # Only the competitors within its group count, so that a group scores the same on its own.
        is_competitor = pairs.share(group_of) & np.isin(
            group_of[pairs.left], group_of[unscored.left]
        )
        near = candidates.only(Pairs(pairs.keys[is_competitor]) | unscored)
    else:
        near = candidates.only(unscored)
    return Scored(pairs, scores).including(unscored, model.score(near)[near.pairs.find(unscored)])


def recluster(
    records: Records,
    pairs: Pairs,
    scores: Floats,
    links: list[Pairs],
    decisions: Decisions,
    threshold: float,
) -> Clustering:
    by_rules = Pairs.union(links).components(len(records)) if links else None
    return cluster(records, pairs, scores, decisions.among(records), threshold, by_rules)
