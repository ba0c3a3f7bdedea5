from typing import Any

from django.http import HttpRequest, HttpResponseBase
from django.template.response import TemplateResponse

from labeling.pairs import queries
from labeling.pairs.forms import named_pair
from labeling.pairs.models import Page
from labeling.pairs.queries import review
from labeling.pairs.queries.steps import offers
from labeling.pairs.side_by_side import SideBySide
from mastering.engine.core.decisions import RefPair
from mastering.projects.models import Member, Role
from mastering.projects.pages import member_page, or_404, page_of

_PAIRS_A_PAGE = 25
_CHAINS_A_PAGE = 10


@member_page(Role.VERIFIER)
def verification_queue(request: HttpRequest, member: Member) -> HttpResponseBase:
    project = member.project
    waiting = review.waiting_pairs(project)
    page = page_of(request, waiting, _PAIRS_A_PAGE)
    states = review.with_records(project, list(page))
    context = {
        **(_to_verify(member, waiting[0]) if waiting else {}),
        **verifying_on(member, Page.QUEUE),
        "page": page,
        "states": states,
        "label_count": queries.labels(project).count(),
    }
    return TemplateResponse(request, "pairs/verify.html", context)


@member_page(Role.VERIFIER)
def any_pair(request: HttpRequest, member: Member) -> HttpResponseBase:
    project = member.project
    with or_404():
        (state,) = review.states_of(project, [named_pair(request.GET)])
        context = _to_verify(member, state)
    context |= verifying_on(member, Page.PAIR, state.pair)
    context["history"] = review.history(project, state.pair)
    return TemplateResponse(request, "pairs/pair.html", context)


@member_page(Role.VERIFIER)
def contradictions(request: HttpRequest, member: Member) -> HttpResponseBase:
    project = member.project
    page = page_of(request, review.contradicting_chains(project), _CHAINS_A_PAGE)
    chains = [review.with_records(project, review.states_of(project, chain)) for chain in page]
    return TemplateResponse(request, "pairs/contradictions.html", {"page": page, "chains": chains})


def verifying_on(member: Member, page: Page, pair: RefPair | None = None) -> dict[str, Any]:
    """Gives what every page needs on which labels are given."""
    return {
        "step_page": page,
        "offers": offers(member, page, pair),
        "guidelines": queries.team_of(member.project).guidelines,
    }


def _to_verify(member: Member, state: review.PairState) -> dict[str, Any]:
    review.with_records(member.project, [state])
    return {"shown": SideBySide.of(member.project, state.pair, state.records), "state": state}
