from typing import Any

import msgspec
import pyarrow as pa
from django.db import transaction
from msgspec.structs import replace

from mastering.engine.core.errors import InputError
from mastering.engine.identity.entity_ids import highest_number_among
from mastering.engine.settings import Outputs
from mastering.entities.models import OutputsVersion
from mastering.entities.queries import current_outputs
from mastering.projects.models import Member, Project, Role
from mastering.projects.services.audit import audit
from mastering.sources.queries import required_version, sources_of
from mastering.sources.queries.related import related_specs
from mastering.sources.store import load_sample

_PLAINLY_AN_ID = r"^[A-Za-z0-9][A-Za-z0-9_.:@+-]{0,99}$"
_MOST_DOUBTFUL = 100_000


@transaction.atomic
def change_outputs(manager: Member, **parts: Any) -> Outputs:
    """Saves some parts, and checks only those, so that a faulty one does not bar the rest."""
    manager.require(Role.MANAGER)
    project = manager.project
    project.lock()
    data = required_version(project)
    Outputs(**parts).check(data.schema, related_specs(project))
    before = current_outputs(project)
    after = replace(before, **parts)
    if after != before:
        changed = Outputs(**{x: parts[x] for x in parts if parts[x] != getattr(before, x)})
        load_sample(data).check(changed)
        _check_first_ids(project, changed.first_ids_from)
        spec = msgspec.to_builtins(after)
        if "\\u0000" in msgspec.json.encode(spec).decode():
            raise InputError("A rule cannot hold a null character.")
        version = OutputsVersion.objects.create(
            project=project, schema_version=data, spec=spec, created_by=manager.user
        )
        audit(manager, "rules changed", version=version.pk)
    return after


def _check_first_ids(project: Project, column: str) -> None:
    """Checks the ids to adopt.

    One unfit id would fail the run, so Postgres looks at them all, and picks the doubtful.
    """
    for source in sources_of(project).filter(columns__contains=[column]):
        cell = f"cells__{source.columns.index(column)}"
        filled = source.rows.filter(**{f"{cell}__isnull": False})
        doubtful = filled.exclude(**{f"{cell}__regex": _PLAINLY_AN_ID}).values_list(cell, flat=True)
        highest_number_among(pa.array(doubtful[:_MOST_DOUBTFUL], pa.string()))
