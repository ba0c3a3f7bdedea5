from http import HTTPStatus
from typing import Any, NamedTuple

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.views.decorators.cache import never_cache

from labeling.pairs import life, queries, shown
from labeling.pairs.forms import named_pair
from labeling.pairs.inputs import DeskAnswer, DeskButton, DeskOwner
from labeling.pairs.life import Move
from labeling.pairs.models import Label, Page, Question
from labeling.pairs.queries.progress import audit_progress, headway_of
from labeling.pairs.queries.steps import offers, wording
from labeling.pairs.services.answers import answer_pair, skip_pair
from labeling.pairs.services.questions import lease_questions
from labeling.pairs.side_by_side import SideBySide
from labeling.pairs.standing import standings
from labeling.pairs.views.steps import retrace_if_asked
from mastering.blocking.models import PairRun
from mastering.engine.core.decisions import RefPair, Verdict
from mastering.engine.core.errors import InputError
from mastering.entities.queries.scores import explanation, scored_run, scores_of
from mastering.projects.models import Member, Role
from mastering.projects.pages import member_action, member_page, or_404
from mastering.projects.shapes.parsing import parse_posted
from mastering.projects.versions import StaleError
from mastering.sources.queries.records import RecordValues, record_names, record_values

_CARDS = 2  # one on show, and the next ready behind it
_RECENT = 6


class Card(NamedTuple):
    shown: SideBySide
    version: str
    note: str
    label: Label | None
    """It is given only to someone whose answer would replace it."""
    move: Move = Move.ANSWER
    comment: str = ""
    may_skip: bool = True

    @property
    def summaries(self) -> dict[str, str]:
        """Says what Undo calls each button's step until the server has it."""
        pair = self.shown.pair
        said = {each.value: wording(self.move, each, pair) for each in Verdict}
        return said | {"skip": wording(Move.SKIP, "", pair)}


@never_cache
@member_page(Role.CURATOR)
def desk(request: HttpRequest, member: Member) -> HttpResponseBase:
    project, context = member.project, _state(member)
    if "left_id" in request.GET and not project.is_archived:
        with or_404():
            again = _card_to_change(member, named_pair(request.GET), context["works_alone"])
        others = (each for each in context["cards"] if each.shown.pair != again.shown.pair)
        context["cards"] = [again, *others]
    context |= {
        "has_pairs": PairRun.current(project) is not None,
        "guidelines": queries.team_of(project).guidelines,
    }
    return TemplateResponse(request, "pairs/desk.html", context)


@never_cache
@member_page(Role.CURATOR)
def update(request: HttpRequest, member: Member) -> HttpResponseBase:
    return TemplateResponse(request, "pairs/desk_update.html", _state(member))


@member_action(Role.CURATOR, changes_archived=True)
def answer(request: HttpRequest, member: Member) -> HttpResponseBase:
    """Takes an answer.

    The desk's script is led to the next cards, and is told of any refusal in plain text.
    """
    if "HX-Request" not in request.headers:
        _act(request, member)
        return redirect("desk", member.project_id)
    try:
        _act(request, member)
    except PermissionDenied as refusal:
        return _in_plain_text(refusal, HTTPStatus.FORBIDDEN)
    except StaleError as refusal:
        return _in_plain_text(refusal, HTTPStatus.CONFLICT)
    except InputError as refusal:
        return _in_plain_text(refusal, HTTPStatus.BAD_REQUEST)
    return redirect("desk-update", member.project_id)


@member_page(Role.CURATOR)
def opinion(request: HttpRequest, member: Member) -> HttpResponseBase:
    with or_404():
        pair = named_pair(request.GET)
        explained = explanation(member.project, pair)
    stored = scores_of(scored_run(member.project), [pair]).get(pair)
    context = {"explanation": explained, "stored_score": stored, "pair": pair}
    return TemplateResponse(request, "pairs/opinion.html", context)


def _in_plain_text(refusal: Exception, status: HTTPStatus) -> HttpResponse:
    return HttpResponse(str(refusal), "text/plain; charset=utf-8", status)


def _act(request: HttpRequest, member: Member) -> None:
    member.project.require_open()
    if parse_posted(request, DeskOwner).owner not in (None, member.user_id):
        raise PermissionDenied("Someone else has signed in here since.")
    if retrace_if_asked(request, member):
        return
    said = parse_posted(request, DeskAnswer)
    if said.verdict is DeskButton.SKIP:
        skip_pair(member, said.pair, said.comment or "", said.version, said.action)
    else:
        verdict = Verdict(said.verdict)
        answer_pair(member, said.pair, verdict, None, said.comment, said.version, said.action)


def _state(member: Member) -> dict[str, Any]:
    project, works_alone = member.project, queries.verifies_own_answers(member)
    leased = [] if project.is_archived else lease_questions(member, _CARDS)
    labels = queries.labels_on(project, [each.question.pair for each in leased if works_alone])
    mine = queries.answers(project).filter(user=member.user)
    recent = list(mine.reverse()[:_RECENT])
    names = record_names(project, [ref for each in recent for ref in each.pair])
    return {
        "cards": [_card(member, *each, labels.get(each.question.pair)) for each in leased],
        "offers": offers(member, Page.DESK),
        "works_alone": works_alone,
        "headway": headway_of(project),
        "audit": audit_progress(member, recent[0] if recent else None),
        "answered": mine.count(),
        "team_answered": queries.answers(project).count(),
        "lacks_a_match": queries.lacks_a_match(project),
        "assigned": queries.open_questions(project).filter(for_user=member.user).count(),
        "recent": [*zip(recent, names[::2], names[1::2], strict=True)],
    }


def _card(
    member: Member, question: Question, records: list[RecordValues], label: Label | None
) -> Card:
    version = shown.as_asked(records, question, label).version
    return Card(
        SideBySide.of(member.project, question.pair, records), version, question.note, label
    )


def _card_to_change(member: Member, pair: RefPair, works_alone: bool) -> Card:
    user, standing = member.user_id, standings(member.project, [pair])[pair]
    standing.records = record_values(member.project, pair)
    own = standing.question_for(user)
    card = Card(
        SideBySide.of(member.project, pair, standing.records),
        shown.to_curator(standing, user, verifies=works_alone).version,
        own.note if own else "",
        standing.label if works_alone else None,
        may_skip=life.allows(Move.SKIP, standing.state_of(user)),
    )
    if earlier := standing.answer_of(user):
        note = f"You answered {earlier.verdict}. An answer here takes its place."
        return card._replace(note=note, move=Move.CHANGE, comment=earlier.comment)
    return card
