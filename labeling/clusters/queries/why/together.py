"""Finds the chain of links that holds two records together."""

from collections.abc import Iterator
from itertools import pairwise
from math import log
from typing import NamedTuple

import numpy as np

from labeling.clusters.models import Edit
from labeling.clusters.queries import digests_of, edits, labels_among
from labeling.clusters.queries.why.two_clusters import TwoClusters
from mastering.blocking.store import load_leaders
from mastering.engine.clustering.keys import key_links
from mastering.engine.core.chains import LinkGraph
from mastering.engine.core.decisions import RefPair, Verdict
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.records import RecordRef
from mastering.engine.core.schema import Tag
from mastering.entities.store import load_links

# What a link costs. The cheapest chain is shown, so it has what would hold without the others.
_LOCK, _LABEL, _KEY, _RULE, _SCORE, _LEFT_BY_AN_EDIT, _WEAK_SCORE = 1, 2, 4, 5, 6, 10**4, 10**5


class Link(NamedTuple):
    pair: RefPair
    reason: str
    cost: float


def firmest_chain(two: TwoClusters) -> list[Link]:
    """Finds the firmest way from one record to the other."""
    if not two.are_together:
        return []
    best = {x.pair: x for x in sorted(_links(two), key=lambda x: x.cost, reverse=True)}
    graph = LinkGraph((*each.pair, each.cost) for each in best.values())
    return [best[RefPair.of(*ends)] for ends in pairwise(graph.chain(*two.pair))]


def _links(two: TwoClusters) -> Iterator[Link]:
    yield from _links_by_people(two)
    yield from _links_by_rules(two)
    run = two.run
    # Once a decision has been taken back, a weak score may be all that is left of a link.
    has_same_decisions = digests_of(run.project).inputs.items() <= run.fingerprint.digests.items()
    for pair, score in two.scores().items() if run.pair_run else ():
        if score > run.threshold:
            yield Link(pair, f"a score of {score:.2f}", _SCORE - 20 * log(score))
        elif has_same_decisions:
            mean = "the mean score between two groups that they were in"
            yield Link(pair, f"{mean}; their own is {score:.2f}", _WEAK_SCORE - score)


def _links_by_people(two: TwoClusters) -> Iterator[Link]:
    run, refs = two.run, [*two.refs.values()]
    for approval, held in two.locks.items():
        reason = f"{approval.user.username}'s approval, which keeps them together"
        yield from _all_joined(two, held, reason, _LOCK)
    matches = [x for x in labels_among(run.project, refs) if x.verdict == Verdict.MATCH]
    done = edits(run.project).filter(undone_by=None)
    making = done.filter(labels_made__overlap=[each.pk for each in matches])
    edit_of = {label: edit for edit in making for label in edit.labels_made}
    for label in matches:
        edit = edit_of.get(label.pk)
        verified = f"{label.user.username}'s verified match ({label.origin})"
        yield Link(label.pair, _in_words(edit) if edit else verified, _LABEL)
    since = done.filter(created_at__gt=run.created_at, entity_ids__overlap=two.entities)
    if edit := since.exclude(before={}).first():
        reason = f"{_in_words(edit)}, which left them together until the next run"
        yield from _all_joined(two, refs, reason, _LEFT_BY_AN_EDIT)


def _all_joined(
    two: TwoClusters, refs: list[RecordRef], reason: str, cost: float
) -> Iterator[Link]:
    """Links records through one that was asked about, if any, so that no third comes in."""
    hub, *others = sorted(refs, key=lambda ref: ref not in two.pair)
    return (Link(RefPair.of(hub, other), reason, cost) for other in others)


def _links_by_rules(two: TwoClusters) -> Iterator[Link]:
    run, refs = two.run, [*two.refs.values()]
    cleaned = run.records.cleaned(np.array([*two.refs]))
    for name in cleaned.schema.tagged(Tag.FOREIGN_KEY):
        shared = key_links(cleaned.values[name])
        for left, right in zip(shared.left.tolist(), shared.right.tolist(), strict=True):
            yield Link(RefPair.of(refs[left], refs[right]), f"the foreign key {name}", _KEY)
    if two.pair_run and two.pair_run.blocking_version.model.group_identical:
        leader_of = load_leaders(two.pair_run)
        rows = np.array([row for row in two.refs if leader_of[row] != row], int)
        for _, pair in two.named(Pairs.of(rows, leader_of[rows])):
            yield Link(pair, "being identical once cleaned", _KEY)
    for rule, links in zip(run.matching.rules, load_links(run), strict=True):
        yield from (Link(pair, f"the rule {rule}", _RULE) for _, pair in two.named(links))
    if grading := two.grading:
        for at, pair in two.named(grading.pairs):
            if grading.signs[at] > 0:
                pattern = grading.level.parsed[grading.pattern_of[at]]
                yield Link(pair, f"the pattern {pattern.name}", _SCORE)


def _in_words(edit: Edit) -> str:
    return f"{edit.user.username}'s edit ({edit.summary})"
