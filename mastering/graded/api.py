from mastering.engine.core.errors import InputError
from mastering.engine.graded.rules import GradedRules
from mastering.entities.models import Series
from mastering.entities.outputs import IdEventOut
from mastering.entities.queries import current_outputs, ledger, run_or_404
from mastering.entities.queries.clusters import Clusters
from mastering.entities.queries.groups import Group, GroupList, Groups
from mastering.entities.subjects import saved_matching
from mastering.graded import inputs
from mastering.graded.drafts import Draft
from mastering.graded.queries import PairGrades, Use, grades_of, saved_rules
from mastering.graded.queries.checked import Checked
from mastering.graded.services import save_rules
from mastering.projects.models import Project
from mastering.projects.routes import ProjectRoute, VerifierRoute
from mastering.projects.shapes import Output, Page
from mastering.projects.shapes.common import PairOut, PairQuery, Search, sides


class GradedRulesOut(Output):
    rules: GradedRules | None
    use: Use


class PatternOut(Output):
    level: str
    pattern: str
    pairs: int
    matches: int
    distincts: int
    precision: float | None
    disagreements: int | None
    never_fires: str | None


class PatternsOut(Output):
    patterns: list[PatternOut]


class DecidedPairOut(PairOut):
    pattern: str
    score: float | None


class ScoreOut(Output):
    score: int


class GroupOut(Output):
    group_id: str
    records: int
    entities: int
    entity_ids: list[str]


class GroupEventOut(IdEventOut):
    group_id: str


class GroupsOut(Page[GroupOut]):
    history: list[GroupEventOut]


class Rules(ProjectRoute):
    subject = saved_matching

    def get(self) -> GradedRulesOut:
        matching = current_outputs(self.project).matching
        return GradedRulesOut(rules=matching.graded, use=Use.of(matching))

    def put(self, body: inputs.NewGradedRules) -> GradedRulesOut:
        save_rules(self.member, body.checked(self.project), body.use)
        return self.get()


class Patterns(VerifierRoute):
    def get(self) -> PatternsOut:
        return _patterns(self.project, saved_rules(self.project))


class Check(ProjectRoute):
    def post(self, body: inputs.GivenRules) -> PatternsOut:
        """Tells what each pattern of these rules would decide, without saving them."""
        return _patterns(self.project, body.checked(self.project))


class Trial(ProjectRoute):
    def post(self, body: inputs.PairTrial) -> PairGrades:
        """Gives a pair's grades under these rules, without saving them."""
        return grades_of(self.project, body.pair, body.checked(self.project))


class PatternPairs(VerifierRoute):
    def get(self, query: inputs.DecidedFilter) -> Page[DecidedPairOut]:
        return self.paged(
            query.pairs(self.project), lambda x: DecidedPairOut.of(x, **sides(x.pair))
        )


class Score(ProjectRoute):
    def get(self, query: inputs.ValuesToScore) -> ScoreOut:
        _, score = query.scored(self.project)
        return ScoreOut(score=score)


class Grades(VerifierRoute):
    def get(self, query: PairQuery) -> PairGrades:
        return grades_of(self.project, query.pair)


class GroupsFound(VerifierRoute):
    def get(self, query: Search) -> GroupsOut:
        """An old id finds the group that it leads to. With any id comes its `history`."""
        groups, text = Groups.of(Clusters(run_or_404(self.project))), query.text
        found = GroupList(groups, ledger.leads_to(groups, text) or text) if groups else ()
        events = ledger.history(self.project, text, Series.GROUP)
        history = [GroupEventOut.of(each, group_id=each.entity_id) for each in events]
        return GroupsOut.of(self.paged(found, _group), history=history)


def _patterns(project: Project, rules: GradedRules) -> PatternsOut:
    checked = Checked.of(project, Draft.of(rules))
    checked.count(project)
    if checked.error:
        raise InputError(checked.error)
    patterns = [
        PatternOut.of(tally, level=level.draft.name, never_fires=warning or None)
        for level in checked.levels
        for warning, tally in level.rows
        if tally
    ]
    return PatternsOut(patterns=patterns)


def _group(group: Group) -> GroupOut:
    return GroupOut.of(group, entity_ids=[each.entity_id for each in group.first_entities])
