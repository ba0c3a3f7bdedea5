from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.template.response import TemplateResponse

from labeling.pairs import queries
from labeling.pairs.forms import named_pair, named_verdict, typed_comment
from labeling.pairs.models import Question
from labeling.pairs.services.answers import answer_pair, skip_pair, undo_answer
from labeling.pairs.services.questions import lease_questions
from labeling.pairs.side_by_side import SideBySide, pair_key
from mastering.blocking.models import PairRun
from mastering.engine.core.errors import InputError
from mastering.entities.queries.scores import explanation, scored_run, scores_of
from mastering.projects.models import Member, Role
from mastering.projects.pages import member_action, member_page, or_404
from mastering.sources.queries.records import record_values

_CARDS = 2  # one on show, and the next ready behind it
_RECENT = 6


@member_page(Role.CURATOR)
def desk(request: HttpRequest, member: Member) -> HttpResponseBase:
    project, context = member.project, _state(member)
    if "left_id" in request.GET:
        with or_404():
            pair = named_pair(request.GET)
            again = SideBySide.of(project, pair, "An answer here takes the place of your last.")
        context["cards"] = [again, *(each for each in context["cards"] if each.pair != pair)]
    context |= {
        "has_pairs": PairRun.current(project) is not None,
        "works_alone": queries.verifies_own_answers(member),
        "guidelines": queries.team_of(project).guidelines,
    }
    return TemplateResponse(request, "pairs/desk.html", context)


@member_action(Role.CURATOR)
def answer(request: HttpRequest, member: Member) -> HttpResponseBase:
    """The desk's script gets the next cards back. A plain form goes back to the desk."""
    if "HX-Request" not in request.headers:
        _act(request, member)
        return redirect("desk", member.project_id)
    if request.POST.get("owner", str(member.user_id)) != str(member.user_id):
        raise PermissionDenied("Someone else gave this answer.")
    try:
        _act(request, member)
    except InputError as refusal:
        return HttpResponse(str(refusal), "text/plain; charset=utf-8", 400)
    return TemplateResponse(request, "pairs/desk_update.html", _state(member))


@member_page(Role.CURATOR)
def opinion(request: HttpRequest, member: Member) -> HttpResponseBase:
    with or_404():
        pair = named_pair(request.GET)
        explained = explanation(member.project, pair)
    stored = scores_of(scored_run(member.project), [pair]).get(pair)
    context = {"explanation": explained, "stored_score": stored, "pair": pair}
    return TemplateResponse(request, "pairs/opinion.html", context)


def _act(request: HttpRequest, member: Member) -> None:
    posted = request.POST
    pair, comment = named_pair(posted), typed_comment(posted)
    match posted.get("verdict"):
        case "undo":
            undo_answer(member, pair)
        case "skip":
            skip_pair(member, pair, comment)
        case _:
            receipt = "".join(filter(str.isalnum, posted.get("receipt", "")))[:40]
            answer_pair(member, pair, named_verdict(posted), None, comment, receipt)


def _state(member: Member) -> dict[str, Any]:
    project = member.project
    questions = lease_questions(member, _CARDS)
    mine = queries.answers(project).filter(user=member.user)
    recent = list(mine.reverse()[:_RECENT])
    firsts = record_values(project, [each.pair.left for each in recent])
    return {
        "cards": [SideBySide.of(project, each.pair, each.note) for each in questions],
        "answered": mine.count(),
        "team_answered": queries.answers(project).count(),
        "lacks_a_match": queries.lacks_a_match(project),
        "assigned": Question.objects.filter(project=project, for_user=member.user).count(),
        "recent": [(x, pair_key(x.pair), first) for x, first in zip(recent, firsts, strict=True)],
    }
