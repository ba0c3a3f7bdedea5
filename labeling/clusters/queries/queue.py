"""Makes the lists of clusters that a verifier works through."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, NamedTuple

from django import forms
from django.db.models import TextChoices

from labeling.clusters.models import ChangedCluster, Mode
from labeling.clusters.queries import approvals
from labeling.clusters.queries.confidence import confidence_in
from mastering.engine.clustering.risks import Flag
from mastering.entities.queries.clusters import Cluster, ClusterList, Clusters, texts
from mastering.entities.queries.names import names_of
from mastering.projects.shapes import Input, about


class Show(TextChoices):
    DOUBTFUL = "doubtful", "Doubtful"
    TO_APPROVE = "to-approve", "Not yet approved"
    APPROVED = "approved", "Approved"
    SINGLE = "single", "Single records"
    ALL = "all", "All"
    CHANGED = "changed", "Changed by a refresh"

    @property
    def waits(self) -> bool:
        """Tells whether approving a cluster takes it off this list."""
        return self in (Show.DOUBTFUL, Show.TO_APPROVE, Show.CHANGED)


_PROPOSED = f"flags & {Flag.MODEL_WOULD_MOVE_A_RECORD:d} != 0 AND fingerprint IN (FROM suggesting)"
_UNAPPROVED = "fingerprint NOT IN (FROM approved)"
_WHERE = {
    Show.DOUBTFUL: f"({_UNAPPROVED} AND size > 1 AND flags != 0) OR ({_PROPOSED})",
    Show.TO_APPROVE: f"({_UNAPPROVED} AND (size > 1 OR flags != 0)) OR ({_PROPOSED})",
    Show.APPROVED: "fingerprint IN (FROM approved)",
    Show.SINGLE: "size = 1",
    Show.ALL: "true",
    Show.CHANGED: f"{_UNAPPROVED} AND entity_id IN (FROM changed)",
}
_WARNINGS = {0: "No doubt"} | {each.value: each.in_words[0] for each in Flag}


class ClusterFilter(Input):
    """A `warning` is the number of a flag, or 0 for the clusters that have none."""

    show: Annotated[Show | None, about(widget=forms.HiddenInput)] = None
    q: Annotated[str, about("Name, value or id", max_length=200, widget=forms.SearchInput)] = ""
    warning: Annotated[int | None, about("Reason for doubt", choices=_WARNINGS, unchosen="Any")] = (
        None
    )
    lowest: Annotated[float, about("Lowest average score", ge=0, le=1)] | None = None
    largest: Annotated[int, about("Largest group size", ge=1, le=10**9)] | None = None

    def waiting(self, otherwise: Show) -> Show:
        """Gives the list that is asked for if it is one of clusters to approve."""
        return self.show if self.show and self.show.waits else otherwise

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
        """Tells for each approved fingerprint whether a proposed move brings it back."""
        rows = approvals(self.clusters.run.project).values_list(
            "fingerprint", "mode", "was_doubted"
        )
        return {each: mode == Mode.SUGGEST and not doubted for each, mode, doubted in rows}

    def listed(self, show: Show) -> ClusterList:
        tables = {
            "approved": texts(self.approved),
            "suggesting": texts(each for each, suggests in self.approved.items() if suggests),
        }
        if show is Show.CHANGED:
            changed = ChangedCluster.objects.filter(project=self.clusters.run.project)
            tables["changed"] = texts(changed.values_list("entity_id", flat=True))
        where = " AND ".join([f"({_WHERE[show]})", *self.only.conditions])
        return ClusterList(self.clusters, where, tables, self.only.q)


class Named(NamedTuple):
    cluster: Cluster
    name: str
    confidence: float | None
    """This is the confidence of its least sure record. A single record has none here."""


def named(clusters: Clusters, listed: Sequence[Cluster]) -> list[Named]:
    """Gives a page of clusters as a list shows them."""
    ids = [each.entity_id for each in listed]
    names, confidence = names_of(clusters, ids), confidence_in(clusters, ids)
    lowest: dict[str, float] = {}
    for ref, entity_id in clusters.entities_of(confidence).items():
        lowest[entity_id] = min(lowest.get(entity_id, 1), confidence[ref])
    return [Named(each, names[each.entity_id], lowest.get(each.entity_id)) for each in listed]
