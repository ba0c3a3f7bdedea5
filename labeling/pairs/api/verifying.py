from typing import Any

from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils.http import quote_etag
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from labeling.pairs.api import (
    CommentBody,
    Commented,
    FileBody,
    VerdictBody,
    import_json,
    pair_in,
    pair_json,
)
from labeling.pairs.forms import PairFilter, named_pair
from labeling.pairs.models import Answer, LabelImport
from labeling.pairs.queries import review
from labeling.pairs.queries.search import FoundPair
from labeling.pairs.services import imports
from labeling.pairs.services.verifying import MAX_VERIFIED_AT_ONCE, return_answers, verify_pairs
from labeling.pairs.subjects import planned_import
from mastering.blocking.queries import clause_numbers
from mastering.engine.core.decisions import Verdict
from mastering.entities.queries.scores import scored_run
from mastering.projects.models import Project
from mastering.projects.routes import Body, VerifierRoute
from mastering.projects.versions import StaleError


class ReplaceBody(Body):
    replace = serializers.BooleanField(default=False)


class SeenVerdictBody(VerdictBody):
    version = serializers.CharField(allow_null=True, default=None)


class BulkBody(ReplaceBody, Commented):
    labels = serializers.ListField(child=SeenVerdictBody(), max_length=MAX_VERIFIED_AT_ONCE)


class BulkLabels(VerifierRoute):
    def post(self, request: Request) -> Response:
        """A pair that is labelled otherwise is passed over, unless you `replace` its label.

        So is one that has changed since the `version` that you give with it.
        """
        body, member = self.parsed(BulkBody), self.member
        verdicts = {pair_in(each): Verdict(each["verdict"]) for each in body["labels"]}
        seen = {pair_in(each): each["version"] for each in body["labels"]}
        done = verify_pairs(member, verdicts, body["comment"], seen, replace=body["replace"])
        counts = {"verified": len(done.pairs), "passed_over": len(verdicts) - len(done.pairs)}
        chains = review.contradictions_through(member.project, done.settled.verdicts)
        return Response({**counts, "contradictions": chains}, 201)


class Returns(VerifierRoute):
    def post(self, request: Request) -> Response:
        body = self.parsed(CommentBody)
        count, stale = return_answers(self.member, {pair_in(body): self.seen}, body["comment"])
        for refusal in stale.values():
            raise StaleError(refusal)
        return Response({"returned": count})


class UnverifiedAnswers(VerifierRoute):
    def get(self, request: Request) -> Response:
        waiting = [
            (state, answer)
            for state in review.waiting_pairs(self.member.project)
            for answer in state.answers
            if answer.settled_by_id is None
        ]
        return self.page_of(waiting, lambda each: _waiting(self.member.project, *each))


class History(VerifierRoute):
    def get(self, request: Request) -> Response:
        events = review.history(self.member.project, named_pair(request.query_params))
        return self.page_of(events, lambda event: event._asdict())


class Contradictions(VerifierRoute):
    def get(self, request: Request) -> Response:
        return self.page_of(
            review.contradicting_chains(self.member.project),
            lambda chain: {
                "matches": [*map(pair_json, chain[:-1])],
                "distinct": pair_json(chain[-1]),
            },
        )


class PairSearch(VerifierRoute):
    def get(self, request: Request) -> Response:
        run = scored_run(self.member.project)
        if run is None:
            raise Http404("There are no pairs yet. Generate them first.")
        form = PairFilter(request.query_params, run)
        if not form.is_valid():
            raise serializers.ValidationError(dict(form.errors))
        return self.page_of(form.pairs(), _found)


class LabelImports(VerifierRoute):
    def post(self, request: Request) -> Response:
        waiting = imports.start_import(self.member, self.parsed(FileBody)["file"])
        version = planned_import.read(self.member.project, waiting.pk).version
        return Response(import_json(waiting), 201, headers={"ETag": quote_etag(version)})


class LabelImportDetail(VerifierRoute):
    subject = planned_import

    def post(self, request: Request, import_id: int) -> Response:
        waiting = get_object_or_404(LabelImport, project=self.member.project, pk=import_id)
        done = imports.finish_import(self.member, waiting, **self.parsed(ReplaceBody))
        return Response(done._asdict())

    def delete(self, request: Request, import_id: int) -> Response:
        get_object_or_404(LabelImport, project=self.member.project, pk=import_id).delete()
        return Response(status=204)


def _waiting(project: Project, state: review.PairState, answer: Answer) -> dict[str, Any]:
    review.with_records(project, [state])
    said = {"verdict": answer.verdict, "username": answer.user.username, "comment": answer.comment}
    concern = state.concern.label or None
    return {**pair_json(answer.pair), **said, "concern": concern, "version": state.version}


def _found(found: FoundPair) -> dict[str, Any]:
    return {
        **pair_json(found.pair),
        "score": found.score,
        "category": found.category and found.category.category.label,
        "strength": found.category and found.category.strength,
        "clauses": clause_numbers(found.clauses),
        "answers": {each.user.username: each.verdict for each in found.answers},
        "label": found.label and found.label.verdict,
        "version": found.version,
    }
