from typing import Any

import msgspec
from django import forms
from django.http import QueryDict

from labeling.pairs.models import Team, pair_from
from labeling.pairs.queries import people_of
from labeling.pairs.queries.review import Choice
from labeling.pairs.queries.search import Answered, Order, PairList
from labeling.pairs.services.answers import MAX_COMMENT_CHARACTERS
from mastering.blocking.models import PairRun
from mastering.engine.core.decisions import RefPair, Verdict
from mastering.engine.core.errors import InputError
from mastering.engine.learning.categories import Category
from mastering.entities.queries.scores import ScoredRun


class _PairForm(forms.Form):
    left_source = forms.CharField()
    left_id = forms.CharField()
    right_source = forms.CharField()
    right_id = forms.CharField()


def named_pair(data: QueryDict) -> RefPair:
    form = _PairForm(data)
    if not form.is_valid():
        raise InputError("The request does not name two records.")
    # Browsers send a line break as two characters, and files are read with one.
    names = [name.replace("\r\n", "\n") for name in form.cleaned_data.values()]
    return pair_from(names)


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


class TeamForm(forms.ModelForm[Team]):
    class Meta:
        model = Team
        fields = ["guidelines", "overlap", "opinions"]
        widgets = {"guidelines": forms.Textarea({"rows": 10})}
        labels = {
            "overlap": "Percentage of questions to share",
            "opinions": "Answers to each shared question",
        }
        help_texts = {
            "guidelines": "Shown at the desk. Say what counts as the same here.",
            "overlap": "These go to several people, and disagreements go to a verifier first.",
        }


class PairFilter(forms.Form):
    q = forms.CharField(label="Text", max_length=200, widget=forms.SearchInput)
    lowest = forms.FloatField(label="Score from", min_value=0, max_value=1)
    highest = forms.FloatField(label="Score to", min_value=0, max_value=1)
    category = forms.TypedChoiceField(coerce=int, empty_value=None)
    clause = forms.TypedChoiceField(coerce=int, empty_value=None)
    source = forms.ChoiceField()
    answer = forms.ChoiceField()
    person = forms.ChoiceField()
    order = forms.ChoiceField(choices=Order.choices)

    def __init__(self, data: QueryDict, run: ScoredRun) -> None:
        super().__init__(data, label_suffix="")
        self._run = run
        pair_run = run if isinstance(run, PairRun) else run.pair_run
        clauses = pair_run.blocking_version.model.clauses if pair_run else ()
        choices: dict[str, list[Any]] = {
            "category": [(each.value, each.label) for each in Category],
            "clause": [(n, f"{n}: {clause}") for n, clause in enumerate(clauses, 1)],
            "source": [(each.name,) * 2 for each in run.schema_version.schema.sources],
            "answer": Answered.choices,
            "person": [(each.username,) * 2 for each in people_of(run.project)],
        }
        for name, field in self.fields.items():
            field.required = False
            if name in choices and isinstance(field, forms.ChoiceField):
                field.choices = [("", "Any"), *choices[name]]

    def pairs(self) -> PairList:
        """A field that is not valid shows its error, and filters nothing."""
        self.is_valid()
        return PairList(self._run, **self.cleaned_data)
