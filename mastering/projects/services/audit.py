from mastering.projects.models import AuditEntry, Member


def audit(member: Member, action: str, **details: object) -> None:
    """Details name things by id, and hold none of a record's values."""
    AuditEntry.objects.create(
        project=member.project, user=member.user, action=action, details=details
    )
