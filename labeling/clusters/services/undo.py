"""Undo takes an edit's labels and approvals out of force, and redo puts the same ones back."""

from django.db import transaction
from django.db.models import Q
from django.shortcuts import get_object_or_404

from labeling.clusters import queries
from labeling.clusters.models import Approval, Edit, Grouping
from labeling.clusters.queries.conflicts import conflicts_with
from labeling.pairs.models import Label
from labeling.pairs.queries import labels_on
from labeling.pairs.services.labels import reinstate, withdraw
from mastering.engine.core.decisions import Verdict
from mastering.engine.core.errors import InputError
from mastering.entities.queries.clusters import Clusters
from mastering.entities.services.regrouping import clusters_to_change, regroup_records
from mastering.projects.models import Member
from mastering.projects.services.audit import audit
from mastering.projects.versions import StaleError


@transaction.atomic
def undo_edit(verifier: Member, edit_id: int) -> tuple[Edit, bool]:
    """Undoes an edit, and tells whether the clusters are as before.

    If a run has changed them, they wait.
    """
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


def note_pages(edit: Edit, made_on: str, led_to: str) -> None:
    """Notes the pages of an edit. A new edit also ends its maker's chance to redo."""
    edits = queries.edits(edit.project)
    edits.filter(user=edit.user).exclude(undone_by=None).update(made_on="", led_to="")
    edits.filter(pk=edit.pk).update(made_on=made_on, led_to=led_to)


def _check_nothing_rests_on(edit: Edit) -> None:
    ending = Q(approvals_ended__overlap=edit.approvals_made)
    later = queries.edits(edit.project).filter(pk__gt=edit.pk, undone_by=None)
    records = edit.records
    for each in later.filter(ending | ~Q(before={})):
        if records & each.records or set(each.approvals_ended) & set(edit.approvals_made):
            raise InputError(f"Since then {each.user.username} {each.summary}. Undo that first.")


def _regroup(verifier: Member, clusters: Clusters, edit: Edit) -> bool:
    before, after = edit.groupings
    if (now := _if_grouped_as(clusters, after)) is None:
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
    _put(clusters, now, before, f"{verifier.user.username} undid an edit")
    return True


@transaction.atomic
def redo_edit(verifier: Member, edit_id: int) -> Edit:
    """Redoes an edit, only if it would replace no more than it did the first time."""
    clusters = clusters_to_change(verifier)
    edit = get_object_or_404(queries.edits(verifier.project), pk=edit_id)
    if not edit.undone_by:
        raise StaleError("That edit has not been undone.")
    before, after = edit.groupings
    labels = [*Label.objects.filter(pk__in=edit.labels_made)]
    now = _if_grouped_as(clusters, before)
    if now is None or not (_may_relabel(edit, labels, now) and _may_reapprove(clusters, edit)):
        raise StaleError(
            "Those groups, or the decisions about them, have changed since. Nothing was redone."
        )
    reinstate(verifier, labels)
    Approval.objects.filter(pk__in=edit.approvals_ended).update(in_force=False)
    Approval.objects.filter(pk__in=edit.approvals_made).update(in_force=True)
    if after:
        edit.after = _put(clusters, now, after, f"{verifier.user.username} redid an edit")
        edit.entity_ids = [*{**now, **edit.after}]
    edit.undone_by = None
    edit.save()
    audit(verifier, "edit redone", edit=edit.pk)
    return queries.edits(verifier.project).get(pk=edit.pk)


def _may_relabel(edit: Edit, labels: list[Label], now: Grouping) -> bool:
    replaced = {each.replaces_id for each in labels if each.replaces_id}
    conflicts = conflicts_with(edit.project, now.values(), edit.groupings[1].values())
    there = labels_on(edit.project, [each.pair for each in labels]).values()
    return {each.pk for each in (*there, *conflicts.labels)} == replaced and all(
        each.pk in edit.approvals_ended for each in conflicts.approvals
    )


def _may_reapprove(clusters: Clusters, edit: Edit) -> bool:
    project, made = edit.project, Approval.objects.filter(pk__in=edit.approvals_made)
    of = {ref: pk for pk, records in queries.approved_records(made).items() for ref in records}
    shown = {each.fingerprint for each in clusters.named(edit.entity_ids).values()}
    distinct = (x.pair for x in queries.labels_among(project, of) if x.verdict == Verdict.DISTINCT)
    ended = queries.approvals(project).filter(pk__in=edit.approvals_ended)
    return (
        ended.count() == len(edit.approvals_ended)
        and {*made.values_list("fingerprint", flat=True)} <= shown
        and {*queries.approvals_holding(project, of).values()} <= {*ended}
        and all(of[left] != of[right] for left, right in distinct)
    )


def _if_grouped_as(clusters: Clusters, grouping: Grouping) -> Grouping | None:
    """Gives the same groups under the ids that they have now, if they still stand."""
    ids = set(clusters.entities_of(ref for each in grouping.values() for ref in each).values())
    now = {entity_id: [*clusters.records_of(entity_id).values()] for entity_id in ids}
    is_same = {*map(frozenset, now.values())} == {*map(frozenset, grouping.values())}
    return now if is_same else None


def _put(clusters: Clusters, now: Grouping, then: Grouping, cause: str) -> Grouping:
    elsewhere = clusters.named(then.keys() - now.keys())
    wanted = [None if entity_id in elsewhere else entity_id for entity_id in then]
    made = regroup_records(clusters.run, now, [*then.values()], cause, wanted)
    return {entity_id: [*records] for entity_id, records in made.items()}
