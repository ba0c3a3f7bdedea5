from django.contrib.auth.models import User
from django.db import transaction

from mastering.engine.core.errors import InputError, quoted
from mastering.projects.models import Member, Project, Role
from mastering.projects.queries import active_managers
from mastering.projects.services.audit import audit


@transaction.atomic
def create_project(user: User, name: str, seed: int = 0) -> Member:
    project = Project.objects.create(name=name, seed=seed)
    manager = Member.objects.create(project=project, user=user, role=Role.MANAGER)
    audit(manager, "project created")
    return manager


@transaction.atomic
def rename_project(manager: Member, name: str) -> None:
    manager.require(Role.MANAGER)
    manager.project.lock()
    manager.project.name = name
    manager.project.save(update_fields=["name"])
    audit(manager, "project renamed")


@transaction.atomic
def set_member(manager: Member, username: str, role: Role) -> Member:
    """Adds a user to the project, or changes the role of one who is in it."""
    manager.require(Role.MANAGER)
    user = User.objects.filter(username__iexact=username, is_active=True).first()
    if user is None:
        raise InputError(
            f"There is no user {quoted(username)}. An administrator can invite one, on the "
            "Accounts page or with `samewise adduser`."
        )
    manager.project.lock()
    member, _ = Member.objects.update_or_create(
        project=manager.project, user=user, defaults={"role": role}
    )
    _keep_a_manager(manager.project)
    audit(manager, "member set", username=user.username, role=role)
    return member


@transaction.atomic
def remove_member(manager: Member, member: Member) -> None:
    """Removes a member, whose answers, labels and approvals stay."""
    manager.require(Role.MANAGER)
    manager.project.lock()
    member.delete()
    _keep_a_manager(manager.project)
    audit(manager, "member removed", username=member.user.username)


def _keep_a_manager(project: Project) -> None:
    if not active_managers(project).exists():
        raise InputError("A project needs a manager. Make someone else a manager first.")
