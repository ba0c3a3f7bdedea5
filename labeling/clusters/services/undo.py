from django.db import transaction
from django.db.models import Q
from django.shortcuts import get_object_or_404

from labeling.clusters import queries
from labeling.clusters.models import Approval, Edit
from labeling.clusters.queries.conflicts import conflicts_with
from labeling.pairs.models import Label
from labeling.pairs.services.labels import withdraw
from mastering.engine.core.errors import InputError
from mastering.entities.queries.clusters import Clusters
from mastering.entities.services.regrouping import clusters_to_change, regroup_records
from mastering.projects.models import Member
from mastering.projects.services.audit import audit


@transaction.atomic
def undo_edit(verifier: Member, edit_id: int) -> tuple[Edit, bool]:
    """Also returns whether the clusters are as before. If a run has changed them, they wait."""
    clusters = clusters_to_change(verifier)
    edit = get_object_or_404(queries.edits(verifier.project), pk=edit_id)
    if edit.undone_by:
        raise InputError(f"{edit.undone_by.username} has undone that already.")
    _check_nothing_rests_on(edit)
    withdraw(verifier, edit.labels_made)
    Approval.objects.filter(pk__in=edit.approvals_made).update(in_force=False)
    is_restored = not edit.before or _regroup(verifier, clusters, edit)
    ended = queries.approved_records(Approval.objects.filter(pk__in=edit.approvals_ended))
    held = queries.approvals_holding(edit.project, [x for each in ended.values() for x in each])
    free = [approval for approval, records in ended.items() if held.keys().isdisjoint(records)]
    Approval.objects.filter(pk__in=free).update(in_force=True)
    edit.undone_by = verifier.user
    edit.save(update_fields=["undone_by"])
    audit(verifier, "edit undone", edit=edit.pk)
    return edit, is_restored


def _check_nothing_rests_on(edit: Edit) -> None:
    ending = Q(approvals_ended__overlap=edit.approvals_made)
    later = queries.edits(edit.project).filter(pk__gt=edit.pk, undone_by=None)
    records = edit.records
    for each in later.filter(ending | ~Q(before={})):
        if records & each.records or set(each.approvals_ended) & set(edit.approvals_made):
            raise InputError(f"Since then {each.user.username} {each.summary}. Undo that first.")


def _regroup(verifier: Member, clusters: Clusters, edit: Edit) -> bool:
    before, after = edit.groupings
    ids = set(clusters.entities_of(edit.records).values())
    now = {entity_id: [*clusters.records_of(entity_id).values()] for entity_id in ids}
    if {*map(frozenset, now.values())} != {*map(frozenset, after.values())}:
        return False
    conflicts = conflicts_with(edit.project, now.values(), before.values())
    opposed: list[Label | Approval] = [*conflicts.labels, *conflicts.approvals]
    for each in opposed:
        if each.created_at > edit.created_at:
            decided = "approved" if isinstance(each, Approval) else "labelled"
            raise InputError(
                f"Since then {each.user.username} has {decided} these records, and undoing would "
                "go against that. Nothing was changed."
            )
    elsewhere = clusters.named(before.keys() - ids)
    wanted = [None if entity_id in elsewhere else entity_id for entity_id in before]
    cause = f"{verifier.user.username} undid an edit"
    regroup_records(clusters.run, now, [*before.values()], cause, wanted)
    return True
