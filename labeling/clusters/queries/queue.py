"""The lists of clusters that a verifier works through."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

from django import forms
from django.db.models import TextChoices

from labeling.clusters.models import Mode
from labeling.clusters.queries import approvals
from mastering.engine.clustering.risks import Flag
from mastering.entities.queries.clusters import ClusterList, Clusters, texts
from mastering.projects.shapes import Input, about


class Show(TextChoices):
    TO_APPROVE = "to-approve", "To approve"
    APPROVED = "approved", "Approved"
    SINGLE = "single", "Single records"
    ALL = "all", "All"


_PROPOSED = f"flags & {Flag.MODEL_WOULD_MOVE_A_RECORD:d} != 0 AND fingerprint IN (FROM suggesting)"
_WHERE = {
    Show.TO_APPROVE: f"""(fingerprint NOT IN (FROM approved) AND (size > 1 OR flags != 0))
        OR ({_PROPOSED})""",
    Show.APPROVED: "fingerprint IN (FROM approved)",
    Show.SINGLE: "size = 1",
    Show.ALL: "true",
}
_WARNINGS = {0: "None"} | {each.value: each.labels[0] for each in Flag}


class ClusterFilter(Input):
    """A `warning` is the number of a flag, or 0 for the clusters that have none."""

    show: Annotated[Show | None, about(widget=forms.HiddenInput)] = None
    q: Annotated[str, about("Record or entity", max_length=200, widget=forms.SearchInput)] = ""
    warning: Annotated[int | None, about(choices=_WARNINGS, unchosen="Any or none")] = None
    lowest: Annotated[float, about("Mean score from", ge=0, le=1)] | None = None
    largest: Annotated[int, about("Records up to", ge=1, le=10**9)] | None = None

    @property
    def conditions(self) -> list[str]:
        conditions = []
        if self.warning is not None:
            conditions.append(f"flags & {self.warning:d} != 0" if self.warning else "flags = 0")
        if self.lowest is not None:
            conditions.append(f"score >= {self.lowest:f}")
        if self.largest is not None:
            conditions.append(f"size <= {self.largest:d}")
        return conditions


@dataclass(frozen=True)
class Queue:
    clusters: Clusters
    only: ClusterFilter

    @cached_property
    def approved(self) -> dict[str, bool]:
        """For each approved fingerprint, whether a proposed move brings it back."""
        rows = approvals(self.clusters.run.project).values_list(
            "fingerprint", "mode", "was_doubted"
        )
        return {each: mode == Mode.SUGGEST and not doubted for each, mode, doubted in rows}

    def listed(self, show: Show) -> ClusterList:
        tables = {
            "approved": texts(self.approved),
            "suggesting": texts(each for each, suggests in self.approved.items() if suggests),
        }
        where = " AND ".join([f"({_WHERE[show]})", *self.only.conditions])
        return ClusterList(self.clusters, where, tables, self.only.q)
