from collections.abc import Sequence

from django.http import Http404

from labeling.pairs.inputs import CommentedPair, NewLabels
from labeling.pairs.models import Answer
from labeling.pairs.queries import review
from labeling.pairs.queries.search import FoundPair, PairFilter, PairList, choices_in
from labeling.pairs.services.verifying import return_answers, verify_pairs
from mastering.blocking.queries import clause_numbers
from mastering.engine.core.decisions import RefPair, Verdict
from mastering.entities.queries.scores import scored_run
from mastering.projects.models import Project
from mastering.projects.routes import VerifierRoute
from mastering.projects.shapes import Created, Output, Page
from mastering.projects.shapes.common import PairOut, PairQuery, sides
from mastering.projects.shapes.parsing import require_among
from mastering.projects.versions import StaleError


class VerifiedOut(Output):
    verified: int
    passed_over: int
    contradictions: int


class ReturnedOut(Output):
    returned: int


class WaitingAnswerOut(PairOut):
    verdict: Verdict
    username: str
    comment: str
    concern: str | None
    version: str


class ContradictionOut(Output):
    matches: list[PairOut]
    distinct: PairOut


class FoundPairOut(PairOut):
    score: float | None
    category: str | None
    strength: float | None
    clauses: list[int]
    answers: dict[str, Verdict]
    label: Verdict | None
    version: str


class BulkLabels(VerifierRoute):
    def post(self, body: NewLabels) -> Created[VerifiedOut]:
        """Labels some pairs.

        A pair that is labelled otherwise is passed over, unless you `replace` its label.

        So is one that has changed since the `version` that you give with it.
        """
        verdicts = {each.pair: each.verdict for each in body.labels}
        seen = {each.pair: each.version for each in body.labels}
        done = verify_pairs(self.member, verdicts, body.comment, seen, replace=body.replace)
        return VerifiedOut(
            verified=len(done.pairs),
            passed_over=len(verdicts) - len(done.pairs),
            contradictions=review.contradictions_through(self.project, done.settled.verdicts),
        )


class Returns(VerifierRoute):
    takes_version = True

    def post(self, body: CommentedPair) -> ReturnedOut:
        count, stale = return_answers(self.member, {body.pair: self.seen}, body.comment)
        for refusal in stale.values():
            raise StaleError(refusal)
        return ReturnedOut(returned=count)


class UnverifiedAnswers(VerifierRoute):
    def get(self) -> Page[WaitingAnswerOut]:
        waiting = [
            (state, answer)
            for state in review.waiting_pairs(self.project)
            for answer in state.answers
            if answer.settled_by_id is None
        ]
        return self.paged(waiting, lambda each: _waiting(self.project, *each))


class History(VerifierRoute):
    def get(self, query: PairQuery) -> Page[review.Event]:
        return self.paged(review.history(self.project, query.pair))


class Contradictions(VerifierRoute):
    def get(self) -> Page[ContradictionOut]:
        return self.paged(review.contradicting_chains(self.project), _contradiction)


class PairSearch(VerifierRoute):
    def get(self, query: PairFilter) -> Page[FoundPairOut]:
        run = scored_run(self.project)
        if run is None:
            raise Http404("There are no pairs yet. Generate them first.")
        require_among(query, choices_in(run))
        return self.paged(PairList(run, query), _found)


def _waiting(project: Project, state: review.PairState, answer: Answer) -> WaitingAnswerOut:
    review.with_records(project, [state])
    return WaitingAnswerOut.of(
        answer,
        **sides(answer.pair),
        username=answer.user.username,
        concern=state.concern.label or None,
        version=state.version,
    )


def _contradiction(chain: Sequence[RefPair]) -> ContradictionOut:
    *matches, distinct = (PairOut(**sides(each)) for each in chain)
    return ContradictionOut(matches=matches, distinct=distinct)


def _found(found: FoundPair) -> FoundPairOut:
    return FoundPairOut.of(
        found,
        **sides(found.pair),
        category=found.category and found.category.category.label,
        strength=found.category and found.category.strength,
        clauses=clause_numbers(found.clauses),
        answers={each.user.username: each.verdict for each in found.answers},
        label=found.label and found.label.verdict,
    )
