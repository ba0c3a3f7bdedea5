"""From scores, rules and decisions to the final clusters."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pyarrow as pa
from msgspec import structs

from mastering.engine import pipeline
from mastering.engine.clustering.closure import unscored_within
from mastering.engine.clustering.cluster import Clustering, cluster
from mastering.engine.core.arrays import Floats, Ints
from mastering.engine.core.decisions import Decisions
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.progress import Progress, part_of, unwatched
from mastering.engine.core.records import Records, SourceTable, column_values
from mastering.engine.core.values import first
from mastering.engine.graded.linking import Graded
from mastering.engine.learning.candidates import Candidates
from mastering.engine.learning.model import Model
from mastering.engine.rules.equality import rule_links
from mastering.engine.rules.names import Field, checked_conditions
from mastering.engine.settings import Matching


@dataclass(frozen=True)
class Data:
    """What rules can name."""

    originals: Records
    prepared: Records
    tables: Callable[[], Mapping[str, SourceTable]]
    """Asked for only if a rule names a column that its attribute does not give back."""

    def values_of(self, field: Field) -> pa.ListArray:
        if not field.is_column:
            return self.prepared.values.get(field.name, self.originals.values[field.name])
        return column_values(self.originals, field.name, self.tables)

    def ids_in(self, column: str) -> pa.Array:
        """Each record's id in another system, or null."""
        return first(self.values_of(Field(column, is_column=True)))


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
) -> Matches:
    links = links_by_rule(data, settings.rules)
    learnt = pipeline.resolve(candidates, decisions, seed, part_of(progress, 0, 0.6))
    threshold = settings.threshold or learnt.model.threshold
    learnt = replace(learnt, model=structs.replace(learnt.model, threshold=threshold))
    records = candidates.records

    progress("Scoring the pairs between linked records", 0.6)
    group_of = Pairs(learnt.pairs.keys[learnt.scores > threshold]).components(len(records))
    if records.leader_of is not None:
        group_of[records.leader_of != np.arange(len(records))] = -1
    unscored = unscored_within(group_of, learnt.pairs, seed)
    unscored = Pairs(unscored.keys[records.may_pair(unscored.left, unscored.right)])
    near = candidates.around(unscored)
    more = learnt.model.score(near)[near.pairs.find(unscored)]
    places = np.searchsorted(learnt.pairs.keys, unscored.keys)
    pairs = Pairs(np.insert(learnt.pairs.keys, places, unscored.keys))
    scores = np.insert(learnt.scores, places, more)

    progress("Clustering", 0.85)
    clustering = recluster(records, pairs, scores, links, decisions, threshold)
    return Matches(pairs, scores, links, clustering, threshold, learnt)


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
