"""Makes a sample project of invented customers, made through the same services as any other."""

import tempfile
from pathlib import Path

from django.contrib.auth.models import User
from django.core.files import File
from django.db import transaction

from mastering.engine.evaluation.customers import generate_customers
from mastering.engine.reading.options import ReadOptions
from mastering.jobs.models import Job, Kind
from mastering.jobs.services import start_job
from mastering.projects.queries import memberships
from mastering.projects.services.projects import create_project
from mastering.sources.services.imports import start_import

_NAME = "Demo: invented customers"
_PEOPLE = 800


@transaction.atomic
def add_demo(user: User) -> Job | None:
    """Builds the demo and gives its last job, or None if the user has the demo already."""
    if memberships(user).filter(project__name=_NAME).exists():
        return None
    manager = create_project(user, _NAME)
    with tempfile.TemporaryDirectory() as folder:
        for path in generate_customers(_PEOPLE, seed=0).write(Path(folder)):
            with path.open("rb") as file:
                start_import(manager, File(file), path.stem, ReadOptions(id_column="id"))
    return start_job(manager, Kind.RESOLUTION)
