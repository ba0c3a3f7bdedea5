"""Turns scored pairs, rules and decisions into clusters.

No merge leaves a connected component of the links that could cause one. So whole components are
brought together, and each partition is then clustered as it would be among all the records. Likely
pairs count as links too, so that a pair to review has both its clusters at hand.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial, reduce

import numpy as np
import pyarrow as pa

from mastering.engine.backends.components import Grouping, links_to
from mastering.engine.backends.dataset import Dataset, constraints_on
from mastering.engine.backends.partitions import Partitions, zip_with
from mastering.engine.backends.shuffles import links_between_equal, tables_in_order
from mastering.engine.clustering.cluster import Clustering, Overruled, cluster_under_rules
from mastering.engine.clustering.reclustering import are_bound, recluster
from mastering.engine.clustering.related import Related, Relationships
from mastering.engine.clustering.review import Review, likely, pairs_in_doubt
from mastering.engine.core.arrays import Ints, Mask, first_positions, places_in
from mastering.engine.core.decisions import Constraints, Decisions
from mastering.engine.core.keys import keys_of_attributes
from mastering.engine.core.pairs import Pairs, Scored
from mastering.engine.core.records import Records
from mastering.engine.core.schema import KEY_TAGS, Tag
from mastering.engine.core.values import offsets_of

MorePairs = Callable[[Grouping, Partitions[Records], Partitions[Scored]], Partitions[Scored]]


@dataclass(frozen=True)
class Scores:
    """Holds what a scorer gives, be it the model, equality rules or graded rules."""

    scored: Partitions[Scored]
    threshold: float
    signed: Partitions[Scored] | None = None
    """Rules give 1 or -1 in place of a score, and two groups join if theirs sum above 0."""
    leader_of: Dataset[Ints] | None = None
    """Each record has the row of the first of its group of identical records."""
    more_pairs: MorePairs | None = None
    """Scores further pairs, once it has whole components with their records and known pairs."""
    old_cluster_of: Dataset[Ints] | None = None
    """In a refresh, each record has its cluster in the run before, or -1 if it may move."""


@dataclass(frozen=True)
class Components:
    """Holds one partition of whole components, clustered.

    All but `rows` is by position among them.
    """

    rows: Ints
    records: Records
    """The records have only the values of their keys."""
    scored: Scored
    added: Scored
    """These are the scored pairs that came from `Scores.more_pairs`."""
    rule_links: Sequence[Pairs]
    constraints: Constraints
    related: Related | None
    clustering: Clustering

    @property
    def cluster_of(self) -> Ints:
        return self.clustering.cluster_of

    @property
    def firsts(self) -> Ints:
        """Gives the position of each cluster's first record."""
        return np.flatnonzero(first_positions(self.cluster_of) == np.arange(len(self.rows)))


@dataclass(frozen=True)
class Clusters:
    scores: Scores
    rule_links: Sequence[Partitions[Pairs]]
    grouping: Grouping
    components: Partitions[Components]

    @cached_property
    def first_of(self) -> Dataset[Ints]:
        """Gives each record the row of the first record of its cluster."""
        firsts = self.components.map(lambda own: own.rows[first_positions(own.cluster_of)])
        return self.grouping.scatter(firsts).persist()

    @property
    def is_bound(self) -> Dataset[Mask]:
        """Tells which records more than scores bear on, so that a refresh clusters them again."""
        return self.grouping.scatter(
            self.components.map(
                lambda x: are_bound(x.records, x.rule_links, x.constraints, x.related)
            )
        )

    @property
    def scored(self) -> Partitions[Scored]:
        """Gives all the pairs that have a score, in no particular partitions."""
        if self.scores.more_pairs is None:
            return self.scores.scored
        return self.scores.scored.concat(self.components.map(lambda x: x.added.through(x.rows)))

    @cached_property
    def _outcomes(self) -> list[tuple[int, list[Overruled]]]:
        return self.components.map(lambda x: (len(x.firsts), x.clustering.overruled)).collect()

    @property
    def count(self) -> int:
        return sum(count for count, _ in self._outcomes)

    @property
    def overruled(self) -> list[Overruled]:
        return sorted(each for _, overruled in self._outcomes for each in overruled)

    @cached_property
    def in_doubt(self) -> Partitions[Review]:
        """Gives the likely matches left apart, by position in each partition of components."""
        threshold = self.scores.threshold

        def found(own: Components) -> Review:
            return pairs_in_doubt(
                own.records, own.scored, own.cluster_of, own.constraints, threshold, own.related
            )

        return self.components.map(found).persist()

    def to_review(self) -> Partitions[pa.Table]:
        """Lists those of the pairs in doubt that nobody has answered, the likeliest first."""

        def table(own: Components, in_doubt: Review) -> tuple[Ints, pa.Table]:
            review = in_doubt.without(own.constraints.unsure)
            return review.ranks(own.rows), review.table(own.records)

        return tables_in_order(self.components.join(self.in_doubt, table))


def cluster_records(
    records: Dataset[Records],
    scores: Scores,
    decisions: Decisions,
    rule_links: Sequence[Partitions[Pairs]] = (),
    kept_apart: Relationships | None = None,
) -> Clusters:
    grouping = _by_component(records, scores, decisions, rule_links)
    keys = records.schema.tagged(*KEY_TAGS)
    nothing = records.backend.distribute([None] * grouping.count)
    members = grouping.gather(records.map(lambda own: own.keeping(keys)))
    if scores.leader_of:
        members = zip_with(_with_leaders, members, grouping.rows, grouping.gather(scores.leader_of))
    scored = grouping.pairs_within(scores.scored)
    threshold = 0 if scores.signed else scores.threshold

    def clustered(
        rows: Ints,
        own: Records,
        known: Scored,
        added: Scored | None,
        signed: Scored | None,
        related: Related | None,
        old_cluster_of: Ints | None,
        *links: Pairs,
    ) -> Components:
        every = known.including(*added) if added else known
        constraints = decisions.within(own).among(own)
        cluster = (
            cluster_under_rules if old_cluster_of is None else partial(recluster, old_cluster_of)
        )
        clustering = cluster(own, signed or every, links, constraints, threshold, related)
        return Components(
            rows, own, every, added or Scored.none(), links, constraints, related, clustering
        )

    components = zip_with(
        clustered,
        grouping.rows,
        members,
        scored,
        scores.more_pairs(grouping, members, scored) if scores.more_pairs else nothing,
        grouping.pairs_within(scores.signed) if scores.signed else nothing,
        kept_apart.within_each(grouping) if kept_apart else nothing,
        grouping.gather(scores.old_cluster_of) if scores.old_cluster_of else nothing,
        *map(grouping.pairs_within, rule_links),
    )
    return Clusters(scores, rule_links, grouping, components.persist())


def _with_leaders(records: Records, rows: Ints, leader_of: Ints) -> Records:
    return replace(records, leader_of=places_in(rows, leader_of))


def _by_component(
    records: Dataset[Records],
    scores: Scores,
    decisions: Decisions,
    rule_links: Sequence[Partitions[Pairs]],
) -> Grouping:
    items = max(len(records), scores.scored.total(lambda own: len(own.pairs)) // 2)
    if (count := records.partitions_for(items)) == 1:
        return Grouping.of_all(records)
    threshold = scores.threshold
    links = [
        scores.scored.map(lambda own: likely(own, threshold).pairs),
        *rule_links,
        *([links_to(scores.leader_of)] if scores.leader_of else []),
        records.backend.distribute([_decided_links(records, decisions)]),
        *_key_links(records),
    ]
    return Grouping.by_links(records, reduce(lambda one, other: one.concat(other), links), count)


def _decided_links(records: Dataset[Records], decisions: Decisions) -> Pairs:
    rows, constraints = constraints_on(records, decisions)
    return constraints.put_together.through(rows)


def _key_links(records: Dataset[Records]) -> list[Partitions[Pairs]]:
    """Links records by their keys.

    A foreign key does so always, and a separation key once a record has two of its values.
    """

    def has_several(name: str) -> bool:
        offsets = records.partitions.map(lambda own: offsets_of(own.values[name]))
        return any(offsets.map(lambda own: (np.diff(own) > 1).any()).collect())

    separating = filter(has_several, records.schema.tagged(Tag.SEPARATION_KEY))
    keys = [[name] for name in (*records.schema.tagged(Tag.FOREIGN_KEY), *separating)]
    return [equal_on(records, keys)] if keys else []


def equal_on(records: Dataset[Records], keys: Sequence[Sequence[str]]) -> Partitions[Pairs]:
    """Links the records that agree on all the attributes of any key."""
    entries = records.map_with_rows(lambda rows, own: keys_of_attributes(own, keys).through(rows))
    return links_between_equal(entries.partitions)
