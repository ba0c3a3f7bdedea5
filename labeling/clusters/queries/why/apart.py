"""Says what keeps two records apart."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache, reduce
from typing import NamedTuple

import numpy as np

from labeling.clusters.queries import labels_among
from labeling.clusters.queries.why.two_clusters import TwoClusters
from mastering.blocking.models import PairRun
from mastering.engine.blocking.blocker import Blocker
from mastering.engine.clustering.groups import Obstacle, Veto
from mastering.engine.clustering.related import Related
from mastering.engine.clustering.vetoes import vetoes_between
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.core.decisions import Decisions, RefPair, Verdict
from mastering.engine.core.kinds import in_words, together
from mastering.engine.core.pairs import Pairs
from mastering.entities.queries import outputs_to_run
from mastering.entities.queries.relationships import related_pairs
from mastering.entities.queries.scores import (
    cached_candidates,
)

_VETOES = {
    Veto.LOCK: "Both groups are approved, and approved groups are never merged.",
    Veto.SOURCE: "Both hold a record of {}, and a group may hold only one.",
    Veto.SEPARATION: "Their values of the separation key {} differ.",
    Veto.KIND: "One is {}. Only a verified match can join them.",
    Veto.RELATED: "They hold related records, which the merge list keeps apart.",
}


class Reason(NamedTuple):
    text: str
    pair: RefPair | None = None


def reasons_apart(two: TwoClusters) -> list[Reason]:
    """Gives what keeps the two apart, the strongest first."""
    return [] if two.are_together else [*_vetoes(two)] or [_too_weak(two)]


def _vetoes(two: TwoClusters) -> Iterator[Reason]:
    run = two.run
    across = [x for x in labels_among(run.project, two.sides) if two.crosses(x.pair)]
    across.sort(key=lambda label: label.pair != two.pair)
    for veto, subject in _obstacles(two, {each.pair: Verdict(each.verdict) for each in across}):
        if veto is Veto.DISTINCT:
            label = next(each for each in across if each.verdict == Verdict.DISTINCT)
            text = f"{label.user.username} verified a pair between them as distinct"
            yield Reason(f"{text} ({label.origin}).", label.pair)
        else:
            yield Reason(_VETOES[veto].format(subject))
    newer = (x for x in across if x.verdict == Verdict.MATCH and x.pk > run.last_label)
    if match := next(newer, None):
        yield Reason("A verified match between them is newer than the run.", match.pair)


def _obstacles(two: TwoClusters, verdicts: dict[RefPair, Verdict]) -> list[Obstacle]:
    """Asks the engine what keeps the two clusters from merging."""
    run, rows = two.run, np.array([*two.refs])
    records = run.records.cleaned(rows)
    constraints = Decisions(verdicts, [*two.locks.values()]).among(records)
    if (rules := outputs_to_run(run.project, run.schema_version).merge_list).keep_apart:
        originals = run.records.originals(rows)
        household = rules.household if rules.household in originals.values else ""
        related = Related.among(originals, household, related_pairs(run.project))
        constraints = replace(constraints, related=related.within(np.zeros(len(rows), int)))
    asked, side_of = Pairs.of(*records.rows_of(two.pair)[:, None]), [*two.sides.values()]
    vetoes = vetoes_between(records, asked, np.array(side_of, int), constraints)
    sides = (records.known_kinds[np.equal(side_of, side)] for side in (True, False))
    kinds = " and the other ".join(in_words(int(reduce(together, each))) for each in sides)
    found = (obstacle for obstacle, applies in vetoes.items() if applies.any())
    return [Obstacle(x.veto, kinds) if x.veto is Veto.KIND else x for x in found]


def _too_weak(two: TwoClusters) -> Reason:
    run = two.run
    if run.pair_run is None:
        passes = (x for x, score in two.scores().items() if score == 1 and two.crosses(x))
        if two.grading and (passing := next(passes, None)):
            return Reason("A pair between them passes, but as many fit a fail pattern.", passing)
        return Reason("No rule links a record of one group with a record of the other.")
    across = {pair: score for pair, score in two.scores().items() if two.crosses(pair)}
    if not across:
        left, right = two.pair
        for source in run.schema_version.schema.sources:
            if source.no_pairs_within and left.source == right.source == source.name:
                return Reason(f"Records of {source.name} are not compared with each other.")
        return Reason("Blocking found no pair between the two groups, so they were never compared.")
    best, mean = max(across, key=across.__getitem__), sum(across.values()) / len(across)
    if across[best] <= run.threshold:
        text = f"The best score between the groups is {across[best]:.2f}"
    else:
        text = (
            f"The best score between the groups is {across[best]:.2f}, but they join on the "
            f"mean. That is {mean:.2f}, less a little for each pair that has no score, "
            "and large groups may join somewhat below the threshold"
        )
    return Reason(f"{text}. The threshold is {run.threshold:.2f}.", best)


def failed_terms(two: TwoClusters) -> list[tuple[str, list[str]]]:
    """Gives each clause, and its terms that the pair does not meet."""
    if (run := two.pair_run) is None or two.are_together:
        return []
    model = run.blocking_version.model
    if model.is_by_keys and not model.group_identical:  # then the other records do not matter
        blocker = Blocker(RecordIndex(run.records.cleaned(np.array([*two.refs]))), model)
    else:
        blocker = _blocker(run, run.created_at)
    (failed,) = blocker.failed_terms(*blocker.records.rows_of(two.pair)[:, None])
    return [*zip(map(str, blocker.model.clauses), failed, strict=True)]


@lru_cache(1)
def _blocker(run: PairRun, created_at: object) -> Blocker:
    return Blocker(cached_candidates(run).index, run.blocking_model)
