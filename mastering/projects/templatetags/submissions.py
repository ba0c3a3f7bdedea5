import secrets

from django import template
from django.template.defaulttags import CsrfTokenNode
from django.utils.html import format_html_join

from mastering.projects.submissions import FIELD

register = template.Library()


@register.simple_tag(takes_context=True)
def csrf_token(context: template.Context) -> str:
    """Takes the place of Django's tag, which no form that posts can do without.

    So every form also carries a submission id of its own, and the versions that its page shows.
    """
    fields = {FIELD: secrets.token_urlsafe(16), **(context.get("versions_shown") or {})}
    ours = format_html_join("", '<input type="hidden" name="{}" value="{}">', fields.items())
    return CsrfTokenNode().render(context) + ours
