"""Each editor answers for its own part of the rules, so that two parts can be edited at once."""

from mastering.entities.models import ClusterRun, Publication
from mastering.entities.queries import current_outputs, run_or_404
from mastering.entities.queries.clusters import Clusters
from mastering.entities.queries.freshness import Freshness
from mastering.entities.queries.overrides import placed_overrides
from mastering.entities.queries.relationships import relationships_digest
from mastering.projects.models import Project
from mastering.projects.versions import State, Subject, last_to, parts_of


@Subject
def saved_rules(project: Project) -> State:
    return _rules(project, parts_of(current_outputs(project)))


@Subject
def saved_matching(project: Project) -> State:
    return _rules(project, parts_of(current_outputs(project).matching))


@Subject
def saved_survivorship(project: Project) -> State:
    return _rules(project, {"the survivorship rules": current_outputs(project).survivorship})


@Subject
def saved_merge_rules(project: Project) -> State:
    return _rules(project, {"the merge list's rules": current_outputs(project).merge_list})


@Subject
def saved_first_ids(project: Project) -> State:
    return _rules(project, {"the column of first ids": current_outputs(project).first_ids_from})


@Subject
def listed_relationships(project: Project) -> State:
    by = last_to(project, "relationships added", "relationships cleared")
    return State({"the relationships": relationships_digest(project)}, by)


@Subject
def shown_overrides(project: Project, entity_id: str) -> State:
    clusters = Clusters(run_or_404(project))
    cluster = clusters.named([entity_id]).get(entity_id)
    own = [each.override for each in placed_overrides(clusters) if each.cluster == cluster]
    values = {f"the override of {each.attribute} by {each.user.username}": each.pk for each in own}
    return State({f"the records of {entity_id}": cluster and cluster.fingerprint, **values})


@Subject
def publishable(project: Project) -> State:
    """Gives both sides of the changes that the Publish page shows."""
    run, published = ClusterRun.current(project), Publication.current(project)
    return State(
        {
            "the run": run and run.number,
            "the results": run and str(Freshness(run).results),
            "the current publication": published and published.number,
        }
    )


def _rules(project: Project, parts: dict[str, object]) -> State:
    return State(parts, last_to(project, "rules changed"))
