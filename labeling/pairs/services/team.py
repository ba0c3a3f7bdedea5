from django.db import transaction

from labeling.pairs.models import Team
from mastering.projects.models import Member, Role
from mastering.projects.services.audit import audit


@transaction.atomic
def set_team(manager: Member, guidelines: str, overlap: int, opinions: int) -> None:
    manager.require(Role.MANAGER)
    manager.project.lock()
    settings = {"guidelines": guidelines, "overlap": overlap, "opinions": opinions}
    Team.objects.update_or_create(project=manager.project, defaults=settings)
    audit(manager, "team settings changed", overlap=overlap, opinions=opinions)
