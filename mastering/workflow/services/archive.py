"""Ends a project's life: once archived it is read-only, and only then can it be deleted."""

import shutil

from django.db import transaction

from mastering.engine.core.errors import InputError
from mastering.jobs.queries import active_kinds
from mastering.projects.models import AuditEntry, Member, Role
from mastering.projects.services.audit import EXPORTED, audit


@transaction.atomic
def set_archived(manager: Member, is_archived: bool) -> None:
    _lock_while_idle(manager)
    manager.project.is_archived = is_archived
    manager.project.save(update_fields=["is_archived"])
    audit(manager, "project archived" if is_archived else "project reopened")


@transaction.atomic
def delete_project(manager: Member) -> None:
    _lock_while_idle(manager)
    project, folder = manager.project, manager.project.folder
    project.refresh_from_db()
    if not project.is_archived:
        raise InputError("Archive the project before you delete it.")
    audit(manager, "project deleted", name=project.name)
    # Who took copies of the data matters after the data has gone.
    for entry in AuditEntry.objects.filter(
        project=project, action__in=(EXPORTED, "project deleted")
    ):
        entry.project, entry.details = None, {"project": project.pk, **entry.details}
        entry.save()
    shutil.rmtree(project.scratch, ignore_errors=True)
    project.delete()
    transaction.on_commit(lambda: shutil.rmtree(folder, ignore_errors=True), robust=True)


def _lock_while_idle(manager: Member) -> None:
    manager.require(Role.MANAGER)
    if active_kinds(manager.project):
        raise InputError("The project has a job under way. Wait for it, or cancel it.")
    manager.project.lock()
