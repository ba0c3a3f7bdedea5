"""Makes the table of evidence, with one row for each record that is merged into another."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.clustering.keys import key_entries
from mastering.engine.core.arrays import Ints, first_positions
from mastering.engine.core.decisions import PAIR_COLUMNS, Constraints, Decisions, Signature, Verdict
from mastering.engine.core.keys import Entries
from mastering.engine.core.pairs import Pairs, Scored, pair_keys
from mastering.engine.core.records import Records
from mastering.engine.core.schema import Tag
from mastering.engine.core.values import joined
from mastering.engine.evidence.chains import LinkSets, first_links
from mastering.engine.graded.grading import Grading
from mastering.engine.graded.rules import Category
from mastering.engine.merge_list.keepers import choose_keepers
from mastering.engine.merge_list.rules import Criterion
from mastering.engine.survivorship.entities import Entities, beside

# A chain has as few links as it can. Among such chains, the firmest is shown.
_LINK = 10**6
_VERIFIED, _KEY, _RULE, _SCORE, _APPROVED = (_LINK + 10**4 * rank for rank in range(5))
_WEAK_SCORE, _NO_LINK = 10**3 * _LINK, 10**6 * _LINK
_LONGEST_CHAIN = 6
"""A row names this many records at most. The row of the last of them carries on."""


@dataclass(frozen=True)
class Grounds:
    """Holds all that can have put two records in one cluster."""

    keyed: Records
    """They have the cleaned values of foreign keys, and any groups of identical records."""
    decisions: Decisions
    rule_keys: Mapping[str, Entries]
    """Each equality rule has its keys here."""
    grading: Grading | None = None
    scored: Scored | None = None
    """These are the model's scores, where there is a model."""
    threshold: float = 0
    reasons_for: Callable[[Pairs], pa.Array] | None = None
    """Gives the main reasons for the model's scores."""


def evidence_table(
    entities: Entities, criteria: Sequence[Criterion], grounds: Grounds
) -> tuple[Ints, pa.Table]:
    """Gives the rows in the order of their keepers, and those keepers."""
    originals, cluster_of = entities.originals, entities.cluster_of
    keeper_of = _ends_of_chains(entities, criteria)
    decisions = grounds.decisions.within(originals)
    links = [*_links(grounds, decisions.among(originals), keeper_of)]
    found = first_links(keeper_of, links)
    order = np.argsort(keeper_of[found.rows], kind="stable")
    right, left, kinds = (each[order] for each in found)
    pairs = Pairs(pair_keys(left, right))
    columns = {
        "entity_id": entities.ids.take(cluster_of[right]),
        **dict(zip(PAIR_COLUMNS, originals.names_of(left, right), strict=True)),
        "link": pc.if_else(left == keeper_of[right], "direct", "chain"),
        "chain": _chains(originals, left, right),
        "matched_by": pa.array([each.reason for each in links]).take(kinds),
        **_scores(grounds, pairs),
        **_signatures(originals, decisions, pairs),
    }
    return keeper_of[right], beside(columns, originals.side_by_side(left, right))


def _ends_of_chains(entities: Entities, criteria: Sequence[Criterion]) -> Ints:
    """Gives each record its entity's keeper. One of second parties alone has none, so its first."""
    ends, has_a_row = first_positions(entities.cluster_of), ~entities.originals.is_party
    ends[ends[has_a_row]] = choose_keepers(entities.picker, criteria).keeper_of[has_a_row]
    return ends[first_positions(entities.cluster_of)]


def _links(grounds: Grounds, decided: Constraints, keeper_of: Ints) -> Iterator[LinkSets]:
    records = grounds.keyed
    yield LinkSets.of_pairs(
        "a verified match", decided.matches | decided.implied_matches, _VERIFIED
    )
    for name in records.schema.tagged(Tag.FOREIGN_KEY):
        yield LinkSets.of_keys(f"foreign key: {name}", key_entries(records.values[name]), _KEY)
    if records.leader_of is not None:
        yield LinkSets.of_classes("identical once cleaned", records.leader_of, _KEY)
    for rule, keys in grounds.rule_keys.items():
        yield LinkSets.of_keys(f"rule: {rule}", keys, _RULE)
    if grading := grounds.grading:
        for place, pattern in enumerate(grading.level.parsed):
            if pattern.category is Category.PASS:
                passing = grading.pairs.take(np.flatnonzero(grading.pattern_of == place))
                yield LinkSets.of_pairs(f"pattern {pattern.name}", passing, _SCORE)
    if grounds.scored:
        within = grounds.scored.take(np.flatnonzero(grounds.scored.pairs.share(keeper_of)))
        is_sure = within.scores > grounds.threshold
        for reason, chosen, cost in (
            ("score", is_sure, _SCORE),
            ("the mean score between two groups", ~is_sure, _WEAK_SCORE),
        ):
            pairs, scores = within.take(np.flatnonzero(chosen))
            yield LinkSets.of_pairs(
                reason, pairs, cost + np.round(10**4 * (1 - scores)).astype(int)
            )
    yield LinkSets.of_classes("an approval", decided.binding_lock_of, _APPROVED)
    yield LinkSets.of_classes("what an edit left together", keeper_of, _NO_LINK)


def _chains(records: Records, left: Ints, right: Ints) -> pa.Array:
    """Names the records from each right one to the one that is kept."""
    names = pc.binary_join_element_wise(records.sources, records.ids, " ")
    next_of = np.full(len(records) + 1, -1)
    next_of[right] = left
    steps, at = [], right
    for _ in range(_LONGEST_CHAIN):
        steps.append(names.take(pa.array(at, mask=at < 0)))
        at = next_of[at]
    return joined([*steps, pc.if_else(at >= 0, "…", pa.scalar(None, pa.string()))], " > ")


def _scores(grounds: Grounds, pairs: Pairs) -> dict[str, pa.Array]:
    """Gives a pair that was never scored, or that rules decided, neither score nor reasons."""
    scored = grounds.scored or Scored.none()
    at = scored.pairs.find(pairs)
    scores = np.append(scored.scores, np.nan)[at].astype(float).round(4)
    reasons = pa.nulls(len(pairs), pa.string())
    if grounds.reasons_for:
        explained = Pairs(np.sort(pairs.keys[at >= 0]))
        reasons = grounds.reasons_for(explained).take(pa.array(explained.find(pairs), mask=at < 0))
    return {"score": pa.array(scores, from_pandas=True), "reasons": reasons}


def _signatures(records: Records, decisions: Decisions, pairs: Pairs) -> dict[str, pa.Array]:
    """Names whoever verified the pair, or else approved a cluster that holds both its records."""
    verdicts = (decisions.implied | decisions.verdicts).items()
    unmatched = {pair for pair, verdict in verdicts if verdict is not Verdict.MATCH}
    signed = {refs: each for refs, each in decisions.signatures.items() if refs not in unmatched}
    sizes = np.array([*map(len, signed)], int)
    rows = records.rows_of([ref for refs in signed for ref in refs])
    signer_of = np.repeat(np.arange(len(signed)), sizes)
    in_a_pair = sizes[signer_of] == 2

    labelled = pa.array(pair_keys(rows[in_a_pair][0::2], rows[in_a_pair][1::2]))
    by_label = pa.array(signer_of[in_a_pair][0::2]).take(pc.index_in(pairs.keys, labelled))
    approval_of = np.full(len(records), -1)
    approval_of[rows[~in_a_pair]] = signer_of[~in_a_pair]
    shared = np.where(pairs.share(approval_of), approval_of[pairs.left], -1)
    signers = pc.coalesce(by_label, pa.array(shared, mask=shared < 0))
    return {
        name: pa.array([each[place] or None for each in signed.values()], pa.string()).take(signers)
        for place, name in enumerate(Signature._fields)
    }
