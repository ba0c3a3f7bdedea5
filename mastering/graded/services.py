from django.core.files import File
from django.db import transaction
from msgspec.structs import replace

from mastering.engine.core.errors import InputError
from mastering.engine.core.yaml_files import MAX_BYTES
from mastering.engine.graded.files import SHIPPED, read_rules, shipped_file
from mastering.engine.graded.rules import GradedRules
from mastering.engine.settings import Method
from mastering.entities.queries import current_outputs
from mastering.entities.services.settings import change_outputs
from mastering.graded.queries import Use
from mastering.projects.models import Member, Project, Role
from mastering.sources.queries import required_version


def rules_from(project: Project, name: str, file: "File[bytes] | None") -> GradedRules:
    """Reads the rules of a file, or else of a shipped set."""
    if file is None and name not in SHIPPED:
        raise InputError(f"Give a rule file, or name a rule set: {' or '.join(SHIPPED)}.")
    content = shipped_file(name) if file is None else file.read(MAX_BYTES + 1)
    return read_rules(content, required_version(project).schema)


@transaction.atomic
def save_rules(manager: Member, rules: GradedRules, use: Use) -> None:
    manager.require(Role.MANAGER)
    manager.project.lock()
    saved = current_outputs(manager.project).matching
    other = Method.LEARNER if saved.method is Method.GRADED else saved.method
    method = Method.GRADED if use is Use.CLUSTERS else other
    matching = replace(saved, method=method, graded=rules, groups=use is Use.GROUPS)
    change_outputs(manager, matching=matching)
