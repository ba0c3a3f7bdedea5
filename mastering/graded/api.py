from typing import Any

import msgspec
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from labeling.pairs.api import PairBody, pair_in, pair_json
from labeling.pairs.forms import named_pair
from mastering.engine.core.errors import InputError
from mastering.engine.graded.checking import check_rules
from mastering.engine.graded.rules import GradedRules
from mastering.entities.models import Series
from mastering.entities.queries import current_outputs, ledger, run_or_404
from mastering.entities.queries.clusters import Clusters
from mastering.entities.queries.groups import GroupList, Groups
from mastering.entities.subjects import saved_matching
from mastering.graded.drafts import Draft
from mastering.graded.forms import asked_pairs, asked_score
from mastering.graded.queries import PairGrades, Use, grades_of, saved_rules
from mastering.graded.queries.checked import Checked
from mastering.graded.services import rules_from, save_rules
from mastering.projects.models import Project
from mastering.projects.routes import Body, ProjectRoute, VerifierRoute, spec_from
from mastering.sources.queries import required_version


class DraftBody(Body):
    """The rules come as one of these three."""

    rules = serializers.JSONField(default=None)
    file = serializers.FileField(default=None)
    name = serializers.CharField(default="")


class RulesBody(DraftBody):
    use = serializers.ChoiceField(Use.choices, default=Use.CLUSTERS)


class TrialBody(DraftBody, PairBody):
    pass


class Rules(ProjectRoute):
    subject = saved_matching

    def get(self, request: Request) -> Response:
        matching = current_outputs(self.member.project).matching
        return Response({"rules": msgspec.to_builtins(matching.graded), "use": Use.of(matching)})

    def put(self, request: Request) -> Response:
        body = self.parsed(RulesBody)
        save_rules(self.member, _given_rules(self.member.project, body), Use(body["use"]))
        return self.get(request)


class Patterns(VerifierRoute):
    def get(self, request: Request) -> Response:
        return Response(_patterns(self.member.project, saved_rules(self.member.project)))


class Check(ProjectRoute):
    def post(self, request: Request) -> Response:
        """What each pattern of these rules would decide, without saving them."""
        project = self.member.project
        return Response(_patterns(project, _given_rules(project, self.parsed(DraftBody))))


class Trial(ProjectRoute):
    def post(self, request: Request) -> Response:
        """A pair's grades under these rules, without saving them."""
        project, body = self.member.project, self.parsed(TrialBody)
        return Response(_grades(grades_of(project, pair_in(body), _given_rules(project, body))))


class PatternPairs(VerifierRoute):
    def get(self, request: Request) -> Response:
        return self.page_of(
            asked_pairs(self.member.project, request.query_params),
            lambda each: {**pair_json(each.pair), "pattern": each.pattern, "score": each.score},
        )


class Score(ProjectRoute):
    def get(self, request: Request) -> Response:
        return Response({"score": asked_score(self.member.project, request.query_params)[1]})


class Grades(VerifierRoute):
    def get(self, request: Request) -> Response:
        return Response(_grades(grades_of(self.member.project, named_pair(request.query_params))))


class GroupsFound(VerifierRoute):
    def get(self, request: Request) -> Response:
        """An old id finds the group that it leads to. With any id comes its `history`."""
        project, text = self.member.project, self.searched
        groups = Groups.of(Clusters(run_or_404(project)))
        response = self.page_of(
            GroupList(groups, ledger.leads_to(groups, text) or text) if groups else [],
            lambda group: {
                "group_id": group.group_id,
                "records": group.records,
                "entities": group.entities,
                "entity_ids": [each.entity_id for each in group.first_entities],
            },
        )
        history = ledger.history(project, text, Series.GROUP)
        response.data["history"] = [each.as_json(Series.GROUP) for each in history]
        return response


def _given_rules(project: Project, body: dict[str, Any]) -> GradedRules:
    if body["rules"] is None:
        return rules_from(project, body["name"], body["file"])
    rules = spec_from(body["rules"], GradedRules)
    check_rules(rules, required_version(project).schema)
    return rules


def _patterns(project: Project, rules: GradedRules) -> dict[str, Any]:
    checked = Checked.of(project, Draft.of(rules))
    if checked.error:
        raise InputError(checked.error)
    patterns = [
        {"level": level.draft.name, **tally._asdict(), "never_fires": warning or None}
        for level in checked.levels
        for warning, tally in level.rows
        if tally
    ]
    return {"patterns": patterns}


def _grades(graded: PairGrades) -> dict[str, Any]:
    levels = [
        {**x._asdict(), "fields": [each._asdict() for each in x.fields]} for x in graded.levels
    ]
    return {"run": graded.run, "levels": levels}
