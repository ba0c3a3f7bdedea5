"""Removes the decisions and lists that name an erased record. Those on other records stay."""

from typing import Any

import pyarrow as pa
from django.apps import apps

from labeling.clusters.models import Approval, ApprovedRecord, Edit
from labeling.clusters.queries import approved_records
from labeling.pairs.models import AboutPair, LabelImport
from labeling.pairs.queries import naming
from labeling.training.models import Audit
from mastering.engine.core.records import RecordRef
from mastering.engine.identity.fingerprints import fingerprint
from mastering.engine.survivorship.entities import CLUSTER_COLUMNS
from mastering.entities.models import ClusterRun, EntityEvent, Override, Relationship
from mastering.entities.services.ledger import erase_from_ledger
from mastering.projects.models import Project
from mastering.upkeep.erasing.scope import Scope, events_naming


def tables_about_pairs() -> list[Any]:
    """Finds the tables about pairs, so that no new one is missed.

    Each comes before those that it may refer to.
    """
    return [each for each in apps.get_models() if issubclass(each, AboutPair)][::-1]


def remove_mentions(project: Project, source: str, keys: list[str]) -> None:
    named = [[source, key] for key in keys]
    for model in (*tables_about_pairs(), Relationship):
        model.objects.filter(naming(project, [source], keys)).delete()
    LabelImport.objects.filter(project=project).delete()
    _shrink_approvals(project, source, keys)

    for override in Override.objects.filter(project=project):
        if (kept := _without(override.records, named)) != override.records:
            override.records = kept
            override.save() if kept else override.delete()
    for edit in Edit.objects.filter(project=project).exclude(before={}):
        if _mentions(edit.before, named):
            edit.before, edit.after = (
                {entity: kept for entity, x in each.items() if (kept := _without(x, named))}
                for each in (edit.before, edit.after)
            )
            edit.save()
    for audit in Audit.objects.filter(project=project):
        audit.sample = [{**x, "sample": _without(x["sample"], named)} for x in audit.sample]
        audit.save()
    for run in ClusterRun.objects.filter(project=project):
        run.overruled = _without(run.overruled, named)
        if run.report_spec:
            run.report_spec["doubts"] = _without(run.report_spec["doubts"], named)
        run.save()


def remove_from_ledger(project: Project, scope: Scope) -> None:
    """Removes the records before the erasure's own run, which would hand their ids on."""
    rows = [ref._asdict() for ref in scope.records]
    rows += [{**x._asdict(), "entity_id": y} for x in scope.outgrown for y in scope.entity_ids]
    schema = pa.schema(dict.fromkeys(CLUSTER_COLUMNS, pa.string()))
    erase_from_ledger(project, pa.Table.from_pylist(rows, schema))


def remove_from_history(project: Project, refs: list[RecordRef]) -> None:
    """Removes the records after the erasure's own run, which notes that the ids lost them."""
    for event in events_naming(EntityEvent.objects.filter(project=project), refs):
        event.records = [ref for ref in event.refs if ref not in refs]
        event.save()


def _shrink_approvals(project: Project, source: str, keys: list[str]) -> None:
    """Takes records out of approvals. Those that are left are still approved."""
    held = ApprovedRecord.objects.filter(approval__project=project, source=source, key__in=keys)
    touched = Approval.objects.filter(pk__in=[*held.values_list("approval", flat=True)])
    held.delete()
    left = approved_records(touched)
    for approval in touched:
        approval.fingerprint = fingerprint(left[approval.pk])
        approval.in_force &= bool(left[approval.pk])
        approval.save()


def _without(items: list[Any], named: list[list[str]]) -> list[Any]:
    return [each for each in items if not _mentions(each, named)]


def _mentions(data: object, named: list[list[str]]) -> bool:
    """Tells whether stored JSON names a record.

    In stored JSON a record is a list of its source and id, or an object with them.
    """
    if isinstance(data, dict):
        is_one = [data.get("source"), data.get("id")] in named
        return is_one or _mentions([*data.values()], named)
    return isinstance(data, list) and (data in named or any(_mentions(x, named) for x in data))
