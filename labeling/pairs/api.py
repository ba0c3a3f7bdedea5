from dataclasses import asdict
from typing import Any

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from labeling.pairs import queries
from labeling.pairs.models import VERDICTS, Answer
from labeling.pairs.services.answers import answer_pair
from labeling.pairs.services.questions import lease_question
from mastering.engine.core.decisions import RefPair, Verdict
from mastering.engine.core.records import RecordRef
from mastering.projects.models import Role
from mastering.projects.routes import Body, ProjectRoute
from mastering.sources.queries.records import record_values


class RecordBody(Body):
    source = serializers.CharField()  # type: ignore[assignment]  # also an attribute of fields
    id = serializers.CharField()


class LabelBody(Body):
    left = RecordBody()
    right = RecordBody()
    verdict = serializers.ChoiceField(VERDICTS)
    verified = serializers.BooleanField(allow_null=True, default=None)


class NextQuestion(ProjectRoute):
    writes_need = Role.CURATOR

    def post(self, request: Request) -> Response:
        pair = lease_question(self.member)
        if pair is None:
            return Response(status=204)
        left, right = record_values(self.member.project, pair)
        return Response({"left": asdict(left), "right": asdict(right)})


class Labels(ProjectRoute):
    writes_need = Role.CURATOR

    def post(self, request: Request) -> Response:
        body = self.parsed(LabelBody)
        pair = RefPair.of(RecordRef(**body["left"]), RecordRef(**body["right"]))
        verified = answer_pair(self.member, pair, Verdict(body["verdict"]), body["verified"])
        return Response({**_pair(pair), "verdict": body["verdict"], "verified": verified}, 201)


class UnverifiedAnswers(ProjectRoute):
    reads_need = Role.VERIFIER

    def get(self, request: Request) -> Response:
        waiting = queries.unverified_answers(self.member.project).select_related("user")
        return self.page_of(waiting, _answer)


def _pair(pair: RefPair) -> dict[str, Any]:
    return {"left": pair.left._asdict(), "right": pair.right._asdict()}


def _answer(answer: Answer) -> dict[str, Any]:
    return {**_pair(answer.pair), "verdict": answer.verdict, "username": answer.user.username}
