import msgspec
from django.http import QueryDict

from labeling.pairs.queries.review import Choice
from labeling.pairs.queries.search import PairFilter, choices_in
from labeling.pairs.services.answers import MAX_COMMENT_CHARACTERS
from mastering.engine.core.decisions import RefPair, Verdict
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


def named_verdict(data: QueryDict) -> Verdict:
    try:
        return Verdict(data.get("verdict", ""))
    except ValueError:
        raise InputError("Choose match, distinct or unsure.") from None


def typed_comment(data: QueryDict) -> str:
    return data.get("comment", "").replace("\0", "").strip()[:MAX_COMMENT_CHARACTERS]


def ticked_pairs(data: QueryDict) -> list[Choice]:
    try:
        chosen = [msgspec.json.decode(each, type=Choice) for each in data.getlist("chosen")]
    except msgspec.DecodeError:
        raise InputError("The request does not name pairs. Load the page again.") from None
    if not chosen or any("\0" in name for x in chosen for ref in x.pair for name in ref):
        raise InputError("Tick at least one pair first.")
    return [msgspec.structs.replace(each, pair=RefPair.of(*each.pair)) for each in chosen]


def filter_form(query: QueryDict, run: ScoredRun) -> InputForm[PairFilter]:
    form = InputForm(PairFilter, query)
    for name, choices in choices_in(run).items():
        form.offer(name, {"": "Any"} | choices)
    return form
