"""How pairs go in and out of the API. The modules beside this hold the routes."""

from typing import Any

from rest_framework import serializers

from labeling.pairs.models import VERDICTS, LabelImport
from labeling.pairs.queries.review import contradictions_through
from labeling.pairs.services import answers, imports
from mastering.engine.core.decisions import RefPair
from mastering.engine.core.records import RecordRef
from mastering.projects.routes import Body


class RecordBody(Body):
    source = serializers.CharField()  # type: ignore[assignment]  # also an attribute of fields
    id = serializers.CharField()


class PairBody(Body):
    left = RecordBody()
    right = RecordBody()


class Commented(Body):
    comment = serializers.CharField(
        default="", allow_blank=True, max_length=answers.MAX_COMMENT_CHARACTERS
    )


class CommentBody(PairBody, Commented):
    pass


class VerdictBody(PairBody):
    verdict = serializers.ChoiceField(VERDICTS)


class FileBody(Body):
    file = serializers.FileField()


def import_json(waiting: LabelImport) -> dict[str, Any]:
    plan = imports.plan_of(waiting)
    conflicts = [
        {**pair_json(label.pair), "verdict": verdict, "in_force": label.verdict}
        for label, verdict in plan.conflicts
    ]
    preview = {"new": len(plan.new), "known": plan.known, "unknown": plan.unknown}
    chains = contradictions_through(waiting.project, plan.new)
    return {"id": waiting.pk, **preview, "conflicts": conflicts, "contradictions": chains}


def pair_json(pair: RefPair) -> dict[str, Any]:
    return {"left": pair.left._asdict(), "right": pair.right._asdict()}


def pair_in(body: dict[str, Any]) -> RefPair:
    return RefPair.of(RecordRef(**body["left"]), RecordRef(**body["right"]))
