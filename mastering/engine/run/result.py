"""What a run gives. A table is made when it is asked for, and comes as one or more pieces."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa
from msgspec import structs

from mastering.engine.core.decisions import Decisions, RefPair
from mastering.engine.core.errors import InputError
from mastering.engine.core.pairs import Scored
from mastering.engine.learning.candidates import Candidates
from mastering.engine.learning.explanations import Explanation, explain
from mastering.engine.matching import Matches
from mastering.engine.merge_list.agreement import pattern_report
from mastering.engine.merge_list.listing import Evidence, MergeList, merge_list
from mastering.engine.merge_list.related import Related
from mastering.engine.pipeline import Learner
from mastering.engine.plan import Plan
from mastering.engine.results import Entities, ignored_table, prepared_table
from mastering.engine.review import Review, pairs_to_review
from mastering.engine.run.trained import TrainedModel
from mastering.engine.settings import Method
from mastering.engine.settings_file import Settings


@dataclass(frozen=True)
class Result:
    settings: Settings
    decisions: Decisions
    relationships: Sequence[RefPair]
    entities: Entities
    matches: Matches
    model: TrainedModel | None
    """None where rules made the clusters."""
    _candidates: Candidates | None

    @property
    def plan(self) -> Plan | None:
        return Plan.of(self.model.unsupervised.census) if self.model else None

    @property
    def record_count(self) -> int:
        return len(self.entities.originals)

    @property
    def entity_count(self) -> int:
        return len(self.entities.ids)

    def clusters(self) -> Iterator[pa.Table]:
        yield self.entities.clusters_table()

    def golden(self) -> Iterator[pa.Table]:
        yield self.entities.golden_table()

    def scored_pairs(self) -> Iterator[pa.Table]:
        yield Review(self.matches.pairs.keys, self.matches.scores).table(self.entities.originals)

    def review(self) -> Iterator[pa.Table]:
        """Gives the likely matches that were left apart, the likeliest first."""
        records, matches = self.entities.prepared.records, self.matches
        scored, cluster_of = Scored(matches.pairs, matches.scores), self.entities.cluster_of
        if self.settings.matching.method is Method.RULES:
            scored = Scored.joined([])  # equality is never in doubt
        related = self._related if self.settings.merge_list.keep_apart else None
        constraints = self.decisions.among(records)
        found = pairs_to_review(
            records, scored, cluster_of, constraints, matches.threshold, related
        )
        yield found.table(records)

    def prepared_values(self) -> Iterator[pa.Table]:
        yield prepared_table(self.entities.prepared.records)

    def ignored_values(self) -> Iterator[pa.Table]:
        yield ignored_table(self.entities.prepared)

    def merge_list(self) -> Iterator[pa.Table]:
        yield self._merge_list.rows

    def suppressed(self) -> Iterator[pa.Table]:
        yield self._merge_list.suppressed

    def match_patterns(self) -> Iterator[pa.Table]:
        yield self._patterns

    def questions(self, count: int) -> list[RefPair]:
        """Chooses the pairs whose labels would teach the most, beyond the run's own labels."""
        return Learner(self._learnt[0], self.settings.seed).questions(self.decisions, count)

    def explain(self, pair: RefPair) -> Explanation:
        """Breaks the score of any two records down into what each attribute adds to it."""
        candidates, trained = self._learnt
        model = structs.replace(trained.supervised, threshold=self.matches.threshold)
        return explain(candidates, model, pair)

    @property
    def _learnt(self) -> tuple[Candidates, TrainedModel]:
        if self._candidates is None or self.model is None:
            raise InputError("Rules made these clusters, so there is no model to ask.")
        return self._candidates, self.model

    @cached_property
    def _related(self) -> Related:
        household = self.settings.merge_list.household
        return Related.among(self.entities.originals, household, self.relationships)

    @cached_property
    def _patterns(self) -> pa.Table:
        records, matches = self.entities.prepared.records, self.matches
        return pattern_report(records, matches.pairs, matches.scores)

    @cached_property
    def _merge_list(self) -> MergeList:
        entities, matches, matching = self.entities, self.matches, self.settings.matching
        records, graded = entities.prepared.records, matches.graded
        links = dict(zip(matching.rules, matches.rule_links, strict=True))
        grading = graded.last if graded and matching.method is Method.GRADED else None
        scored = matches.pairs, matches.scores, matches.threshold
        return merge_list(
            entities.usable,
            records,
            entities.ids.take(entities.cluster_of),
            self.settings.merge_list,
            self._related,
            self.decisions.among(records),
            Evidence(*scored, links, grading, self._patterns),
        )
