"""Splits, moves and merges. Each changes the clusters at once, and is kept as labels on pairs."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import product

from django.db import transaction

from labeling.clusters.models import Approval, Edit, Grouping
from labeling.clusters.queries.conflicts import Conflicts, conflicts_with
from labeling.clusters.services import cluster_as_seen
from labeling.pairs.models import Origin
from labeling.pairs.services.labels import settle
from mastering.engine.core.decisions import RefPair, Verdict
from mastering.engine.core.errors import InputError, quoted
from mastering.engine.core.records import RecordRef
from mastering.entities.queries.clusters import Clusters
from mastering.entities.queries.scores import scores_of
from mastering.entities.services.regrouping import clusters_to_change, regroup_records
from mastering.projects.models import Member
from mastering.projects.services.audit import audit

_MOST_PAIRS = 10_000
_PAIRS_THAT_TRAIN = 3

Replacing = bool | str
"""Says whether to replace the decisions that an edit goes against, or only this version's."""
_Group = Sequence[RecordRef]
_Claim = tuple[_Group, _Group, Verdict]


class ConflictError(InputError):
    def __init__(self, conflicts: Conflicts, summary: str) -> None:
        super().__init__(
            f"This goes against earlier decisions (labels: {len(conflicts.labels):,}, approvals: "
            f"{len(conflicts.approvals):,}), so nothing was changed. You can replace them."
        )
        self.conflicts, self.summary = conflicts, summary


@transaction.atomic
def split_cluster(
    verifier: Member,
    entity_id: str,
    records: Collection[RecordRef],
    seen: str | None = None,
    replace: Replacing = False,
) -> Edit:
    """Splits records off. They leave together, as a cluster of their own."""
    clusters = clusters_to_change(verifier)
    before = _grouping(clusters, {entity_id: seen})
    leaving, staying = _parted(before[entity_id], records)
    if not staying:
        raise InputError("Leave at least one record in the group.")
    claims = [(leaving, staying, Verdict.DISTINCT), (leaving[:1], leaving[1:], Verdict.MATCH)]
    summary = f"split {_counted(leaving)} from {entity_id}"
    return _edit(verifier, clusters, before, [staying, leaving], claims, summary, replace)


@transaction.atomic
def move_records(
    verifier: Member,
    entity_id: str,
    records: Collection[RecordRef] | None,
    target: str,
    seen: str | None = None,
    target_seen: str | None = None,
    replace: Replacing = False,
) -> Edit:
    """Moves records. Moving all of them, which None stands for, merges the two clusters."""
    clusters = clusters_to_change(verifier)
    if target == entity_id or (target_seen is None and not clusters.named([target])):
        raise InputError(f"{quoted(target)} is not the id of another group.")
    before = _grouping(clusters, {entity_id: seen, target: target_seen})
    leaving, staying = _parted(before[entity_id], before[entity_id] if records is None else records)
    _check_sources(clusters, leaving, before[target])
    claims = [(leaving, staying, Verdict.DISTINCT), (leaving, before[target], Verdict.MATCH)]
    groups = [group for group in (staying, before[target] + leaving) if group]
    summary = f"merged {entity_id} and {target}"
    if staying:
        summary = f"moved {_counted(leaving)} from {entity_id} to {target}"
    # Where both clusters last, each keeps its id, unless that was published with what has moved.
    wanted = [entity_id, target] if staying else None
    return _edit(verifier, clusters, before, groups, claims, summary, replace, wanted)


def _grouping(clusters: Clusters, seen: dict[str, str | None]) -> Grouping:
    for entity_id, fingerprint in seen.items():
        cluster_as_seen(clusters, entity_id, fingerprint)
    return {entity_id: [*clusters.records_of(entity_id).values()] for entity_id in seen}


def _parted(
    records: list[RecordRef], leaving: Collection[RecordRef]
) -> tuple[list[RecordRef], list[RecordRef]]:
    chosen = set(leaving)
    if not chosen or not chosen.issubset(records):
        raise InputError("Choose at least one record, and only records of this group.")
    return [x for x in records if x in chosen], [x for x in records if x not in chosen]


def _check_sources(clusters: Clusters, arriving: _Group, there: _Group) -> None:
    both = Counter(ref.source for ref in arriving) & Counter(ref.source for ref in there)
    for source in clusters.run.schema_version.schema.sources:
        if source.one_per_cluster and source.name in both:
            raise InputError(
                f"A group may hold only one record of {quoted(source.name)}, so nothing was "
                "changed. Split the other one off first, or have a manager lift the limit."
            )


def _counted(records: _Group) -> str:
    return "1 record" if len(records) == 1 else f"{len(records):,} records"


def _edit(
    verifier: Member,
    clusters: Clusters,
    before: Grouping,
    groups: Sequence[_Group],
    claims: Sequence[_Claim],
    summary: str,
    replace: Replacing,
    wanted_ids: Sequence[str] | None = None,
) -> Edit:
    conflicts = conflicts_with(verifier.project, before.values(), groups)
    if conflicts and replace not in (True, conflicts.version):
        raise ConflictError(conflicts, summary)
    ended = [approval.pk for approval in conflicts.approvals]
    Approval.objects.filter(pk__in=ended).update(in_force=False)
    training, implied = _verdicts(clusters, claims, conflicts)
    made = settle(verifier, training, Origin.EDIT).made
    made += settle(verifier, implied, Origin.EDIT, trains=False).made
    cause = f"{verifier.user.username} {summary}"
    after = regroup_records(clusters.run, before, groups, cause, wanted_ids)
    edit = Edit.objects.create(
        project=verifier.project,
        user=verifier.user,
        summary=summary,
        entity_ids=[*{**before, **after}],
        before=before,
        after=after,
        labels_made=[label.pk for label in made],
        approvals_ended=ended,
    )
    audit(verifier, "clusters edited", edit=edit.pk)
    return edit


def _verdicts(
    clusters: Clusters, claims: Sequence[_Claim], conflicts: Conflicts
) -> tuple[dict[RefPair, Verdict], dict[RefPair, Verdict]]:
    """Parts the verdicts that train from the rest.

    All would drown the labels that people gave one by one.
    """
    training: dict[RefPair, Verdict] = {}
    implied: dict[RefPair, Verdict] = {}
    for ours, theirs, verdict in claims:
        pairs = _pairs_between(ours, theirs)
        scores = scores_of(clusters.run, pairs)
        pairs.sort(key=lambda pair: -scores.get(pair, -1))
        training |= dict.fromkeys(pairs[:_PAIRS_THAT_TRAIN], verdict)
        implied |= dict.fromkeys(pairs[_PAIRS_THAT_TRAIN:], verdict)
    for label in conflicts.labels:
        opposite = Verdict.DISTINCT if label.verdict == Verdict.MATCH else Verdict.MATCH
        (training if label.trains else implied)[label.pair] = opposite
    return training, {pair: said for pair, said in implied.items() if pair not in training}


def _pairs_between(ours: _Group, theirs: _Group) -> list[RefPair]:
    """Gives all the pairs, or for very large groups each record with the other's first."""
    ends = [*product(ours[:1], theirs), *product(ours[1:], theirs[:1])]
    if len(ours) * len(theirs) <= _MOST_PAIRS:
        ends += product(ours[1:], theirs[1:])
    return [RefPair.of(*each) for each in ends]
