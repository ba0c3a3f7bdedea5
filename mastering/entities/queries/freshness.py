"""Gives the fingerprints of clusters, golden records and publications, and why they are stale."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

from mastering.blocking.queries import pairs_fingerprint
from mastering.engine.settings import Method, Outputs
from mastering.entities.models import ClusterRun, Publication
from mastering.entities.queries import column_to_adopt, current_outputs, needs_pairs, outputs_to_run
from mastering.entities.queries.clusters import Clusters
from mastering.entities.queries.overrides import overrides
from mastering.entities.queries.relationships import relationships, relationships_digest
from mastering.projects.fingerprints import DecisionDigests, Fingerprint, Input, RowsDigest, digest
from mastering.projects.models import Project
from mastering.sources.queries import current_schema, records_fingerprint
from mastering.sources.queries.related import related_tables

_OF_AN_OVERRIDE = ("attribute_number", "value", "entity_id", "records")


@dataclass(frozen=True)
class Freshness:
    """Tells whether a run, and all that is made from it, is current.

    It reads once, so make another after a change.
    """

    run: ClusterRun

    @classmethod
    def of(cls, project: Project) -> Self | None:
        run = ClusterRun.current(project)
        return cls(run) if run else None

    @cached_property
    def why_stale(self) -> str:
        """Says why the clusters, golden records and downloads are stale, if they are."""
        return self.run.fingerprint.why_not(self.next_run)

    def why_unpublished(self, publication: Publication | None) -> str:
        """Says why a publication lacks these results. It is empty if it has them, however stale."""
        if publication is None:
            return "none is published"
        if not publication.inputs:  # it was already behind when this release was installed
            return "the results have changed"
        return publication.fingerprint.why_not(self.results)

    def why_behind(self, publication: Publication | None) -> str:
        """Says why a publication is stale, if it is."""
        return self.why_stale or self.why_unpublished(publication) if publication else ""

    @cached_property
    def next_run(self) -> Fingerprint:
        """Gives the fingerprint that a run would get now, after any stale earlier stage."""
        project = self.run.project
        earlier = pairs_fingerprint if needs_pairs(project) else records_fingerprint
        more = {
            Input.FORMAT: str(ClusterRun.newest_format()),
            Input.RULES: digest(self._outputs.matching.in_effect),
            **side_inputs(project, outputs_to_run(project), self._decisions),
        }
        if column := column_to_adopt(project, self.run):
            more[Input.ADOPTION] = column
        return earlier(project) | more

    @cached_property
    def clusters(self) -> Fingerprint:
        """Gives the fingerprint of the clusters as they stand, with their ids and edits."""
        return self.run.fingerprint | {
            Input.MODEL: digest(self.run.model_spec),
            Input.CLUSTERS: digest(Clusters(self.run).grouping),
        }

    @cached_property
    def golden(self) -> Fingerprint:
        project = self.run.project
        names = [each.name for each in current_schema(project).attributes]
        overridden = overrides(project).aggregate(all=RowsDigest(*_OF_AN_OVERRIDE))
        related = [each.fingerprint for each in related_tables(project)]
        return self.clusters | {
            Input.SURVIVORSHIP: digest(self._outputs.survivorship, names),
            **({Input.RELATED: digest(related)} if related else {}),
            Input.OVERRIDES: digest(overridden),
        }

    @cached_property
    def results(self) -> Fingerprint:
        """Gives the fingerprint of all that can be downloaded or published.

        The merge list follows decisions at once.
        """
        related, decided = relationships_digest(self.run.project), self._decisions.inputs.values()
        return self.golden | {Input.MERGE_LIST: digest(self._outputs.merge_list, related, *decided)}

    @cached_property
    def _outputs(self) -> Outputs:
        return current_outputs(self.run.project)

    @cached_property
    def _decisions(self) -> DecisionDigests:
        return DecisionDigests.of(self.run.project)


def side_inputs(project: Project, outputs: Outputs, decisions: DecisionDigests) -> dict[Input, str]:
    """Gives what a cluster run follows beside its records, pairs and rules."""
    inputs, listing = decisions.inputs, outputs.merge_list
    if outputs.matching.method is Method.LEARNER:
        inputs[Input.TRAINING] = digest(decisions.labels, decisions.approvals)
    if listing.keep_apart and (listing.household or relationships(project).exists()):
        inputs[Input.KEPT_APART] = digest(listing.household, relationships_digest(project))
    return inputs
