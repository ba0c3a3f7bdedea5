"""Makes the merge list. A cluster has one record to keep, so no record is both kept and dropped."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.backends.shuffles import NO_ROWS
from mastering.engine.clustering.related import Related
from mastering.engine.core.arrays import Floats, Ints, Mask
from mastering.engine.core.decisions import Constraints
from mastering.engine.core.keys import Entries
from mastering.engine.core.pairs import Pairs, pair_keys
from mastering.engine.core.records import Records
from mastering.engine.graded.grading import Grading
from mastering.engine.graded.rules import Category
from mastering.engine.merge_list.agreement import Agreements
from mastering.engine.merge_list.keepers import choose_keepers
from mastering.engine.merge_list.rules import MergeRules
from mastering.engine.reading.record_pairs import MERGE_COLUMNS
from mastering.engine.survivorship.picking import Picker


@dataclass(frozen=True)
class Evidence:
    """Holds why a run's records are together."""

    pairs: Pairs
    scores: Floats
    threshold: float
    rule_links: Mapping[str, Pairs]
    """Each equality rule has its links here."""
    grading: Grading | None
    report: pa.Table
    """This comes from `pattern_report`."""


class MergeList(NamedTuple):
    rows: pa.Table
    suppressed: pa.Table
    """Lists the records that would be dropped but for a relationship or a distinct."""
    keepers: tuple[Ints, ...]
    """Each of the two tables has the keeper of every row."""


def merge_list(
    picker: Picker,
    entity_of: pa.Array,
    rules: MergeRules,
    related: Related,
    constraints: Constraints,
    evidence: Evidence,
) -> MergeList:
    """Makes the list, with its rows in the order of the keepers."""
    prepared, cluster_of = picker.prepared.records, picker.cluster_of
    rules.check(picker.originals.schema)
    keeper_of, reasons = choose_keepers(picker, rules.criteria)
    everyone, verified = np.arange(len(prepared)), _verified_sets(constraints)

    # A person's word that two records are the same outranks a relationship between them.
    conflicts = related.within(cluster_of)
    conflicts = Pairs(conflicts.keys[~conflicts.share(verified)])
    # Only a distinct that is newer than the clusters can lie inside one.
    distincts = constraints.distincts | constraints.implied_distincts
    conflicts |= Pairs(distincts.keys[distincts.share(cluster_of)])
    standing = (keeper_of != everyone).astype(int) + (verified != verified[keeper_of])
    suppressor_of = suppressors(conflicts, standing * len(everyone) + everyone)

    others = np.flatnonzero(keeper_of != everyone)
    others = others[np.argsort(keeper_of[others], kind="stable")]
    drop, spared = others[suppressor_of[others] < 0], others[suppressor_of[others] >= 0]
    keep, found = keeper_of[drop], Agreements(prepared, keeper_of[drop], drop)
    at = evidence.pairs.find(Pairs(pair_keys(keep, drop)))
    scores = np.append(evidence.scores, np.nan)[at].astype(float)
    report = evidence.report
    posteriors = report["posterior"].take(pc.index_in(found.texts, report["pattern"]))
    rows = {
        **_names(prepared, MERGE_COLUMNS, keep, drop),
        "reason": reasons.take(drop),
        "entity_id": entity_of.take(drop),
        "pattern": found.texts.take(found.kind_of),
        "probability": pc.coalesce(
            pa.array(scores.round(4), from_pandas=True), posteriors.take(found.kind_of)
        ),
        "matched_by": _matched_by(keep, drop, scores, verified, evidence),
    }
    parted, relatives = _kept_apart(picker, rules, related, evidence)
    spared, relatives = np.append(spared, parted), np.append(suppressor_of[spared], relatives)
    order = np.lexsort([spared, keeper_of[relatives]])
    spared, relatives = spared[order], relatives[order]
    barred = Pairs(pair_keys(relatives, spared))
    causes = [each.find(barred) >= 0 for each in (distincts, related.listed)]
    in_words = ["a verified distinct", "a listed relationship", f"the same {rules.household}"]
    columns = (*MERGE_COLUMNS[:2], "source", "id", "related_source", "related_id")
    suppressed = {
        **_names(prepared, columns, keeper_of[relatives], spared, relatives),
        "reason": pa.array(in_words).take(np.select(causes, [0, 1], 2)),
        "entity_id": entity_of.take(spared),
    }
    return MergeList(pa.table(rows), pa.table(suppressed), (keep, keeper_of[relatives]))


def _kept_apart(
    picker: Picker, rules: MergeRules, related: Related, evidence: Evidence
) -> tuple[Ints, Ints]:
    """Gives the records that match a relative in another cluster, each with that relative."""
    cluster_of, size = picker.cluster_of, len(picker.cluster_of)
    if not len(related.rows):
        return NO_ROWS, NO_ROWS
    passing = Pairs(evidence.pairs.keys[evidence.scores > evidence.threshold])
    links = [passing, *evidence.rule_links.values(), Entries(np.arange(size), cluster_of).chains()]
    set_of = Pairs.union(links).components(size)
    pairs = related.within(set_of)
    pairs = Pairs(pairs.keys[~pairs.share(cluster_of)])
    # The one that would have been dropped is the one that is left off.
    as_one = Picker(picker.originals, picker.prepared, set_of, picker.formats)
    is_with_keeper = cluster_of == cluster_of[choose_keepers(as_one, rules.criteria).keeper_of]
    is_turned = is_with_keeper[pairs.right]
    parted, firsts = np.unique(np.where(is_turned, pairs.left, pairs.right), return_index=True)
    return parted, np.where(is_turned, pairs.right, pairs.left)[firsts]


def _names(records: Records, columns: tuple[str, ...], *ends: Ints) -> dict[str, pa.Array]:
    return dict(zip(columns, records.names_of(*ends), strict=True))


def _verified_sets(constraints: Constraints) -> Ints:
    """Gives one number to the records that people have matched, merged or approved together."""
    return constraints.put_together.components(len(constraints.lock_of))


def _matched_by(
    keep: Ints, drop: Ints, scores: Floats, verified: Ints, evidence: Evidence
) -> pa.Array:
    """Names the strongest thing that joins each two records."""
    causes = {"a person's decision": verified[keep] == verified[drop]}
    for rule, links in evidence.rule_links.items():
        set_of = links.components(len(verified))
        causes[f"rule: {rule}"] = set_of[keep] == set_of[drop]
    if grading := evidence.grading:
        at = grading.pairs.find(Pairs(pair_keys(keep, drop)))
        pattern_of = np.append(grading.pattern_of, -1)[at]
        for place, pattern in enumerate(grading.level.parsed):
            if pattern.category is Category.PASS:
                causes[f"pattern {pattern.name}"] = pattern_of == place
    else:
        causes["score"] = scores > evidence.threshold
    strongest = np.select([*causes.values()], [*range(len(causes))], len(causes))
    return pa.array([*causes, "other records or keys"]).take(strongest)


def suppressors(related: Pairs, rank: Ints) -> Ints:
    """Gives each record the listed one that keeps it off the list, or -1.

    Records are listed in order of rank, each unless it is related to one that is listed already.
    So no two related records are merged, and suppressing one pair loses no other.
    """
    is_ordered: Mask = rank[related.left] < rank[related.right]
    earlier = np.where(is_ordered, related.left, related.right)
    later = np.where(is_ordered, related.right, related.left)
    found = np.full(len(rank), -1)
    while len(earlier):
        is_listed = ~np.isin(earlier, later)
        found[later[is_listed]] = earlier[is_listed]
        is_open = (found[earlier] < 0) & (found[later] < 0)
        earlier, later = earlier[is_open], later[is_open]
    return found
