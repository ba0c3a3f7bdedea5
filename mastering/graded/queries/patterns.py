"""Tells what each pattern would decide on the project's records, with no run."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from labeling.clusters.queries import decisions_of, digests_of
from mastering.blocking.models import PairRun
from mastering.blocking.store import stored_scores
from mastering.engine.backends.dataset import Dataset, constraints_on, find_records, in_memory
from mastering.engine.backends.memory import IN_MEMORY
from mastering.engine.backends.partitions import Partitions
from mastering.engine.backends.shuffles import tables_in_order
from mastering.engine.core.decisions import RefPair
from mastering.engine.core.errors import InputError, quoted
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.records import Records
from mastering.engine.graded.checking import check_rules, working_levels
from mastering.engine.graded.outcomes import (
    Outcome,
    Tally,
    outcomes_of,
    pattern_names,
    tallies_over,
)
from mastering.engine.graded.rules import GradedRules, Level
from mastering.engine.graded.stage import grade_levels
from mastering.engine.graded.values import Values
from mastering.engine.graded.windows import window_pairs
from mastering.engine.settings import Outputs
from mastering.entities.models import ClusterRun
from mastering.entities.queries.changes import runs_on_disk
from mastering.entities.queries.rules import stored_data
from mastering.entities.queries.scores import threshold_of
from mastering.entities.queries.stored_tables import Listed, store
from mastering.graded.queries import cleaned_run
from mastering.projects.models import Project
from mastering.projects.services.engine import backend_of, open_backend
from mastering.projects.sql import listed
from mastering.sources.derived import derived, save_value, value_in
from mastering.sources.models import PreparedRun
from mastering.sources.prepared import stored_records
from mastering.sources.queries.sizes import needs_a_job


def tallies_of(project: Project, rules: GradedRules) -> list[list[Tally]]:
    """Counts each pattern's pairs, for each level that can work."""
    return value_in(_tallies(_checked_run(project, rules), rules), list[list[Tally]])


def _checked_run(project: Project, rules: GradedRules) -> PreparedRun:
    run = cleaned_run(project)
    check_rules(rules, run.records.schema)
    return run


def _inputs(run: PreparedRun) -> object:
    later = (each.current(run.project) for each in (PairRun, ClusterRun))
    return [each and each.pk for each in later], digests_of(run.project).labels


@derived("Count the pairs", _inputs)
def _tallies(run: PreparedRun, folder: Path, rules: GradedRules) -> None:
    with backend_of(run.project):
        *groups, last = _outcomes(run, rules)
        save_value(folder, [*(tallies_over(x, True) for x in groups), tallies_over(last, False)])


@derived("List the pairs", _inputs)
def _pairs(run: PreparedRun, folder: Path, rules: GradedRules) -> None:
    with backend_of(run.project):
        for place, outcomes in enumerate(_outcomes(run, rules)):
            tables = tables_in_order(outcomes.map(Outcome.listed))
            store(tables.stream(), folder / f"{place}.parquet")


def _outcomes(run: PreparedRun, rules: GradedRules) -> list[Partitions[Outcome]]:
    """Gives the outcomes of each level that can work."""
    project, pair_run = run.project, PairRun.current(run.project)
    is_small = open_backend() is IN_MEMORY and not needs_a_job(run.record_count)
    load = _cached_values if is_small else _values
    records, values, pairs = load(run, run.created_at, rules.window_keys)
    opinion = None
    if pair_run and pair_run.schema_version == run.schema_version:
        blocked = stored_scores(pair_run, records).map(attrgetter("pairs"))
        pairs = values.spread(pairs.concat(blocked))
        # The last model that was trained on these pairs, or else the unsupervised one.
        trained = (x for x in runs_on_disk(project) if x.pair_run_id == pair_run.pk)
        scored = next(trained, None) or pair_run
        opinion = stored_scores(scored, records), threshold_of(scored)
    decisions = decisions_of(project)
    labels = constraints_on(
        records, decisions.within(find_records(records, [*decisions.records]).values)
    )
    graded = grade_levels(working_levels(rules, run.records.schema), values, pairs)
    return [outcomes_of(x, x is not graded.last, labels, opinion) for x in graded.gradings.values()]


def _values(
    run: PreparedRun, created_at: object, keys: tuple[str, ...]
) -> tuple[Dataset[Records], Dataset[Values], Partitions[Pairs]]:
    """Loads the records, and pairs them by window keys.

    The time is for the cache's key, since a database that is made anew repeats its ids.
    """
    files, backend = run.records, open_backend()
    # The cache must not point into the files, which an erasure deletes.
    records = in_memory(files.cleaned()) if backend is IN_MEMORY else stored_records(files, backend)
    values = stored_data(run, records, Outputs()).map(lambda x: Values(x.usable, x.prepared))
    return records, values, window_pairs(GradedRules(window_keys=keys, levels=()), values)


_cached_values = lru_cache(1)(_values)


class DecidedPair(NamedTuple):
    pair: RefPair
    pattern: str
    score: float | None
    """This is the learner's score."""


@dataclass(frozen=True)
class DecidedPairs:
    """Lists some pairs of one level. A paginator reads only the slice that it shows."""

    project: Project
    rules: GradedRules
    level: str = ""
    """It is empty for the last level."""
    pattern: str = ""
    only_disagreeing: bool = False

    @cached_property
    def _run(self) -> PreparedRun:
        return _checked_run(self.project, self.rules)

    @cached_property
    def _place_and_level(self) -> tuple[int, Level]:
        levels = enumerate(working_levels(self.rules, self._run.records.schema))
        for place, level in reversed([*levels]):
            if self.level in ("", level.name):
                return place, level
        raise InputError(f"There is no level {quoted(self.level)} that can work here.")

    @property
    def level_name(self) -> str:
        return self._place_and_level[1].name

    @property
    def names(self) -> list[str]:
        return pattern_names(self._place_and_level[1])

    @cached_property
    def _listed(self) -> Listed:
        wanted = [n for n, each in enumerate(self.names) if self.pattern in ("", each)]
        if not wanted:
            raise InputError(f"The level has no pattern {quoted(self.pattern)}.")
        path = _pairs(self._run, self.rules) / f"{self._place_and_level[0]}.parquet"
        disagreeing = " AND disagrees" if self.only_disagreeing else ""
        return Listed(path, where=f"pattern IN {listed(wanted)}{disagreeing}")

    def __len__(self) -> int:
        return len(self._listed)

    def __getitem__(self, part: slice) -> list[DecidedPair]:
        rows = self._listed[part]
        pairs = self._run.records.pairs_at([row["pair"] for row in rows])
        return [
            DecidedPair(pair, self.names[row["pattern"]], row["score"])
            for pair, row in zip(pairs, rows, strict=True)
        ]
