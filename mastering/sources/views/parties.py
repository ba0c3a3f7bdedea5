from typing import Any

from django.http import HttpRequest, HttpResponseBase
from django.template.response import TemplateResponse

from mastering.engine.core.errors import quoted
from mastering.engine.core.kinds import Kind
from mastering.projects.models import Member, Role
from mastering.projects.pages import done, error_shown_in, member_page
from mastering.projects.shapes.parsing import parse_posted
from mastering.sources import queries
from mastering.sources.inputs import NewParty
from mastering.sources.services.parties import add_party, remove_party
from mastering.sources.subjects import saved_schema


@member_page(Role.MANAGER, subject=saved_schema)
def parties(request: HttpRequest, member: Member) -> HttpResponseBase:
    posted, context = request.POST, dict[str, Any]()
    if request.method == "POST":
        with error_shown_in(context):
            if name := posted.get("remove"):
                remove_party(member, name, posted.get("confirm", ""))
                return done(request, member, f"{quoted(name)} is no longer matched.", "parties")
            party = parse_posted(request, NewParty).party
            added = add_party(member, party, posted.get("confirm", ""))
            return done(request, member, f"{quoted(added.name)} will be matched too.", "parties")

    schema = queries.current_schema(member.project)
    context |= {
        "parties": schema.parties,
        "sources": queries.sources_of(member.project),
        "kinds": (Kind.ORGANISATION, Kind.PERSON),
        "posted": posted,
        "ticked": posted.getlist("columns"),
    }
    return TemplateResponse(request, "sources/parties.html", context)
