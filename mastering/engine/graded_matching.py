"""Matching by graded rules, and the steps that follow any method: suppressions, then groups."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from mastering.engine.clustering.cluster import Overruled, cluster
from mastering.engine.core.decisions import Decisions, RefPair
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.progress import Progress, part_of, unwatched
from mastering.engine.graded.checking import working_levels
from mastering.engine.graded.grading import Grading
from mastering.engine.graded.linking import SUSPECT_SCORE, Graded, around, grade_levels, groups_by
from mastering.engine.graded.values import Values
from mastering.engine.graded.windows import usable_keys, window_pairs
from mastering.engine.matching import Data, Matches, links_by_rule, recluster
from mastering.engine.merge_list.related import Related
from mastering.engine.merge_list.rules import MergeRules
from mastering.engine.settings import Matching, Method, Outputs


def match_by_grades(
    data: Data,
    settings: Matching,
    blocked: Callable[[], Pairs],
    has_blocking_model: bool,
    decisions: Decisions,
    progress: Progress = unwatched,
) -> Matches:
    """The pairs of the blocking model join those of the window keys, or stand in for them."""
    rules, records = settings.graded, data.prepared
    assert rules
    settings.check(records.schema)  # an attribute may have been renamed since the rules were saved
    values, levels = Values(data.usable, records), working_levels(rules, records.schema)
    progress("Building window keys", 0)
    pairs = window_pairs(rules, values, part_of(progress, 0, 0.3))
    if has_blocking_model or not usable_keys(rules, records.schema):
        pairs |= blocked()
    graded = grade_levels(levels, values, pairs, part_of(progress, 0.3, 0.8))
    progress("Clustering", 0.8)
    links = links_by_rule(data, settings.rules)
    clustering = recluster(records, *graded.ballots, links, decisions, threshold=0)
    return Matches(graded.last.pairs, graded.scores, links, clustering, SUSPECT_SCORE, None, graded)


def finished(
    data: Data,
    matches: Matches,
    outputs: Outputs,
    decisions: Decisions,
    relationships: Sequence[RefPair],
    progress: Progress = unwatched,
) -> Matches:
    if outputs.merge_list.keep_apart:
        progress("Keeping related records apart", 0)
        matches = kept_apart(data, matches, outputs.merge_list, decisions, relationships)
    graded = matches.graded
    if outputs.matching.groups and outputs.matching.method is not Method.GRADED:
        graded = _groups_alone(data, outputs.matching, matches.pairs, part_of(progress, 0.4, 1))
    if graded is None:
        return matches
    cluster_of = matches.clustering.cluster_of
    group_of = cluster_of if graded.group_of is None else around(graded.group_of, cluster_of)
    return replace(matches, graded=graded, group_of=group_of)


def _groups_alone(data: Data, settings: Matching, known: Pairs, progress: Progress) -> Graded:
    assert settings.graded
    settings.check(data.prepared.schema)
    level, values = settings.graded.levels[0], Values(data.usable, data.prepared)
    progress(f"Grading pairs: {level.name}", 0)
    pairs = window_pairs(settings.graded, values)
    grading = Grading.of(level, values, pairs if len(pairs) else known)
    return Graded((grading,), groups_by(grading, data.prepared))


def kept_apart(
    data: Data,
    matches: Matches,
    rules: MergeRules,
    decisions: Decisions,
    relationships: Sequence[RefPair],
) -> Matches:
    """Only related records that meet become constraints, which keeps those few."""
    records, clustering, links = data.prepared, matches.clustering, matches.rule_links
    related = Related.among(data.originals, rules.household, relationships)
    constraints = decisions.among(records)
    by_rules = Pairs.union(links).components(len(records)) if links else None
    pairs, scores = matches.graded.ballots if matches.graded else (matches.pairs, matches.scores)
    threshold = 0 if matches.graded else matches.threshold
    while len(met := related.within(clustering.cluster_of) - constraints.related):
        constraints = replace(constraints, related=constraints.related | met)
        clustering = cluster(records, pairs, scores, constraints, threshold, by_rules)
    lost = np.flatnonzero(related.listed.share(clustering.cluster_of))
    ends = zip(related.listed.left[lost].tolist(), related.listed.right[lost].tolist(), strict=True)
    overruled = [Overruled(*each, "relationship", "a verified match or approval") for each in ends]
    return replace(
        matches, clustering=replace(clustering, overruled=clustering.overruled + overruled)
    )
