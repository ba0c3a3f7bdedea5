from django.contrib.auth.models import User

from mastering.projects.models import AuditEntry, Member
from mastering.projects.rows import insert

EXPORTED = "exported"

Detail = str | int | float | bool | list[int] | None


def audit(member: Member, action: str, **details: Detail) -> None:
    """Details hold none of a record's values. `username` names the person whom it is about."""
    insert([AuditEntry(project=member.project, user=member.user, action=action, details=details)])


def audit_account(by: User | None, action: str, user: User, **details: Detail) -> None:
    AuditEntry.objects.create(
        user=by, action=action, details={"username": user.username, **details}
    )
