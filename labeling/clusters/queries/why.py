"""Tells why two records are together, or why they are apart."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, reduce
from itertools import pairwise
from math import log
from typing import NamedTuple

import numpy as np

from labeling.clusters.models import Approval, Edit, Mode
from labeling.clusters.queries import approvals_holding, digests_of, edits, labels_among
from mastering.blocking.models import PairRun
from mastering.blocking.store import load_leaders
from mastering.engine.blocking.blocker import Blocker
from mastering.engine.clustering.groups import Obstacle, Veto
from mastering.engine.clustering.keys import key_links
from mastering.engine.clustering.related import Related
from mastering.engine.clustering.vetoes import vetoes_between
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.core.chains import Links
from mastering.engine.core.decisions import Decisions, RefPair, Verdict
from mastering.engine.core.errors import InputError, quoted
from mastering.engine.core.kinds import in_words, together
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.records import RecordRef
from mastering.engine.core.schema import Tag
from mastering.engine.graded.grading import Grading
from mastering.engine.learning.explanations import Explanation
from mastering.engine.settings import Method
from mastering.entities.graded_store import load_gradings
from mastering.entities.queries import outputs_to_run
from mastering.entities.queries.clusters import Clusters
from mastering.entities.queries.relationships import related_pairs
from mastering.entities.queries.scores import (
    cached_candidates,
    explanation_in,
    pairs_touching,
    scores_of,
)
from mastering.entities.store import load_links

# What a link costs. The cheapest chain is shown, so it has what would hold without the others.
_LOCK, _LABEL, _KEY, _RULE, _SCORE, _LEFT_BY_AN_EDIT, _WEAK_SCORE = 1, 2, 4, 5, 6, 10**4, 10**5
_VETOES = {
    Veto.LOCK: "Both groups are approved, and approved groups are never merged.",
    Veto.SOURCE: "Both hold a record of {}, and a group may hold only one.",
    Veto.SEPARATION: "Their values of the separation key {} differ.",
    Veto.KIND: "One is {}. Only a verified match can join them.",
    Veto.RELATED: "They hold related records, which the merge list keeps apart.",
}


class Link(NamedTuple):
    pair: RefPair
    reason: str
    cost: float


class Reason(NamedTuple):
    text: str
    pair: RefPair | None = None


@dataclass(frozen=True)
class Why:
    clusters: Clusters
    pair: RefPair

    @cached_property
    def entities(self) -> list[str]:
        found = self.clusters.entities_of(self.pair)
        for ref in self.pair:
            if ref not in found:
                source, key = map(quoted, ref)
                raise InputError(f"The current results have no record {key} in {source}.")
        return [found[ref] for ref in self.pair]

    @property
    def are_together(self) -> bool:
        return self.entities[0] == self.entities[1]

    @cached_property
    def chain(self) -> list[Link]:
        """Finds the firmest way from one record to the other."""
        if not self.are_together:
            return []
        best = {x.pair: x for x in sorted(self._links(), key=lambda x: x.cost, reverse=True)}
        graph = Links((*each.pair, each.cost) for each in best.values())
        return [best[RefPair.of(*ends)] for ends in pairwise(graph.chain(*self.pair))]

    @cached_property
    def obstacles(self) -> list[Reason]:
        """Gives what keeps the two apart, the strongest first."""
        return [] if self.are_together else [*self._vetoes()] or [self._too_weak()]

    @cached_property
    def explanation(self) -> Explanation | None:
        return explanation_in(self.clusters.run, self.pair)

    @property
    def stored_score(self) -> float | None:
        return scores_of(self.clusters.run, [self.pair]).get(self.pair)

    @cached_property
    def failed_terms(self) -> list[tuple[str, list[str]]]:
        """Gives each clause, and its terms that the pair does not meet."""
        if (run := self._pair_run) is None or self.are_together:
            return []
        model = run.blocking_version.model
        if model.is_by_keys and not model.group_identical:  # then the other records do not matter
            blocker = Blocker(RecordIndex(run.records.cleaned(np.array([*self._refs]))), model)
        else:
            blocker = _blocker(run, run.created_at)
        (failed,) = blocker.failed_terms(*blocker.records.rows_of(self.pair)[:, None])
        return [*zip(map(str, blocker.model.clauses), failed, strict=True)]

    @property
    def _pair_run(self) -> PairRun | None:
        run = self.clusters.run.pair_run
        return run if run and run.is_upgraded and run.folder.exists() else None

    @cached_property
    def _grading(self) -> Grading | None:
        run = self.clusters.run
        return load_gradings(run)[-1] if run.matching.method is Method.GRADED else None

    @cached_property
    def _members(self) -> dict[int, str]:
        return self.clusters.rows_of(self.entities)

    @cached_property
    def _refs(self) -> dict[int, RecordRef]:
        return self.clusters.run.records.refs_at(self._members)

    def _named(self, pairs: Pairs) -> Iterator[tuple[int, RefPair]]:
        """Yields the place and the names of the pairs that lie within the two clusters."""
        refs, left, right = self._refs, pairs.left, pairs.right
        for at in np.flatnonzero(np.isin(left, [*refs]) & np.isin(right, [*refs])).tolist():
            yield at, RefPair.of(refs[left[at]], refs[right[at]])

    def _scores(self) -> dict[RefPair, float]:
        pairs, scores = pairs_touching(self.clusters.run, self._members)
        return {pair: float(scores[at]) for at, pair in self._named(pairs)}

    def _links(self) -> Iterator[Link]:
        yield from self._links_by_people()
        yield from self._links_by_rules()
        run = self.clusters.run
        # Once a decision has been taken back, a weak score may be all that is left of a link.
        has_same_decisions = (
            digests_of(run.project).inputs.items() <= run.fingerprint.digests.items()
        )
        for pair, score in self._scores().items() if run.pair_run else ():
            if score > run.threshold:
                yield Link(pair, f"a score of {score:.2f}", _SCORE - 20 * log(score))
            elif has_same_decisions:
                mean = "the mean score between two groups that they were in"
                yield Link(pair, f"{mean}; their own is {score:.2f}", _WEAK_SCORE - score)

    @cached_property
    def _locks(self) -> dict[Approval, list[RecordRef]]:
        locked, held = defaultdict(list), approvals_holding(self.clusters.run.project, self._sides)
        for ref, approval in held.items():
            if approval.mode != Mode.MOVABLE:
                locked[approval].append(ref)
        return locked

    def _links_by_people(self) -> Iterator[Link]:
        run, refs = self.clusters.run, [*self._refs.values()]
        for approval, held in self._locks.items():
            reason = f"{approval.user.username}'s approval, which keeps them together"
            yield from self._all_joined(held, reason, _LOCK)
        matches = [x for x in labels_among(run.project, refs) if x.verdict == Verdict.MATCH]
        done = edits(run.project).filter(undone_by=None)
        making = done.filter(labels_made__overlap=[each.pk for each in matches])
        edit_of = {label: edit for edit in making for label in edit.labels_made}
        for label in matches:
            edit = edit_of.get(label.pk)
            verified = f"{label.user.username}'s verified match ({label.origin})"
            yield Link(label.pair, _in_words(edit) if edit else verified, _LABEL)
        since = done.filter(created_at__gt=run.created_at, entity_ids__overlap=self.entities)
        if edit := since.exclude(before={}).first():
            reason = f"{_in_words(edit)}, which left them together until the next run"
            yield from self._all_joined(refs, reason, _LEFT_BY_AN_EDIT)

    def _all_joined(self, refs: list[RecordRef], reason: str, cost: float) -> Iterator[Link]:
        """Links records through one that was asked about, if any, so that no third comes in."""
        hub, *others = sorted(refs, key=lambda ref: ref not in self.pair)
        return (Link(RefPair.of(hub, other), reason, cost) for other in others)

    def _links_by_rules(self) -> Iterator[Link]:
        run, refs = self.clusters.run, [*self._refs.values()]
        cleaned = run.records.cleaned(np.array([*self._refs]))
        for name in cleaned.schema.tagged(Tag.FOREIGN_KEY):
            shared = key_links(cleaned.values[name])
            for left, right in zip(shared.left.tolist(), shared.right.tolist(), strict=True):
                yield Link(RefPair.of(refs[left], refs[right]), f"the foreign key {name}", _KEY)
        if self._pair_run and self._pair_run.blocking_version.model.group_identical:
            leader_of = load_leaders(self._pair_run)
            rows = np.array([row for row in self._refs if leader_of[row] != row], int)
            for _, pair in self._named(Pairs.of(rows, leader_of[rows])):
                yield Link(pair, "being identical once cleaned", _KEY)
        for rule, links in zip(run.matching.rules, load_links(run), strict=True):
            yield from (Link(pair, f"the rule {rule}", _RULE) for _, pair in self._named(links))
        if grading := self._grading:
            for at, pair in self._named(grading.pairs):
                if grading.signs[at] > 0:
                    pattern = grading.level.parsed[grading.pattern_of[at]]
                    yield Link(pair, f"the pattern {pattern.name}", _SCORE)

    @cached_property
    def _sides(self) -> dict[RecordRef, bool]:
        return {
            self._refs[row]: entity == self.entities[0] for row, entity in self._members.items()
        }

    def _crosses(self, pair: RefPair) -> bool:
        return self._sides[pair.left] != self._sides[pair.right]

    def _vetoes(self) -> Iterator[Reason]:
        run = self.clusters.run
        across = [x for x in labels_among(run.project, self._sides) if self._crosses(x.pair)]
        across.sort(key=lambda label: label.pair != self.pair)
        for veto, subject in self._obstacles({each.pair: Verdict(each.verdict) for each in across}):
            if veto is Veto.DISTINCT:
                label = next(each for each in across if each.verdict == Verdict.DISTINCT)
                text = f"{label.user.username} verified a pair between them as distinct"
                yield Reason(f"{text} ({label.origin}).", label.pair)
            else:
                yield Reason(_VETOES[veto].format(subject))
        newer = (x for x in across if x.verdict == Verdict.MATCH and x.pk > run.last_label)
        if match := next(newer, None):
            yield Reason("A verified match between them is newer than the run.", match.pair)

    def _obstacles(self, verdicts: dict[RefPair, Verdict]) -> list[Obstacle]:
        """Asks the engine what keeps the two clusters from merging."""
        run, rows = self.clusters.run, np.array([*self._refs])
        records = run.records.cleaned(rows)
        constraints = Decisions(verdicts, [*self._locks.values()]).among(records)
        if (rules := outputs_to_run(run.project, run.schema_version).merge_list).keep_apart:
            originals = run.records.originals(rows)
            household = rules.household if rules.household in originals.values else ""
            related = Related.among(originals, household, related_pairs(run.project))
            constraints = replace(constraints, related=related.within(np.zeros(len(rows), int)))
        asked, side_of = Pairs.of(*records.rows_of(self.pair)[:, None]), [*self._sides.values()]
        vetoes = vetoes_between(records, asked, np.array(side_of, int), constraints)
        sides = (records.known_kinds[np.equal(side_of, side)] for side in (True, False))
        kinds = " and the other ".join(in_words(int(reduce(together, each))) for each in sides)
        found = (obstacle for obstacle, applies in vetoes.items() if applies.any())
        return [Obstacle(x.veto, kinds) if x.veto is Veto.KIND else x for x in found]

    def _too_weak(self) -> Reason:
        run = self.clusters.run
        if run.pair_run is None:
            passes = (x for x, score in self._scores().items() if score == 1 and self._crosses(x))
            if self._grading and (passing := next(passes, None)):
                return Reason(
                    "A pair between them passes, but as many fit a fail pattern.", passing
                )
            return Reason("No rule links a record of one group with a record of the other.")
        across = {pair: score for pair, score in self._scores().items() if self._crosses(pair)}
        if not across:
            left, right = self.pair
            for source in run.schema_version.schema.sources:
                if source.no_pairs_within and left.source == right.source == source.name:
                    return Reason(f"Records of {source.name} are not compared with each other.")
            return Reason(
                "Blocking found no pair between the two groups, so they were never compared."
            )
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


def _in_words(edit: Edit) -> str:
    return f"{edit.user.username}'s edit ({edit.summary})"


@lru_cache(1)
def _blocker(run: PairRun, created_at: object) -> Blocker:
    return Blocker(cached_candidates(run).index, run.blocking_model)
