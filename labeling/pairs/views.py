from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.template.response import TemplateResponse

from labeling.pairs import queries
from labeling.pairs.forms import named_pair, named_verdict
from labeling.pairs.models import pair_fields
from labeling.pairs.services.answers import answer_pair, verify_pair
from labeling.pairs.services.questions import lease_question
from labeling.pairs.side_by_side import SideBySide
from mastering.blocking.models import PairRun
from mastering.engine.core.decisions import RefPair
from mastering.engine.core.errors import InputError
from mastering.projects.models import Member, Project, Role
from mastering.projects.pages import back, member_action, member_page

_RECENT_LABELS = 10


@member_page(Role.CURATOR)
def desk(request: HttpRequest, member: Member) -> HttpResponseBase:
    pair = lease_question(member)
    mine = queries.answers(member.project).filter(user=member.user)
    context = {
        "shown": pair and SideBySide.of(member.project, pair),
        "has_pairs": PairRun.current(member.project) is not None,
        "answered": mine.count(),
        "last_answer": mine.last(),
        "works_alone": queries.verifies_own_answers(member),
    }
    return TemplateResponse(request, "pairs/desk.html", context)


@member_action(Role.CURATOR)
def answer(request: HttpRequest, member: Member) -> HttpResponseBase:
    answer_pair(member, named_pair(request.POST), named_verdict(request.POST))
    return redirect("desk", member.project_id)


@member_page(Role.VERIFIER)
def verification_queue(request: HttpRequest, member: Member) -> HttpResponseBase:
    project = member.project
    oldest = queries.unverified_answers(project).first()
    labels = queries.labels(project)
    context = {
        **(_pair_to_verify(project, oldest.pair) if oldest else {}),
        "waiting": queries.pairs_to_verify(project),
        "label_count": labels.count(),
        "recent_labels": labels.select_related("user").reverse()[:_RECENT_LABELS],
    }
    return TemplateResponse(request, "pairs/verify.html", context)


@member_page(Role.VERIFIER)
def any_pair(request: HttpRequest, member: Member) -> HttpResponseBase:
    try:
        context = _pair_to_verify(member.project, named_pair(request.GET))
    except InputError as error:
        raise Http404(str(error)) from error
    return TemplateResponse(request, "pairs/pair.html", context)


@member_action(Role.VERIFIER)
def verify(request: HttpRequest, member: Member) -> HttpResponseBase:
    replaced = verify_pair(member, named_pair(request.POST), named_verdict(request.POST))
    if replaced:
        earlier = f"{replaced.user.username}'s earlier label, {replaced.verdict}"
        messages.warning(request, f"Saved. This replaces {earlier}.")
    return back(request)


def _pair_to_verify(project: Project, pair: RefPair) -> dict[str, Any]:
    answers = queries.answers(project).filter(**pair_fields(pair)).select_related("user")
    verdicts = {each.verdict for each in answers}
    return {
        "shown": SideBySide.of(project, pair),
        "answers": answers,
        "agreed": verdicts.pop() if len(verdicts) == 1 else None,
        "label": queries.label_on(project, pair),
    }
