from dataclasses import asdict
from typing import Any

import msgspec
from django.http import Http404
from django.shortcuts import get_object_or_404
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from labeling.pairs import queries
from labeling.pairs.forms import PairFilter, named_pair
from labeling.pairs.models import VERDICTS, Answer, LabelImport, Team
from labeling.pairs.queries import review
from labeling.pairs.queries.search import FoundPair
from labeling.pairs.services import answers, imports
from labeling.pairs.services.labels import MAX_VERIFIED_AT_ONCE, verify_chosen, verify_pairs
from labeling.pairs.services.questions import MAX_ASSIGNED, assign_pairs, lease_questions
from labeling.pairs.services.team import set_team
from mastering.blocking.queries import clause_numbers
from mastering.engine.core.decisions import RefPair, Verdict
from mastering.engine.core.records import RecordRef
from mastering.entities.queries.scores import explanation, scored_run
from mastering.projects.models import Role
from mastering.projects.routes import Body, ProjectRoute, VerifierRoute
from mastering.sources.queries.records import record_values


class RecordBody(Body):
    source = serializers.CharField()  # type: ignore[assignment]  # also an attribute of fields
    id = serializers.CharField()


class PairBody(Body):
    left = RecordBody()
    right = RecordBody()


class _Commented(Body):
    comment = serializers.CharField(
        default="", allow_blank=True, max_length=answers.MAX_COMMENT_CHARACTERS
    )


class CommentBody(PairBody, _Commented):
    pass


class VerdictBody(PairBody):
    verdict = serializers.ChoiceField(VERDICTS)


class LabelBody(VerdictBody, _Commented):
    verified = serializers.BooleanField(allow_null=True, default=None)


class AssignmentBody(Body):
    username = serializers.CharField()
    pairs = serializers.ListField(child=PairBody(), max_length=MAX_ASSIGNED)


class FileBody(Body):
    file = serializers.FileField()


class ReplaceBody(Body):
    replace = serializers.BooleanField(default=False)


class BulkBody(ReplaceBody, _Commented):
    labels = serializers.ListField(child=VerdictBody(), max_length=MAX_VERIFIED_AT_ONCE)


class TeamBody(serializers.ModelSerializer[Team]):
    class Meta:
        model = Team
        fields = ["guidelines", "overlap", "opinions"]


class _CuratorRoute(ProjectRoute):
    writes_need = Role.CURATOR


class NextQuestion(_CuratorRoute):
    def post(self, request: Request) -> Response:
        for question in lease_questions(self.member):
            left, right = record_values(self.member.project, question.pair)
            return Response({"left": asdict(left), "right": asdict(right), "note": question.note})
        return Response(status=204)


class Opinion(ProjectRoute):
    def get(self, request: Request) -> Response:
        explained = explanation(self.member.project, named_pair(request.query_params))
        return Response({"explanation": msgspec.to_builtins(explained)})


class Labels(_CuratorRoute):
    def post(self, request: Request) -> Response:
        body = self.parsed(LabelBody)
        pair, verdict = pair_in(body), Verdict(body["verdict"])
        verified = answers.answer_pair(
            self.member, pair, verdict, body["verified"], body["comment"]
        )
        return Response({**pair_json(pair), "verdict": verdict, "verified": verified}, 201)


class BulkLabels(VerifierRoute):
    def post(self, request: Request) -> Response:
        """A pair that is labelled otherwise is passed over, unless you `replace` its label."""
        body = self.parsed(BulkBody)
        verdicts = {pair_in(each): Verdict(each["verdict"]) for each in body["labels"]}
        count = len(verdicts)
        if body["replace"]:
            verify_pairs(self.member, verdicts, body["comment"])
        else:
            chosen = [(review.Choice(pair, x, None), x) for pair, x in verdicts.items()]
            count = verify_chosen(self.member, chosen, body["comment"])
        return Response({"verified": count, "passed_over": len(verdicts) - count}, 201)


class Skips(_CuratorRoute):
    def post(self, request: Request) -> Response:
        body = self.parsed(CommentBody)
        answers.skip_pair(self.member, pair_in(body), body["comment"])
        return Response(status=204)


class Undo(_CuratorRoute):
    def post(self, request: Request) -> Response:
        answers.undo_answer(self.member, pair_in(self.parsed(PairBody)))
        return Response(status=204)


class Returns(VerifierRoute):
    def post(self, request: Request) -> Response:
        body = self.parsed(CommentBody)
        count = answers.return_answers(self.member, [pair_in(body)], body["comment"])
        return Response({"returned": count})


class UnverifiedAnswers(VerifierRoute):
    def get(self, request: Request) -> Response:
        waiting = [
            (state, answer)
            for state in review.waiting_pairs(self.member.project)
            for answer in state.answers
            if answer.settled_by_id is None
        ]
        return self.page_of(
            waiting, lambda each: {**_answer(each[1]), "concern": each[0].concern.label or None}
        )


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


class Assignments(ProjectRoute):
    def post(self, request: Request) -> Response:
        body = self.parsed(AssignmentBody)
        pairs = dict.fromkeys(map(pair_in, body["pairs"]))
        return Response({"assigned": assign_pairs(self.member, body["username"], pairs)}, 201)


class LabelImports(VerifierRoute):
    def post(self, request: Request) -> Response:
        waiting = imports.start_import(self.member, self.parsed(FileBody)["file"])
        return Response(import_json(waiting), 201)


class LabelImportDetail(VerifierRoute):
    def post(self, request: Request, import_id: int) -> Response:
        waiting = get_object_or_404(LabelImport, project=self.member.project, pk=import_id)
        count = imports.finish_import(self.member, waiting, **self.parsed(ReplaceBody))
        return Response({"imported": count})

    def delete(self, request: Request, import_id: int) -> Response:
        get_object_or_404(LabelImport, project=self.member.project, pk=import_id).delete()
        return Response(status=204)


class TeamDetail(ProjectRoute):
    def get(self, request: Request) -> Response:
        """Every member may read the guidelines, as they can at the desk."""
        return Response(TeamBody(queries.team_of(self.member.project)).data)

    def put(self, request: Request) -> Response:
        saved = TeamBody(queries.team_of(self.member.project)).data
        set_team(self.member, **{**saved, **self.parsed(TeamBody)})
        return self.get(request)


def import_json(waiting: LabelImport) -> dict[str, Any]:
    plan = imports.plan_of(waiting)
    conflicts = [
        {**pair_json(label.pair), "verdict": verdict, "in_force": label.verdict}
        for label, verdict in plan.conflicts
    ]
    preview = {"new": len(plan.new), "known": plan.known, "unknown": plan.unknown}
    return {"id": waiting.pk, **preview, "conflicts": conflicts}


def pair_json(pair: RefPair) -> dict[str, Any]:
    return {"left": pair.left._asdict(), "right": pair.right._asdict()}


def pair_in(body: dict[str, Any]) -> RefPair:
    return RefPair.of(RecordRef(**body["left"]), RecordRef(**body["right"]))


def _answer(answer: Answer) -> dict[str, Any]:
    said = {"verdict": answer.verdict, "username": answer.user.username, "comment": answer.comment}
    return {**pair_json(answer.pair), **said}


def _found(found: FoundPair) -> dict[str, Any]:
    return {
        **pair_json(found.pair),
        "score": found.score,
        "category": found.category and found.category.category.label,
        "strength": found.category and found.category.strength,
        "clauses": clause_numbers(found.clauses),
        "answers": {each.user.username: each.verdict for each in found.answers},
        "label": found.label and found.label.verdict,
    }
