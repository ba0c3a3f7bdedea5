from typing import Any

import msgspec
from django.db import transaction
from msgspec.structs import replace

from mastering.engine.core.errors import InputError
from mastering.engine.settings import Outputs
from mastering.entities.models import OutputsVersion
from mastering.entities.queries import current_outputs
from mastering.projects.models import Member, Role
from mastering.projects.services.audit import audit
from mastering.sources.queries import required_version


@transaction.atomic
def change_outputs(manager: Member, **parts: Any) -> Outputs:
    """Only the parts given are checked, so that one that a renaming broke does not bar the rest."""
    manager.require(Role.MANAGER)
    project = manager.project
    project.lock()
    Outputs(**parts).check(required_version(project).schema)
    before = current_outputs(project)
    after = replace(before, **parts)
    if after != before:
        spec = msgspec.to_builtins(after)
        if "\\u0000" in msgspec.json.encode(spec).decode():
            raise InputError("A rule cannot hold a null character.")
        version = OutputsVersion.objects.create(project=project, spec=spec, created_by=manager.user)
        audit(manager, "rules changed", version=version.pk)
    return after
