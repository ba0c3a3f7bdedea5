"""Holds what a run gives. A table is made when it is asked for, and comes as one or more pieces.

So a result can be used only while its backend is open.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import pyarrow as pa
from msgspec import structs

from mastering.engine.backends.dataset import Dataset, Subset
from mastering.engine.backends.partitions import Partitions, zip_with
from mastering.engine.backends.shuffles import by_range, tables_in_order
from mastering.engine.clustering.related import Relationships
from mastering.engine.clustering.review import REVIEW, Review
from mastering.engine.clustering.stage import Clusters, Components
from mastering.engine.core.arrays import Ints
from mastering.engine.core.decisions import Decisions, RefPair, Verdict
from mastering.engine.core.errors import InputError
from mastering.engine.core.own_columns import with_certainty
from mastering.engine.core.pairs import Scored
from mastering.engine.core.records import Records
from mastering.engine.deliverables.account import Account, Background
from mastering.engine.deliverables.outcome import Outcome, with_cluster_facts
from mastering.engine.evidence.stage import evidence_tables
from mastering.engine.graded.grading import Grading
from mastering.engine.graded.stage import Graded
from mastering.engine.graded.tables import graded_table
from mastering.engine.identity.confidence import by_weakest_record, certainty_table
from mastering.engine.learning.candidates import Candidates
from mastering.engine.learning.explanations import Explanation, explain_among
from mastering.engine.learning.learner import Learner
from mastering.engine.learning.reporting import importances_of
from mastering.engine.learning.stage import Learnt
from mastering.engine.learning.trained import TrainedModel
from mastering.engine.load_back.sources import Heading, map_rows, with_outcomes
from mastering.engine.load_back.stage import LoadBack
from mastering.engine.load_back.survivors import as_listed
from mastering.engine.mailing_list.members import Layout, members_of
from mastering.engine.mailing_list.stage import NO_MAILING_LIST, mailing_lists
from mastering.engine.merge_list.listing import MergeList
from mastering.engine.merge_list.stage import match_patterns, merge_lists
from mastering.engine.plan import Plan
from mastering.engine.preparing.prepare import Prepared
from mastering.engine.reading.parties import ids_of_party
from mastering.engine.reading.stage import Tables
from mastering.engine.related_tables.spec import with_totals
from mastering.engine.related_tables.stage import Attached, beside_totals
from mastering.engine.rules.data import Data
from mastering.engine.settings import Method
from mastering.engine.settings.file import Settings
from mastering.engine.survivorship.entities import (
    Entities,
    clusters_table,
    ignored_table,
    prepared_table,
)
from mastering.engine.survivorship.stage import gather_entities


class Matches(NamedTuple):
    clusters: Clusters
    relationships: Relationships
    graded: Graded | None
    group_of: Dataset[Ints] | None
    """Each record has the first record of its household or company."""


Keyed = tuple[Ints, pa.Table]
"""A keyed table has, for each of its rows, the first record of its entity."""


class _GoldenTables(NamedTuple):
    """Holds what one pass over a partition's golden records gives."""

    records: Keyed
    warnings: Keyed
    members: pa.Table | None


@dataclass(frozen=True)
class Result:
    settings: Settings
    decisions: Decisions
    data: Dataset[Data]
    originals: Dataset[Records]
    attached: Sequence[Attached]
    """These are the related tables."""
    prepared: Dataset[Prepared]
    plan: Plan | None
    """It is none where nothing depended on the data's size, as with equality rules."""
    model: TrainedModel | None
    """It is none where rules made the clusters."""
    learnt: Learnt | None
    matches: Matches
    ids: Dataset[pa.Array]
    group_ids: Dataset[pa.Array] | None
    may_be_behind: bool = False
    """Tells whether the decisions and the relationships may be newer than the clusters."""
    known_patterns: pa.Table | None = None
    """This is what `match_patterns` gave before, for the same pairs."""

    @property
    def record_count(self) -> int:
        return len(self.originals)

    @property
    def entity_count(self) -> int:
        return self.matches.clusters.count

    def clusters(self) -> Iterator[pa.Table]:
        return self.outcome_of_each.partitions.stream()

    @property
    def outcome_of_each(self) -> Dataset[pa.Table]:
        """Gives each record its row of `clusters`."""
        return self.originals.beside(self._clusters_table.join(self._by_record, with_certainty))

    def source_with_ids(self, heading: Heading) -> Iterator[pa.Table]:
        """Gives a source's rows as they were read, each with its entity's id and its parties'."""
        parties = self.settings.schema.parties_of(heading.source)
        theirs = (ids_of_party(x, self._tables, self.originals, self.ids) for x in parties)

        def columns(clusters: pa.Table, certainty: pa.Table, *more: pa.Array) -> pa.Table:
            own = {name: clusters[name] for name in clusters.column_names[2:]}
            own |= {x.id_column: y for x, y in zip(parties, more, strict=True)}
            return with_certainty(pa.table(own), certainty)

        ids = self.originals.beside(
            zip_with(columns, self._clusters_table, self._by_record, *theirs)
        )
        return map_rows(with_outcomes, heading, self._tables, self.originals, ids).stream()

    def golden(self) -> Iterator[pa.Table]:
        return tables_in_order(self._golden.map(lambda own: own.records)).stream()

    def warnings(self) -> Iterator[pa.Table]:
        """Gives the golden values that a person should look at."""
        return tables_in_order(self._golden.map(lambda own: own.warnings)).stream()

    def lineage(self) -> Iterator[pa.Table]:
        """Gives the record and the rule behind each golden value, and the values that it beat."""

        def keyed(own: Components, entities: Entities) -> Keyed:
            clusters, table = entities.lineage()
            return own.rows[own.firsts][clusters], table

        return tables_in_order(
            self.matches.clusters.components.join(self._entities, keyed)
        ).stream()

    @property
    def has_mailing_list(self) -> bool:
        return bool(self._layout.address or self.group_ids)

    def mailing_list(self) -> Iterator[pa.Table]:
        """Gives a row for each household or company group."""
        if not self.has_mailing_list:
            raise InputError(NO_MAILING_LIST)
        return mailing_lists(self._golden.map(lambda own: own.members), self._layout).stream()

    def scored_pairs(self) -> Iterator[pa.Table]:
        def table(held: Subset[Records], own: Scored) -> pa.Table:
            return Review(own.pairs.among(held.rows).keys, own.scores).table(held.values)

        scored = self.matches.clusters.scored
        scored = by_range(scored, lambda own: own.keys).persist()
        return self._names_in(scored).join(scored, table).stream()

    def review(self) -> Iterator[pa.Table]:
        """Gives the likely matches that were left apart, the likeliest first."""
        if self.settings.matching.method is Method.RULES:  # equality is never in doubt
            return iter([REVIEW.empty_table()])
        return self.matches.clusters.to_review().stream()

    def graded_pairs(self) -> Iterator[pa.Table]:
        """Gives each pair's scores and grades at each level, if graded rules were applied."""
        gradings = self.matches.graded.gradings if self.matches.graded else {}
        levels = [*gradings]

        def table(held: Subset[Records], own: Grading) -> pa.Table:
            return graded_table(held.values, own.among(held.rows), levels)

        for grading in gradings.values():
            in_order = by_range(grading, lambda own: own.keys).persist()
            yield from self._names_in(in_order).join(in_order, table).stream()

    def prepared_values(self) -> Iterator[pa.Table]:
        return self.prepared.partitions.map(lambda own: prepared_table(own.records)).stream()

    def ignored_values(self) -> Iterator[pa.Table]:
        return self.prepared.partitions.map(ignored_table).stream()

    def merge_list(self) -> Iterator[pa.Table]:
        return tables_in_order(self._merge_lists.map(lambda x: (x.keepers[0], x.rows))).stream()

    def suppressed(self) -> Iterator[pa.Table]:
        """Gives the records that are left off the merge list as related."""
        return tables_in_order(
            self._merge_lists.map(lambda x: (x.keepers[1], x.suppressed))
        ).stream()

    def match_patterns(self) -> Iterator[pa.Table]:
        return iter([self._patterns])

    def evidence(self) -> Iterator[pa.Table]:
        """Gives for each merged record the link that put it in its entity, and the reasons."""
        return evidence_tables(
            self.matches.clusters,
            self._entities,
            self.settings.outputs,
            self.data,
            self.decisions,
            self.learnt,
            self._gradings,
        ).stream()

    @cached_property
    def load_back(self) -> LoadBack:
        grouping, outputs = self.matches.clusters.grouping, self.settings.outputs
        entities = self._entities
        if self.may_be_behind or not outputs.merge_list.keep_apart:  # A cluster may hold relatives.
            entities = entities.join(self._merge_lists, lambda x, y: as_listed(x, y.suppressed))
        return LoadBack(self._tables, self.originals, grouping, entities, outputs, self.attached)

    @cached_property
    def outcome(self) -> Outcome:
        """Gives what the workbook and the report are made from."""

        def to_review(own: Components, in_doubt: Review) -> Review:
            return in_doubt.without(own.constraints.unsure).through(own.rows)

        reviews = self.matches.clusters.components.join(self._in_doubt, to_review).collect()
        certainty = self.originals.beside(self._by_record)
        standings = certainty.join(self.ids, lambda own, ids: own.append_column("entity_id", ids))
        return Outcome(self.originals, standings, Review.concat(reviews))

    def account(self, title: str, set_aside: Mapping[str, int]) -> Account:
        """Gives the figures of the report. `set_aside` counts the rows that each source lost."""
        decisions, settings = self.decisions, self.settings
        importances = importances_of(self.learnt, decisions, settings.seed) if self.learnt else ()
        labels = sum(each != Verdict.UNSURE for each in decisions.verdicts.values())
        background = Background(title, settings.matching, importances, labels, set_aside)
        return Account.of(self.outcome, background)

    def questions(self, count: int) -> list[RefPair]:
        """Chooses the pairs whose labels would teach the most, beyond the run's own labels."""
        decisions, seed = self.decisions, self.settings.seed

        def chosen(few: Candidates) -> list[RefPair]:
            return Learner(few, seed).questions(decisions.within(few.records), count)

        return self._learnt.pairs.training_set(decisions, seed).map(chosen).only()

    def explain(self, pair: RefPair) -> Explanation:
        """Breaks the score of any two records down into what each attribute adds to it."""
        learnt = self._learnt
        model = structs.replace(learnt.model, threshold=learnt.scores.threshold)
        return explain_among(learnt.pairs, model, pair)

    @property
    def _learnt(self) -> Learnt:
        if self.learnt is None:
            raise InputError("Rules made these clusters, so there is no model to ask.")
        return self.learnt

    @property
    def _tables(self) -> Partitions[Tables]:
        return self.data.partitions.map(lambda own: own.tables())

    @property
    def _clusters_table(self) -> Partitions[pa.Table]:
        columns = [self.originals, self.ids, *([self.group_ids] if self.group_ids else [])]
        return zip_with(clusters_table, *(each.partitions for each in columns))

    @cached_property
    def _certainty(self) -> Partitions[pa.Table]:
        """Tells how sure each record is, in the partitions of the clusters."""
        decisions = self.decisions

        def table(own: Components, in_doubt: Review) -> pa.Table:
            certainty = certainty_table(
                own.records, own.scored, own.cluster_of, decisions, in_doubt
            )
            return with_cluster_facts(certainty, own.cluster_of, own.rows)

        return self.matches.clusters.components.join(self._in_doubt, table).persist()

    @property
    def _in_doubt(self) -> Partitions[Review]:
        if self.settings.matching.method is Method.RULES:  # equality is never in doubt
            return self.matches.clusters.components.map(lambda _: Review.none())
        return self.matches.clusters.in_doubt

    @cached_property
    def _by_record(self) -> Partitions[pa.Table]:
        """Tells how sure each record is, in the partitions of the records."""
        return self.matches.clusters.grouping.scatter(self._certainty).partitions.persist()

    @property
    def _gradings(self) -> Partitions[Grading] | None:
        """Gives the gradings that made the clusters, if graded rules did."""
        graded = self.matches.graded
        return graded.last if graded and self.settings.matching.method is Method.GRADED else None

    def _names_in(self, pairs: Partitions[Scored | Grading]) -> Partitions[Subset[Records]]:
        names = self.originals.map(lambda own: own.keeping([]))
        return names.fetch(pairs.map(lambda own: own.pairs.rows()))

    @cached_property
    def _entities(self) -> Partitions[Entities]:
        return gather_entities(
            beside_totals(self.originals, self.attached),
            self.prepared,
            self.matches.clusters,
            self.ids,
            self.group_ids,
            self.settings.survivorship,
            self.decisions.overrides,
            [each.attribute for each in self.settings.merge_list.criteria],
        )

    @property
    def _layout(self) -> Layout:
        schema = with_totals(self.settings.schema, [each.table for each in self.attached])
        return Layout.of(schema, self.settings.outputs)

    @cached_property
    def _golden(self) -> Partitions[_GoldenTables]:
        layout = self._layout if self.has_mailing_list else None

        def tables(own: Components, entities: Entities, certainty: pa.Table) -> _GoldenTables:
            firsts, (warned, warnings) = own.rows[own.firsts], entities.warnings()
            members = members_of(entities, layout, firsts) if layout else None
            weakest = by_weakest_record(certainty, own.cluster_of)
            golden = with_certainty(entities.golden_table(), weakest)
            return _GoldenTables((firsts, golden), (firsts[warned], warnings), members)

        components = self.matches.clusters.components
        return zip_with(tables, components, self._entities, self._certainty).persist()

    @cached_property
    def _patterns(self) -> pa.Table:
        if self.known_patterns is not None:
            return self.known_patterns
        cleaned = self.prepared.map(lambda own: own.records)
        return match_patterns(cleaned, self.matches.clusters.scored)

    @cached_property
    def _merge_lists(self) -> Partitions[MergeList]:
        (clusters, relationships, *_), matching = self.matches, self.settings.matching
        rules, gradings = self.settings.merge_list, self._gradings
        return merge_lists(
            clusters, self._entities, rules, relationships, matching.rules, gradings, self._patterns
        )
