from labeling.clusters import queries
from mastering.entities.models import ClusterRun
from mastering.entities.queries import run_or_404
from mastering.entities.queries.clusters import Clusters
from mastering.projects.models import Project
from mastering.projects.versions import State, Subject, last_to


@Subject
def shown_cluster(project: Project, entity_id: str) -> State:
    clusters = Clusters(run_or_404(project))
    cluster = clusters.named([entity_id]).get(entity_id)
    records = records_state(clusters, entity_id, cluster.fingerprint if cluster else None)
    approval = queries.approval_of(project, cluster) if cluster else None
    parts = {**records.parts, "its approval": approval.pk if approval else None}
    return State(parts, records.changed_by)


@Subject
def listed_clusters(project: Project) -> State:
    """Gives the state of the list.

    Approving in bulk would also take those whose approval someone has withdrawn since.
    """
    run, edit = ClusterRun.current(project), queries.edits(project).first()
    undone = queries.edits(project).exclude(undone_by=None).count()
    parts = {"the run": run and run.number, "the edits and approvals": [edit and edit.pk, undone]}
    actions = "clusters edited", "approvals changed", "edit undone", "edit redone"
    return State(parts, last_to(project, *actions))


def records_state(clusters: Clusters, entity_id: str, fingerprint: str | None) -> State:
    run = clusters.run
    edits = queries.edits(run.project).filter(entity_ids__contains=[entity_id.replace("\0", "")])
    edit = edits.filter(created_at__gt=run.created_at).first()
    by = edit.undone_by or edit.user if edit else None
    return State({f"the records of {entity_id}": fingerprint}, by)
