"""Decisions outlive a refresh. Those whose records changed materially get another look."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import pyarrow as pa
from django.db import transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from labeling.clusters.models import Approval
from labeling.clusters.queries import approvals_holding, decisions_of
from labeling.pairs.models import Answer, Label
from labeling.pairs.queries import binding, naming, unverified_answers, verdicts_of
from mastering.engine.core.records import BETWEEN_VALUES, RecordRef, SourceTable
from mastering.engine.core.schema import Schema
from mastering.engine.preparing.text import squeeze
from mastering.engine.reading.differences import rows_with
from mastering.entities.models import Override
from mastering.entities.queries.overrides import overrides
from mastering.projects.models import Member, Project, Role
from mastering.projects.services.audit import audit
from mastering.sources.models import Source
from mastering.sources.queries.parties import names_within
from mastering.sources.services.rows import Patch
from mastering.upkeep.models import Recheck

_LABELS_SHOWN = 5


def flag_decisions(source: Source, patch: Patch, schema: Schema) -> int:
    """Flags the decisions whose records changed materially.

    A filled blank, another spelling or a change in an ignored column is not material.
    """
    decisions = decisions_of(source.project)
    waiting = verdicts_of(unverified_answers(source.project))
    decided = decisions.records.union(*waiting, *(x.refs for x in overrides(source.project)))
    flagged: dict[str, list[list[str]]] = {}
    for spec in (each for each in schema.sources if source.name in (each.name, each.of)):
        keys = pa.array([ref.id for ref in decided if ref.source == spec.name], pa.string())
        feeds = (spec.feeds[each.name] for each in schema.cleaned if each.name in spec.feeds)
        columns = [column for feed in feeds for column in feed.columns]
        leaving, arriving = (rows_with(each, keys) for each in patch)
        changed = dict(_material_changes(leaving, arriving, columns))
        answers = Answer.objects.filter(naming(source.project, [spec.name], [*changed]))
        answers.update(record_changed=True)
        for key, changes in changed.items():
            flagged.setdefault(key, []).extend(changes)
    rechecks = (Recheck(source=source, key=key, changes=x) for key, x in flagged.items())
    return len(Recheck.objects.bulk_create(rechecks))


def _material_changes(
    leaving: SourceTable, arriving: SourceTable, columns: list[str]
) -> Iterator[tuple[str, list[list[str]]]]:
    """Gives each record's id with what has changed in it, or with nothing if it is gone."""
    after = _values(arriving, columns)
    for key, old in _values(leaving, columns).items():
        new = after.get(key)
        changes = [
            [column, *(BETWEEN_VALUES.join(each[column].values()) for each in (old, new))]
            for column in columns
            if new is not None and old[column].keys() - new[column].keys()
        ]
        if changes or new is None:
            yield key, changes


def _values(table: SourceTable, columns: list[str]) -> dict[str, dict[str, dict[str, str]]]:
    """Gives each record's written values by column, under their letters and digits."""
    ids = table.ids.to_pylist()
    found: dict[str, dict[str, dict[str, str]]] = {key: defaultdict(dict) for key in ids}
    for column in columns:
        cells = table.values[column].combine_chunks()
        for key, cell, plain in zip(
            ids, cells.to_pylist(), squeeze(cells).to_pylist(), strict=True
        ):
            if plain:
                found[key][column][plain] = cell
    return found


def open_rechecks(project: Project) -> QuerySet[Recheck]:
    waiting = Recheck.objects.filter(source__project=project, checked_by=None)
    return waiting.select_related("source").order_by("pk")


class Decided(NamedTuple):
    recheck: Recheck
    labels: list[Label]
    answers: list[Answer]
    """These answers wait for a verifier."""
    approval: Approval | None
    overrides: list[Override]


def decided_about(recheck: Recheck) -> Decided:
    project, ref = recheck.source.project, recheck.ref
    names = names_within(recheck.source)
    about_it = naming(project, names, [ref.id])
    approvals = approvals_holding(project, [RecordRef(name, ref.id) for name in names])
    labels = binding(project).filter(about_it).select_related("user")
    answers = unverified_answers(project).filter(about_it, record_changed=True)
    return Decided(
        recheck,
        [*labels.order_by("-trains", "pk")[:_LABELS_SHOWN]],
        [*answers.select_related("user")[:_LABELS_SHOWN]],
        approvals.get(ref) or next(iter(approvals.values()), None),
        [*overrides(project).filter(records__contains=[ref])],
    )


@transaction.atomic
def mark_checked(verifier: Member, recheck_id: int) -> None:
    verifier.require(Role.VERIFIER)
    recheck = get_object_or_404(Recheck, source__project=verifier.project, pk=recheck_id)
    if Recheck.objects.filter(pk=recheck.pk, checked_by=None).update(checked_by=verifier.user):
        audit(verifier, "changed record checked", recheck=recheck.pk)
