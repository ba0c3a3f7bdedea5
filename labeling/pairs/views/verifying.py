"""A verifier's verdicts, and what they are then told."""

from collections.abc import Mapping
from itertools import islice

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.template.defaultfilters import pluralize

from labeling.pairs.forms import named_pair, named_verdict, ticked_pairs, typed_comment
from labeling.pairs.models import Page
from labeling.pairs.queries.review import contradictions_through
from labeling.pairs.queries.steps import pair_name
from labeling.pairs.services.moves import Action
from labeling.pairs.services.verifying import Refusals, Seen, Verified, return_answers, verify_pairs
from mastering.engine.core.decisions import RefPair, Verdict
from mastering.projects.models import Member, Role
from mastering.projects.pages import back, member_action

_NAMED = 3
_OPPOSITES: dict[Verdict | None, Verdict] = {
    Verdict.MATCH: Verdict.DISTINCT,
    Verdict.DISTINCT: Verdict.MATCH,
}


@member_action(Role.VERIFIER)
def verify(request: HttpRequest, member: Member) -> HttpResponseBase:
    pair = named_pair(request.POST)
    seen = {pair: request.POST.get("version")}
    if request.POST.get("verdict") == "return":
        stale = _return(request, member, seen)
    else:
        stale = _verify(request, member, {pair: named_verdict(request.POST)}, seen).stale
    if stale:
        messages.error(request, stale[pair])
    return back(request)


@member_action(Role.VERIFIER)
def verify_ticked(request: HttpRequest, member: Member) -> HttpResponseBase:
    ticked, asked = ticked_pairs(request.POST), request.POST.get("verdict")
    seen = {each.pair: each.version for each in ticked}
    match asked:
        case "return":
            _say_passed_over(request, _return(request, member, seen))
            return back(request)
        case "confirm":
            verdicts = {each.pair: each.proposed for each in ticked if each.proposed}
        case "overturn":
            verdicts = {x.pair: _OPPOSITES[x.proposed] for x in ticked if x.proposed in _OPPOSITES}
        case _:
            verdicts = dict.fromkeys(seen, named_verdict(request.POST))
    # Only a verdict that the verifier has named may reverse a label.
    done = _verify(request, member, verdicts, seen, replace=asked not in ("confirm", "overturn"))
    level = messages.SUCCESS if done.pairs else messages.WARNING
    messages.add_message(request, level, f"Pairs verified: {len(done.pairs):,}.")
    _say_passed_over(request, done.stale)
    if left := len(ticked) - len(done.pairs) - len(done.stale):
        reason = "Someone has labelled or answered them otherwise, or they have no one verdict"
        messages.warning(request, f"Pairs left as they were: {left:,}. {reason}.")
    return back(request)


def warn_of_contradictions(request: HttpRequest, count: int) -> None:
    if count:
        chains = f"{count:,} chain{pluralize(count)} of matches"
        messages.warning(request, f"That contradicts others, in {chains}. See Contradictions.")


def _verify(
    request: HttpRequest,
    member: Member,
    verdicts: Mapping[RefPair, Verdict],
    seen: Seen,
    *,
    replace: bool = True,
) -> Verified:
    comment = typed_comment(request.POST)
    done = verify_pairs(member, verdicts, comment, seen, _action(request), replace=replace)
    overturned = done.settled.overturned
    for label in overturned[:_NAMED]:
        earlier = f"{label.user.username}'s earlier label, {label.verdict}"
        messages.warning(request, f"Saved. This replaces {earlier}, on {pair_name(label.pair)}.")
    if others := overturned[_NAMED:]:
        messages.warning(request, f"Other labels replaced: {len(others):,}.")
    warn_of_contradictions(request, contradictions_through(member.project, done.settled.verdicts))
    return done


def _return(request: HttpRequest, member: Member, seen: Seen) -> Refusals:
    count, stale = return_answers(member, seen, typed_comment(request.POST), _action(request))
    if count or not stale:
        messages.success(request, f"Answers returned for another look: {count:,}.")
    return stale


def _action(request: HttpRequest) -> Action:
    page = request.POST.get("page", "")
    return Action(Page(page) if page in Page.values else Page.QUEUE)


def _say_passed_over(request: HttpRequest, stale: Refusals) -> None:
    if stale:
        named = (f"{pair_name(x)}: {refusal}" for x, refusal in islice(stale.items(), _NAMED))
        messages.error(request, f"Pairs left as they were: {len(stale):,}. {' '.join(named)}")
