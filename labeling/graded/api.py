import msgspec
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from labeling.graded.drafts import Draft
from labeling.graded.forms import asked_pairs, asked_score
from labeling.graded.queries import Use, grades_of, saved_rules
from labeling.graded.queries.checked import Checked
from labeling.graded.services import rules_from, save_rules
from labeling.pairs.api import pair_json
from labeling.pairs.forms import named_pair
from mastering.engine.core.errors import InputError
from mastering.engine.graded.rules import GradedRules
from mastering.entities.queries import current_outputs, run_or_404
from mastering.entities.queries.clusters import Clusters
from mastering.entities.queries.groups import GroupList, Groups
from mastering.projects.routes import Body, ProjectRoute, VerifierRoute


class RulesBody(Body):
    """The rules come as one of the first three."""

    rules = serializers.JSONField(default=None)
    file = serializers.FileField(default=None)
    name = serializers.CharField(default="")
    use = serializers.ChoiceField(Use.choices, default=Use.CLUSTERS)


class Rules(ProjectRoute):
    def get(self, request: Request) -> Response:
        matching = current_outputs(self.member.project).matching
        return Response({"rules": msgspec.to_builtins(matching.graded), "use": Use.of(matching)})

    def put(self, request: Request) -> Response:
        body = self.parsed(RulesBody)
        if body["rules"] is None:
            rules = rules_from(self.member.project, body["name"], body["file"])
        else:
            try:
                rules = msgspec.convert(body["rules"], GradedRules)
            except msgspec.ValidationError as error:
                raise InputError(f"{error}.") from error
        save_rules(self.member, rules, Use(body["use"]))
        return self.get(request)


class Patterns(VerifierRoute):
    def get(self, request: Request) -> Response:
        project = self.member.project
        checked = Checked.of(project, Draft.of(saved_rules(project)))
        if checked.error:
            raise InputError(checked.error)
        patterns = [
            {"level": level.draft.name, **tally._asdict(), "never_fires": warning or None}
            for level in checked.levels
            for warning, tally in level.rows
            if tally
        ]
        return Response({"patterns": patterns})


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
        levels, run = grades_of(self.member.project, named_pair(request.query_params))
        listed = [{**x._asdict(), "fields": [each._asdict() for each in x.fields]} for x in levels]
        return Response({"run": run, "levels": listed})


class GroupsFound(VerifierRoute):
    def get(self, request: Request) -> Response:
        groups = Groups.of(Clusters(run_or_404(self.member.project)))
        return self.page_of(
            GroupList(groups, self.searched) if groups else [],
            lambda group: {
                "group_id": group.group_id,
                "records": group.records,
                "entities": group.entities,
                "entity_ids": [each.entity_id for each in group.first_entities],
            },
        )
