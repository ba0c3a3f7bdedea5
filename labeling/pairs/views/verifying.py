"""Takes a verifier's verdicts, and tells them what came of each."""

from collections.abc import Mapping
from itertools import islice

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.template.defaultfilters import pluralize

from labeling.pairs.inputs import ShownVerdict, TickedVerdict, VerifierButton, Verifying
from labeling.pairs.queries.review import contradictions_through
from labeling.pairs.queries.steps import pair_name
from labeling.pairs.services.moves import Action
from labeling.pairs.services.verifying import Refusals, Seen, Verified, return_answers, verify_pairs
from mastering.engine.core.decisions import RefPair, Verdict
from mastering.projects.models import Member, Role
from mastering.projects.pages import back, member_action
from mastering.projects.shapes.parsing import parse_posted

_NAMED = 3
_OPPOSITES: dict[Verdict | None, Verdict] = {
    Verdict.MATCH: Verdict.DISTINCT,
    Verdict.DISTINCT: Verdict.MATCH,
}


@member_action(Role.VERIFIER)
def verify(request: HttpRequest, member: Member) -> HttpResponseBase:
    said = parse_posted(request, ShownVerdict)
    seen = {said.pair: said.version}
    if said.verdict is VerifierButton.RETURN:
        stale = _return(request, member, said, seen)
    else:
        stale = _verify(request, member, said, {said.pair: Verdict(said.verdict)}, seen).stale
    if stale:
        messages.error(request, stale[said.pair])
    return back(request)


@member_action(Role.VERIFIER)
def verify_ticked(request: HttpRequest, member: Member) -> HttpResponseBase:
    said = parse_posted(request, TickedVerdict)
    ticked = said.ticked
    seen = {each.pair: each.version for each in ticked}
    match said.verdict:
        case VerifierButton.RETURN:
            _say_passed_over(request, _return(request, member, said, seen))
            return back(request)
        case VerifierButton.CONFIRM:
            verdicts = {each.pair: each.proposed for each in ticked if each.proposed}
        case VerifierButton.OVERTURN:
            verdicts = {x.pair: _OPPOSITES[x.proposed] for x in ticked if x.proposed in _OPPOSITES}
        case named:
            verdicts = dict.fromkeys(seen, Verdict(named))
    done = _verify(request, member, said, verdicts, seen)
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
    said: Verifying,
    verdicts: Mapping[RefPair, Verdict],
    seen: Seen,
) -> Verified:
    # Only a verdict that the verifier has named may reverse a label.
    replace = said.verdict not in (VerifierButton.CONFIRM, VerifierButton.OVERTURN)
    done = verify_pairs(member, verdicts, said.comment, seen, Action(said.page), replace=replace)
    overturned = done.settled.overturned
    for label in overturned[:_NAMED]:
        earlier = f"{label.user.username}'s earlier label, {label.verdict}"
        messages.warning(request, f"Saved. This replaces {earlier}, on {pair_name(label.pair)}.")
    if others := overturned[_NAMED:]:
        messages.warning(request, f"Other labels replaced: {len(others):,}.")
    warn_of_contradictions(request, contradictions_through(member.project, done.settled.verdicts))
    return done


def _return(request: HttpRequest, member: Member, said: Verifying, seen: Seen) -> Refusals:
    count, stale = return_answers(member, seen, said.comment, Action(said.page))
    if count or not stale:
        messages.success(request, f"Answers returned for another look: {count:,}.")
    return stale


def _say_passed_over(request: HttpRequest, stale: Refusals) -> None:
    if stale:
        named = (f"{pair_name(x)}: {refusal}" for x, refusal in islice(stale.items(), _NAMED))
        messages.error(request, f"Pairs left as they were: {len(stale):,}. {' '.join(named)}")
