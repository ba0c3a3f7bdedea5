from dataclasses import asdict

import msgspec
from django.utils.http import quote_etag
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from labeling.pairs import shown
from labeling.pairs.api import (
    CommentBody,
    Commented,
    PairBody,
    VerdictBody,
    pair_in,
    pair_json,
)
from labeling.pairs.forms import named_pair
from labeling.pairs.life import Move
from labeling.pairs.services import answers
from labeling.pairs.services.questions import lease_questions
from labeling.pairs.services.steps import retrace_answer
from mastering.engine.core.decisions import Verdict
from mastering.entities.queries.scores import explanation
from mastering.projects.models import Role
from mastering.projects.routes import ProjectRoute
from mastering.sources.queries.records import record_values


class LabelBody(VerdictBody, Commented):
    verified = serializers.BooleanField(allow_null=True, default=None)


class _CuratorRoute(ProjectRoute):
    writes_need = Role.CURATOR


class NextQuestion(_CuratorRoute):
    def post(self, request: Request) -> Response:
        for question in lease_questions(self.member):
            left, right = record_values(self.member.project, question.pair)
            asked = {"left": asdict(left), "right": asdict(right), "note": question.note}
            version = shown.as_asked([left, right], question).version
            return Response(asked, headers={"ETag": quote_etag(version)})
        return Response(status=204)


class Opinion(ProjectRoute):
    def get(self, request: Request) -> Response:
        explained = explanation(self.member.project, named_pair(request.query_params))
        return Response({"explanation": msgspec.to_builtins(explained)})


class Labels(_CuratorRoute):
    def post(self, request: Request) -> Response:
        body = self.parsed(LabelBody)
        pair, verdict = pair_in(body), Verdict(body["verdict"])
        verified, version = answers.answer_pair(
            self.member, pair, verdict, body["verified"], body["comment"] or None, self.seen
        )
        said = {**pair_json(pair), "verdict": verdict, "verified": verified}
        return Response(said, 201, headers={"ETag": quote_etag(version)})


class Skips(_CuratorRoute):
    def post(self, request: Request) -> Response:
        body = self.parsed(CommentBody)
        answers.skip_pair(self.member, pair_in(body), body["comment"], self.seen)
        return Response(status=204)


class Undo(_CuratorRoute):
    move = Move.UNDO

    def post(self, request: Request) -> Response:
        retrace_answer(self.member, self.move, pair_in(self.parsed(PairBody)), self.seen)
        return Response(status=204)


class Redo(Undo):
    move = Move.REDO
