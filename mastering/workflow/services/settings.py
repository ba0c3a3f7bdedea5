from django.core.files import File
from django.db import transaction
from msgspec import structs

from mastering.blocking.models import BlockingVersion
from mastering.blocking.services import save_model
from mastering.engine.core.yaml_files import MAX_BYTES
from mastering.engine.settings.file import read_settings
from mastering.entities.models import OutputsVersion
from mastering.entities.services.settings import change_outputs
from mastering.projects.models import Member, Role
from mastering.projects.services.audit import audit
from mastering.related.services import take_totals
from mastering.sources.models import SchemaVersion
from mastering.sources.queries import required_version, sources_of
from mastering.sources.queries.related import related_specs, related_tables
from mastering.sources.services.schema import save_schema
from mastering.sources.store import load_table


@transaction.atomic
def import_settings(manager: Member, file: "File[bytes]", confirmation: str = "") -> None:
    """All or nothing. The seed and the way each file was read stay as they are."""
    manager.require(Role.MANAGER)
    given = read_settings(file.read(MAX_BYTES + 1))
    manager.project.lock()
    version = required_version(manager.project)
    for spec in given.settings.related_tables:
        if table := related_tables(manager.project).filter(name=spec.name).first():
            take_totals(manager, table, spec.sums, spec.latest)
    sources = {each.name: load_table(each).values for each in sources_of(manager.project)}
    settings = given.fitted(sources, version.schema, related_specs(manager.project))
    replaced = [SchemaVersion, OutputsVersion, *[BlockingVersion] * bool(settings.blocking)]
    save_schema(manager, settings.schema, confirmation, replaced=replaced)
    if settings.blocking:
        save_model(manager, settings.blocking)
    change_outputs(manager, **structs.asdict(settings.outputs))
    audit(manager, "settings imported")
