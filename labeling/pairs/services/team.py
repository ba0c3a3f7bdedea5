from django.db import transaction

from labeling.pairs.models import Team
from labeling.pairs.queries import open_questions
from labeling.pairs.services.moves import rearrange
from mastering.projects.models import Member, Role
from mastering.projects.services.audit import audit


@transaction.atomic
def set_team(
    manager: Member, guidelines: str | None, overlap: int | None, opinions: int | None
) -> None:
    """Saves the team's settings. What is None stays as it is."""
    manager.require(Role.MANAGER)
    manager.project.lock()
    given = {"guidelines": guidelines, "overlap": overlap, "opinions": opinions}
    changed = {name: value for name, value in given.items() if value is not None}
    team, _ = Team.objects.update_or_create(project=manager.project, defaults=changed)
    # With a smaller overlap, some second opinions are no longer wanted.
    rearrange(manager.project, {each.pair for each in open_questions(manager.project)})
    audit(manager, "team settings changed", overlap=team.overlap, opinions=team.opinions)
