from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.template.response import TemplateResponse

from labeling.pairs import queries
from labeling.pairs.forms import named_pair, named_verdict, ticked_pairs, typed_comment
from labeling.pairs.queries import review
from labeling.pairs.services.answers import return_answers
from labeling.pairs.services.labels import verify_chosen, verify_pairs
from labeling.pairs.side_by_side import SideBySide
from mastering.engine.core.decisions import Verdict
from mastering.projects.models import Member, Project, Role
from mastering.projects.pages import back, member_action, member_page, or_404, page_of

_PAIRS_A_PAGE = 25
_CHAINS_A_PAGE = 10
_OPPOSITES: dict[Verdict | None, Verdict] = {
    Verdict.MATCH: Verdict.DISTINCT,
    Verdict.DISTINCT: Verdict.MATCH,
}


@member_page(Role.VERIFIER)
def verification_queue(request: HttpRequest, member: Member) -> HttpResponseBase:
    project = member.project
    waiting = review.waiting_pairs(project)
    page = page_of(request, waiting, _PAIRS_A_PAGE)
    context = {
        **(_to_verify(project, waiting[0]) if waiting else {}),
        "page": page,
        "states": review.with_records(project, list(page)),
        "label_count": queries.labels(project).count(),
    }
    return TemplateResponse(request, "pairs/verify.html", context)


@member_page(Role.VERIFIER)
def any_pair(request: HttpRequest, member: Member) -> HttpResponseBase:
    project = member.project
    with or_404():
        (state,) = review.states_of(project, [named_pair(request.GET)])
        context = _to_verify(project, state)
    context["history"] = review.history(project, state.pair)
    return TemplateResponse(request, "pairs/pair.html", context)


@member_page(Role.VERIFIER)
def contradictions(request: HttpRequest, member: Member) -> HttpResponseBase:
    project = member.project
    page = page_of(request, review.contradicting_chains(project), _CHAINS_A_PAGE)
    chains = [review.with_records(project, review.states_of(project, chain)) for chain in page]
    return TemplateResponse(request, "pairs/contradictions.html", {"page": page, "chains": chains})


@member_action(Role.VERIFIER)
def verify(request: HttpRequest, member: Member) -> HttpResponseBase:
    pair, comment = named_pair(request.POST), typed_comment(request.POST)
    if request.POST.get("verdict") == "return":
        _say_returned(request, return_answers(member, [pair], comment))
        return back(request)
    for replaced in verify_pairs(member, {pair: named_verdict(request.POST)}, comment).overturned:
        earlier = f"{replaced.user.username}'s earlier label, {replaced.verdict}"
        messages.warning(request, f"Saved. This replaces {earlier}.")
    if any(pair in chain for chain in review.contradicting_chains(member.project)):
        messages.warning(request, "That label contradicts others. See Contradictions.")
    return back(request)


@member_action(Role.VERIFIER)
def verify_ticked(request: HttpRequest, member: Member) -> HttpResponseBase:
    ticked, comment = ticked_pairs(request.POST), typed_comment(request.POST)
    match request.POST.get("verdict"):
        case "return":
            _say_returned(request, return_answers(member, [x.pair for x in ticked], comment))
            return back(request)
        case "confirm":
            chosen = [(each, each.proposed) for each in ticked if each.proposed]
        case "overturn":
            chosen = [(x, _OPPOSITES[x.proposed]) for x in ticked if x.proposed in _OPPOSITES]
        case _:
            chosen = [(each, named_verdict(request.POST)) for each in ticked]
    count = verify_chosen(member, chosen, comment)
    messages.success(request, f"Pairs verified: {count:,}.")
    if left := len(ticked) - count:
        reasons = "they have no one verdict to act on, or someone has just labelled them"
        messages.warning(request, f"Pairs left as they were: {left:,}. Either {reasons}.")
    return back(request)


def _say_returned(request: HttpRequest, count: int) -> None:
    messages.success(request, f"Answers returned for another look: {count:,}.")


def _to_verify(project: Project, state: review.PairState) -> dict[str, Any]:
    return {"shown": SideBySide.of(project, state.pair), "state": state}
