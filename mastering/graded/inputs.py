from typing import Annotated

from mastering.engine.core.errors import InputError
from mastering.engine.graded.checking import check_rules
from mastering.engine.graded.routines import Routine
from mastering.engine.graded.rules import GradedRules
from mastering.engine.graded.trying import score_values
from mastering.graded.queries import Use, saved_rules
from mastering.graded.queries.patterns import DecidedPairs
from mastering.graded.services import rules_from
from mastering.projects.models import Project
from mastering.projects.shapes import AS_JSON, File, Input, about
from mastering.projects.shapes.common import Pair
from mastering.sources.queries import current_schema, required_version

_LONGEST_VALUE = 500


class GivenRules(Input):
    """Gives the rules themselves, a file of them, or the name of a set that ships."""

    rules: Annotated[GradedRules | None, AS_JSON] = None
    file: File | None = None
    name: str = ""

    def checked(self, project: Project) -> GradedRules:
        if self.rules is None:
            return rules_from(project, self.name, self.file)
        check_rules(self.rules, required_version(project).schema)
        return self.rules


class NewGradedRules(GivenRules):
    use: Use = Use.CLUSTERS


class PairTrial(GivenRules, Pair):
    pass


class ValuesToScore(Input):
    routine: Annotated[str, about(help=f"One of {', '.join(Routine)}, in either case.")] = ""
    left: str = ""
    right: str = ""

    def scored(self, project: Project) -> tuple[Routine, int]:
        try:
            routine = Routine(self.routine.upper())
        except ValueError:
            raise InputError(f"Choose a routine: {', '.join(Routine)}.") from None
        left, right = self.left[:_LONGEST_VALUE], self.right[:_LONGEST_VALUE]
        return routine, score_values(routine, left, right, current_schema(project))


class DecidedFilter(Input):
    level: str = ""
    pattern: str = ""
    disagreeing: bool = False

    def pairs(self, project: Project) -> DecidedPairs:
        rules = saved_rules(project)
        return DecidedPairs(project, rules, self.level, self.pattern, self.disagreeing)
