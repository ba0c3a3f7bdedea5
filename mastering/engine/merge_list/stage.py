"""Makes the merge list of a run's clusters, and the report on its match patterns."""

import pyarrow as pa

from mastering.engine.backends.dataset import Dataset, Subset
from mastering.engine.backends.partitions import Partitions, zip_with
from mastering.engine.clustering.related import Related, Relationships
from mastering.engine.clustering.stage import Clusters, Components
from mastering.engine.core.pairs import Scored
from mastering.engine.core.records import Records
from mastering.engine.graded.grading import Grading
from mastering.engine.merge_list.agreement import PatternCounts, pattern_report, tally_patterns
from mastering.engine.merge_list.listing import Evidence, MergeList, merge_list
from mastering.engine.merge_list.rules import MergeRules
from mastering.engine.survivorship.entities import Entities


def match_patterns(records: Dataset[Records], scored: Partitions[Scored]) -> pa.Table:
    def tallied(held: Subset[Records], own: Scored) -> PatternCounts:
        return tally_patterns(held.values, own.among(held.rows), own.keys)

    held = records.fetch(scored.map(lambda own: own.pairs.rows()))
    return pattern_report(held.join(scored, tallied).collect())


def merge_lists(
    clusters: Clusters,
    entities: Partitions[Entities],
    rules: MergeRules,
    relationships: Relationships,
    equality_rules: tuple[str, ...],
    gradings: Partitions[Grading] | None,
    patterns: pa.Table,
) -> Partitions[MergeList]:
    """Gives a list for each partition of the clusters, with its keepers' rows among all."""
    grouping, threshold = clusters.grouping, clusters.scores.threshold

    def listed(
        own: Components, values: Entities, related: Related, grading: Grading | None = None
    ) -> MergeList:
        links = dict(zip(equality_rules, own.rule_links, strict=True))
        evidence = Evidence(*own.scored, threshold, links, grading, patterns)
        entity_of = values.ids.take(own.cluster_of)
        found = merge_list(values.picker, entity_of, rules, related, own.constraints, evidence)
        return found._replace(keepers=tuple(own.rows[each] for each in found.keepers))

    graded = [grouping.pairs_within(gradings)] if gradings else []
    related = relationships.within_each(grouping)
    return zip_with(listed, clusters.components, entities, related, *graded).persist()
