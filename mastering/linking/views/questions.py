"""Shows one row at a time beside its best candidates, and the answers so far."""

import json
from typing import Any

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import reverse

from mastering.engine.core.errors import InputError
from mastering.engine.linking.links import Question
from mastering.linking import queries
from mastering.linking.inputs import NewLinkAnswer
from mastering.linking.models import LinkAnswer, LinkRun, MasterList
from mastering.linking.queries.finding import find_in_list
from mastering.linking.services.answers import give_answer, take_back
from mastering.projects.models import Member, Role
from mastering.projects.pages import member_action, member_page, page_of
from mastering.projects.shapes.parsing import parse

_ANSWERS_A_PAGE = 50


@member_page(Role.CURATOR)
def question(request: HttpRequest, member: Member) -> HttpResponseBase:
    project, run = member.project, LinkRun.current(member.project)
    waiting = [*queries.open_questions(run)] if run else []
    again = _asked_again(member, request.GET.get("again", "")[:18])
    asked, earlier = (again, None) if again else next(iter(waiting), (None, None))
    context: dict[str, Any] = {
        "run": run,
        "waiting": len(waiting),
        "last": queries.answers_of(project).filter(user=member.user).last(),
    }
    if asked:
        context |= {
            "question": asked,
            "earlier": earlier,
            "values": json.dumps(asked.values),
            "lines": _side_by_side(asked),
        }
    return TemplateResponse(request, "linking/question.html", context)


def _asked_again(member: Member, answer_id: str) -> Question | None:
    """Gives the question of an answer that has just been taken back, which no run has yet."""
    theirs = LinkAnswer.objects.filter(project=member.project, in_force=False)
    gone = theirs.filter(pk=answer_id).first() if answer_id.isdecimal() else None
    listed = MasterList.current(member.project)
    if gone is None or listed is None:
        return None
    row = {name: " ".join(texts) for name, texts in gone.values.items()}
    return Question(0, 0, gone.values, find_in_list(listed, [row])[0].candidates_of(0))


def _side_by_side(asked: Question) -> list[tuple[str, str, list[str | None]]]:
    """Gives a line for each compared column, and then for the list's other filled ones."""
    filled = (name for each in asked.candidates for name, text in each.columns.items() if text)
    return [
        (
            name,
            "\n".join(asked.values.get(name, ())),
            [x.columns.get(name) for x in asked.candidates],
        )
        for name in dict.fromkeys([*asked.values, *filled])
    ]


@member_action(Role.CURATOR)
def answer(request: HttpRequest, member: Member) -> HttpResponseBase:
    try:
        values = json.loads(request.POST.get("values", ""))
    except (ValueError, RecursionError):
        raise InputError("The question did not come back whole. Load the page again.") from None
    given = {name: request.POST.get(name) or None for name in ("match_id", "replaces")}
    rejected = request.POST.getlist("rejected")
    give_answer(member, parse(NewLinkAnswer, {"values": values, "rejected": rejected, **given}))
    return redirect("link-question", member.project_id)


@member_page(Role.CURATOR)
def answers(request: HttpRequest, member: Member) -> HttpResponseBase:
    listed = queries.answers_of(member.project).select_related("user").reverse()
    context = {"page": page_of(request, listed, _ANSWERS_A_PAGE)}
    return TemplateResponse(request, "linking/answers.html", context)


@member_action(Role.CURATOR)
def undo(request: HttpRequest, member: Member, answer_id: int) -> HttpResponseBase:
    take_back(member, answer_id)
    return redirect(f"{reverse('link-question', args=[member.project_id])}?again={answer_id}")
