"""Finds the earlier decisions that a new grouping of some records would go against."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from labeling.clusters.models import Approval
from labeling.clusters.queries import approvals_holding, labels_among
from labeling.pairs.models import Label
from mastering.engine.core.decisions import Verdict
from mastering.engine.core.records import RecordRef
from mastering.projects.models import Project
from mastering.projects.versions import State

Groups = Iterable[Collection[RecordRef]]


class Conflicts(NamedTuple):
    labels: list[Label]
    approvals: list[Approval]

    def __bool__(self) -> bool:
        return bool(self.labels or self.approvals)

    @property
    def version(self) -> str:
        return State({name: [x.pk for x in rows] for name, rows in self._asdict().items()}).version


def conflicts_with(project: Project, before: Groups, after: Groups) -> Conflicts:
    old, new = (
        {ref: n for n, group in enumerate(each) for ref in group} for each in (before, after)
    )
    labels = []
    for label in labels_among(project, old):
        (left, right), is_match = label.pair, label.verdict == Verdict.MATCH
        if (old[left] == old[right]) == is_match != (new[left] == new[right]):
            labels.append(label)

    # An approval is broken if records that it held together part, or if they meet another's.
    ends, meetings = defaultdict(set), defaultdict(set)
    for ref, approval in approvals_holding(project, old).items():
        ends[approval, old[ref]].add(new[ref])
        meetings[new[ref]].add((approval, old[ref]))
    broken = {approval for (approval, _), groups in ends.items() if len(groups) > 1}
    for met in meetings.values():
        theirs, origins = map(set, zip(*met, strict=True))
        if len(theirs) > 1 and len(origins) > 1:
            broken |= theirs
    return Conflicts(labels, sorted(broken, key=lambda approval: approval.pk))
