import msgspec
from rest_framework.response import Response

from labeling.clusters import outputs, queries
from labeling.clusters.inputs import NewApproval, NewMerge, NewMove, NewSplit, ThresholdTrial
from labeling.clusters.models import Edit
from labeling.clusters.outputs import ClusterOut, EditOut
from labeling.clusters.queries.queue import ClusterFilter, Queue, Show
from labeling.clusters.queries.surroundings import Surroundings
from labeling.clusters.queries.threshold import ThresholdPreview, preview_threshold
from labeling.clusters.queries.why import Why
from labeling.clusters.services import approvals, edits
from labeling.clusters.services.undo import redo_edit, undo_edit
from labeling.clusters.subjects import listed_clusters, shown_cluster
from mastering.engine.core.records import RecordRef
from mastering.entities.queries import run_or_404
from mastering.entities.queries.clusters import Clusters
from mastering.entities.queries.groups import group_id_of
from mastering.projects.routes import VerifierRoute
from mastering.projects.shapes import Created, Page
from mastering.projects.shapes.common import PairOut, PairQuery, Record, sides
from mastering.sources.queries.records import record_values


class _ClusterRoute(VerifierRoute):
    @property
    def clusters(self) -> Clusters:
        return Clusters(run_or_404(self.project))


class _EditRoute(VerifierRoute):
    conflict = outputs.EditRefusal

    def handle_exception(self, exc: Exception) -> Response:
        response = super().handle_exception(exc)
        if isinstance(exc, edits.ConflictError):
            labels = [
                outputs.OpposedLabelOut.of(each, **sides(each.pair), username=each.user.username)
                for each in exc.conflicts.labels
            ]
            held = [
                outputs.OpposedApprovalOut.of(each, username=each.user.username)
                for each in exc.conflicts.approvals
            ]
            opposed = {"conflicts": exc.conflicts.version, "labels": labels, "approvals": held}
            response.status_code = 409
            response.data |= msgspec.to_builtins(opposed)
        return response


class ClusterList(_ClusterRoute):
    subject = listed_clusters

    def get(self, query: ClusterFilter) -> Page[ClusterOut]:
        queue = Queue(self.clusters, query)
        return self.paged(
            queue.listed(query.show or Show.ALL),
            lambda cluster: ClusterOut.of(cluster, approved=cluster.fingerprint in queue.approved),
        )


class ClusterDetail(_ClusterRoute):
    subject = shown_cluster

    def get(self, entity_id: str) -> outputs.ClusterDetailOut:
        clusters = self.clusters
        cluster, records = clusters.get_or_404(entity_id), clusters.records_of(entity_id)
        approval = queries.approval_of(self.project, cluster)
        return outputs.ClusterDetailOut.of(
            cluster,
            approved=approval is not None,
            group_id=group_id_of(clusters, entity_id),
            mode=approval and approval.mode,
            records=record_values(self.project, [*records.values()]),
            neighbours=[
                outputs.NeighbourOut(entity_id=each.cluster.entity_id, score=each.score)
                for each in Surroundings(clusters, records).neighbours()
            ],
        )


class ClusterApproval(_EditRoute):
    subject = shown_cluster

    def post(self, entity_id: str, body: NewApproval) -> Created[ClusterOut]:
        cluster = approvals.approve_cluster(self.member, entity_id, body.mode, body.fingerprint)
        return ClusterOut.of(cluster, approved=True)

    def delete(self, entity_id: str) -> None:
        approvals.withdraw_approval(self.member, entity_id)


class Approvals(_EditRoute):
    subject = listed_clusters

    def post(self, body: NewApproval, query: ClusterFilter) -> Created[outputs.ApprovedOut]:
        """Approves the clusters that the same query lists."""
        approved, passed = approvals.approve_listed(self.member, query, body.mode)
        return outputs.ApprovedOut(approved=approved, passed_over=passed)


class Split(_EditRoute):
    subject = shown_cluster

    def post(self, entity_id: str, body: NewSplit) -> Created[EditOut]:
        return _edit(
            edits.split_cluster(self.member, entity_id, body.refs, body.fingerprint, body.replacing)
        )


class _JoiningRoute(_EditRoute):
    subject = shown_cluster

    def move(self, entity_id: str, records: list[RecordRef] | None, body: NewMerge) -> EditOut:
        seen = body.fingerprint, body.target_fingerprint
        return _edit(
            edits.move_records(self.member, entity_id, records, body.target, *seen, body.replacing)
        )


class Merge(_JoiningRoute):
    def post(self, entity_id: str, body: NewMerge) -> Created[EditOut]:
        return self.move(entity_id, None, body)


class Move(_JoiningRoute):
    def post(self, entity_id: str, body: NewMove) -> Created[EditOut]:
        return self.move(entity_id, body.refs, body)


class Edits(VerifierRoute):
    def get(self) -> Page[EditOut]:
        return self.paged(queries.edits(self.project), _edit)


class Undo(_EditRoute):
    def post(self, edit_id: int) -> outputs.UndoneEditOut:
        undone, is_restored = undo_edit(self.member, edit_id)
        return outputs.UndoneEditOut.of(_edit(undone), waits_for_a_run=not is_restored)


class Redo(_EditRoute):
    def post(self, edit_id: int) -> EditOut:
        return _edit(redo_edit(self.member, edit_id))


class WhyDetail(_ClusterRoute):
    def get(self, query: PairQuery) -> outputs.WhyOut:
        why = Why(self.clusters, query.pair)
        return outputs.WhyOut(
            entity_ids=why.entities,
            together=why.are_together,
            chain=[outputs.LinkOut(**sides(link.pair), reason=link.reason) for link in why.chain],
            obstacles=[
                outputs.ObstacleOut(
                    reason=x.text, pair=PairOut(**sides(x.pair)) if x.pair else None
                )
                for x in why.obstacles
            ],
            clauses=[
                outputs.FailedClauseOut(clause=clause, failed_terms=terms)
                for clause, terms in why.failed_terms
            ],
            explanation=why.explanation,
        )


class ThresholdPreviews(_ClusterRoute):
    def get(self, query: ThresholdTrial) -> ThresholdPreview:
        return preview_threshold(self.clusters.run, *query.tried)


def _edit(edit: Edit) -> EditOut:
    return EditOut.of(
        edit,
        username=edit.user.username,
        undone=edit.undone_by is not None,
        clusters={x: [*map(Record.of, refs)] for x, refs in edit.groupings[1].items()},
    )
