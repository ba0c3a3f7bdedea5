"""Tells what each pattern would decide on the project's records, with no run."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from labeling.clusters.queries import decisions_of, digests_of
from mastering.blocking.models import PairRun
from mastering.blocking.store import load_scores
from mastering.engine.backends.dataset import Dataset, in_memory
from mastering.engine.backends.partitions import Partitions
from mastering.engine.core.arrays import Ints
from mastering.engine.core.decisions import RefPair
from mastering.engine.core.errors import InputError, quoted
from mastering.engine.core.pairs import Pairs
from mastering.engine.graded.checking import check_rules, working_levels
from mastering.engine.graded.grading import Grading
from mastering.engine.graded.outcomes import Opinion, Outcome, Tally
from mastering.engine.graded.rules import GradedRules
from mastering.engine.graded.stage import grade_levels
from mastering.engine.graded.values import Values
from mastering.engine.graded.windows import window_pairs
from mastering.entities.models import ClusterRun
from mastering.entities.queries.changes import runs_on_disk
from mastering.entities.queries.scores import threshold_of
from mastering.graded.queries import cleaned_run
from mastering.jobs.models import Job, Kind
from mastering.projects.fingerprints import digest
from mastering.projects.models import Project
from mastering.sources.models import PreparedRun


def outcomes(project: Project, rules: GradedRules) -> list[Outcome]:
    """Gives an outcome for each level that can work."""
    run, pair_run = cleaned_run(project), PairRun.current(project)
    check_rules(rules, run.records.schema)
    if pair_run and pair_run.schema_version != run.schema_version:
        pair_run = None
    gradings = _graded(run, run.created_at, pair_run, rules)
    records = _values(run, run.created_at).whole().records
    labels = decisions_of(project).within(records).among(records)
    opinion = _opinion(pair_run) if pair_run else None
    return [Outcome(each, each is not gradings[-1], labels, opinion) for each in gradings]


def tallies_of(project: Project, rules: GradedRules) -> list[list[Tally]]:
    """Counts each pattern's pairs, for each level that can work."""
    return [each.tallies() for each in outcomes(project, rules)]


def counted_state(project: Project, rules: GradedRules) -> str:
    """Gives a digest of all that the counts rest on."""
    runs = (each.current(project) for each in (PreparedRun, PairRun, ClusterRun))
    return digest([rules, [run and run.pk for run in runs], digests_of(project).labels])


def counting_job(project: Project, rules: GradedRules) -> Job | None:
    """Finds the latest job that counts for these rules, on the project as it is now."""
    jobs = Job.objects.filter(project=project, kind=Kind.PATTERN_COUNTS)
    return jobs.filter(arguments__state=counted_state(project, rules)).order_by("pk").last()


def _opinion(pair_run: PairRun) -> Opinion:
    """Loads the scores of the last model trained on these pairs, or else the unsupervised one."""
    trained = (x for x in runs_on_disk(pair_run.project) if x.pair_run_id == pair_run.pk)
    run = next(trained, None) or pair_run
    return Opinion(*load_scores(run), threshold_of(run))


# The time is in the keys because a database that is made anew repeats its ids.
@lru_cache(1)
def _values(run: PreparedRun, created_at: object) -> Dataset[Values]:
    prepared = run.records.prepared()
    values = Values(prepared.usable(run.records.originals()), prepared.records)
    return in_memory(prepared.records).divided(values)


@lru_cache(1)
def _window_pairs(run: PreparedRun, created_at: object, keys: tuple[str, ...]) -> Partitions[Pairs]:
    return window_pairs(GradedRules(window_keys=keys, levels=()), _values(run, created_at))


@lru_cache(2)
def _graded(
    run: PreparedRun, created_at: object, pair_run: PairRun | None, rules: GradedRules
) -> list[Grading]:
    levels = working_levels(rules, run.records.schema)
    values, pairs = _values(run, created_at), _window_pairs(run, created_at, rules.window_keys)
    if pair_run:
        pairs = values.spread(
            pairs.concat(values.backend.distribute([load_scores(pair_run).pairs]))
        )
    return [each.only() for each in grade_levels(levels, values, pairs).gradings.values()]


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
    def outcome(self) -> Outcome:
        found = [x for x in outcomes(self.project, self.rules) if self.level in ("", x.level.name)]
        if not found:
            raise InputError(f"There is no level {quoted(self.level)} that can work here.")
        return found[-1]

    @cached_property
    def _places(self) -> Ints:
        outcome = self.outcome
        is_wanted = np.array([self.pattern in ("", each) for each in outcome.names])
        if not is_wanted.any():
            raise InputError(f"The level has no pattern {quoted(self.pattern)}.")
        kept = is_wanted[outcome.name_of]
        return np.flatnonzero(kept & outcome.disagree if self.only_disagreeing else kept)

    def __len__(self) -> int:
        return len(self._places)

    def __getitem__(self, part: slice) -> list[DecidedPair]:
        outcome, places = self.outcome, self._places[part]
        pairs = cleaned_run(self.project).records.pairs_at(outcome.pairs.keys[places].tolist())
        names, scores = outcome.name_of[places], outcome.scores[places].tolist()
        return [
            DecidedPair(pair, outcome.names[name], None if np.isnan(score) else score)
            for pair, name, score in zip(pairs, names, scores, strict=True)
        ]
