from django.http import QueryDict

from labeling.pairs.queries.search import PairFilter, choices_in
from mastering.engine.core.decisions import RefPair
from mastering.engine.core.errors import InputError
from mastering.entities.queries.scores import ScoredRun
from mastering.projects.shapes.common import PairQuery
from mastering.projects.shapes.forms import InputForm
from mastering.projects.shapes.parsing import FieldsError, parse


def named_pair(data: QueryDict) -> RefPair:
    try:
        return parse(PairQuery, data).pair
    except FieldsError:
        raise InputError("The request does not name two records.") from None


def filter_form(query: QueryDict, run: ScoredRun) -> InputForm[PairFilter]:
    form = InputForm(PairFilter, query)
    for name, choices in choices_in(run).items():
        form.offer(name, {"": "Any"} | choices)
    return form
