"""Finds the likely matches that the current clusters leave apart, after edits and labels."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from labeling.clusters.queries import decisions_of
from labeling.pairs.models import Why
from labeling.pairs.queries import latest_verdicts, open_questions, settled, verdicts_of
from mastering.blocking.store import PAIRS_FILE
from mastering.engine.clustering.related import Related
from mastering.engine.clustering.review import Review, likely, pairs_in_doubt
from mastering.engine.core.arrays import Ints, renumber
from mastering.engine.core.decisions import Decisions, Verdict
from mastering.engine.core.pairs import Pairs, Scored
from mastering.engine.core.records import Records
from mastering.engine.core.schema import Tag
from mastering.engine.settings import Method
from mastering.entities.models import ClusterRun
from mastering.entities.queries import outputs_to_run
from mastering.entities.queries.clusters import Clusters, cluster_count
from mastering.entities.queries.relationships import related_pairs

_PAIRS_A_BATCH = 1_000_000


@dataclass(frozen=True)
class LeftApart:
    """It loads only the clusters that likely pairs lie between, which are few in a large run."""

    clusters: Clusters

    def __len__(self) -> int:
        return len(self._review.keys)

    def table(self) -> pa.Table:
        return self._review.table(self._records)

    def to_review(self) -> Review:
        """Gives the pairs of `table` by their rows in the run."""
        return self._review.through(self._rows)

    def in_doubt(self) -> Review:
        """Gives the pairs by their rows in the run, with those that a person could not tell."""
        return self._in_doubt.through(self._rows)

    def unasked(self) -> Ints:
        """Gives the key of the best pair between any two clusters that nobody has answered for."""
        records = self._records
        said = Decisions(latest_verdicts(self.clusters.run.project)).within(records).among(records)
        keys = self._review.best_between_clusters(self._cluster_of, said.labelled | said.unsure)
        return Pairs(keys).through(self._rows).keys

    @cached_property
    def _review(self) -> Review:
        unsure = settled(self.clusters.run.project).filter(verdict=Verdict.UNSURE)
        said = Decisions(verdicts_of(unsure)).within(self._records).among(self._records)
        return self._in_doubt.without(said.unsure)

    @cached_property
    def _in_doubt(self) -> Review:
        run, records = self.clusters.run, self._records
        decisions = decisions_of(run.project).within(records)
        scored = Scored(self._scored.pairs.among(self._rows), self._scored.scores)
        return pairs_in_doubt(
            records,
            scored,
            self._cluster_of,
            decisions.among(records),
            run.threshold,
            self._related(),
        )

    def _related(self) -> Related | None:
        run = self.clusters.run
        rules = outputs_to_run(run.project, run.schema_version).merge_list
        if not rules.keep_apart:
            return None
        # The household column may have been chosen since the run, among newer attributes.
        household = rules.household if rules.household in run.records.value_columns else ""
        values = run.records.original_values([household], self._rows) if household else {}
        originals = replace(self._records, values=values)
        return Related.among(originals, household, related_pairs(run.project))

    @cached_property
    def _scored(self) -> Scored:
        run = self.clusters.run
        if run.matching.method is Method.RULES:
            return Scored.none()  # equality is never in doubt
        pieces, file = [Scored.none()], pq.ParquetFile(run.folder / PAIRS_FILE)
        for batch in file.iter_batches(_PAIRS_A_BATCH, columns=["pair", "score"]):
            scored = Scored(Pairs(batch["pair"].to_numpy()), batch["score"].to_numpy())
            scored = likely(scored, run.threshold)
            pieces.append(scored.take(np.flatnonzero(~scored.pairs.share(self._numbers))))
        return Scored.concat(pieces)

    @cached_property
    def _numbers(self) -> Ints:
        return self.clusters.numbers()

    @property
    def _is_separated(self) -> bool:
        """Tells whether all the records are needed, as any may make two separation keys one."""
        schema = self.clusters.run.records.schema
        return bool(len(self._scored.pairs) and schema.tagged(Tag.SEPARATION_KEY))

    @cached_property
    def _rows(self) -> Ints:
        if self._is_separated:
            return np.arange(self.clusters.run.record_count)
        wanted = self._numbers[self._scored.pairs.rows()]
        return np.flatnonzero(np.isin(self._numbers, wanted, kind="table"))

    @cached_property
    def _records(self) -> Records:
        files = self.clusters.run.records
        return files.cleaned() if self._is_separated else files.names(self._rows)

    @cached_property
    def _cluster_of(self) -> Ints:
        return renumber(self._numbers[self._rows])


def outcome_of(run: ClusterRun) -> dict[str, Any]:
    """Gives what `clusters/outcome.html` says. Counting reads the pairs, so it is seldom done."""
    if cluster_count(run) == run.record_count:
        return {"has_no_duplicates": True, "to_review": len(LeftApart(Clusters(run)))}
    return {"is_asking": open_questions(run.project).filter(why=Why.SUSPECT).exists()}
