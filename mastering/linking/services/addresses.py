"""OpenRefine sends no header, so it gets an address that lets its holder search one project.

The address is signed for an API token but does not reveal it. Revoking the token ends it.
"""

from django.http import Http404
from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac

from mastering.projects.models import ApiToken, Member
from mastering.projects.queries import member_or_404
from mastering.projects.services.tokens import issue_token


def make_address(member: Member) -> None:
    if not address_of(member):
        issue_token(member.user, _token_name(member), by=member.user)


def address_of(member: Member) -> str:
    token = ApiToken.objects.filter(user=member.user, name=_token_name(member)).first()
    if token is None:
        return ""
    signature = _signature(token, member.project_id)
    return reverse("reconcile", args=[member.project_id, token.pk, signature])


def holder_or_404(project_id: int, token_id: int, signature: str) -> Member:
    token = ApiToken.objects.filter(pk=token_id, user__is_active=True).first()
    if token is None or not constant_time_compare(signature, _signature(token, project_id)):
        raise Http404
    return member_or_404(token.user, project_id)


def _token_name(member: Member) -> str:
    return f"OpenRefine, project {member.project_id}"


def _signature(token: ApiToken, project_id: int) -> str:
    return salted_hmac("reconcile", f"{project_id} {token.digest}", algorithm="sha256").hexdigest()
