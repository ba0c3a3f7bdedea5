from django.http import QueryDict

from mastering.engine.core.errors import InputError
from mastering.engine.graded.routines import Routine
from mastering.engine.graded.trying import score_values
from mastering.graded.queries import saved_rules
from mastering.graded.queries.patterns import DecidedPairs
from mastering.projects.models import Project
from mastering.sources.queries import current_schema

_LONGEST_VALUE = 500


def asked_score(project: Project, data: QueryDict) -> tuple[Routine, int]:
    try:
        routine = Routine(data.get("routine", "").upper())
    except ValueError:
        raise InputError(f"Choose a routine: {', '.join(Routine)}.") from None
    left, right = (data.get(side, "").strip()[:_LONGEST_VALUE] for side in ("left", "right"))
    return routine, score_values(routine, left, right, current_schema(project))


def asked_pairs(project: Project, data: QueryDict) -> DecidedPairs:
    level, pattern = data.get("level", ""), data.get("pattern", "")
    return DecidedPairs(
        project, saved_rules(project), level, pattern, bool(data.get("disagreeing"))
    )
