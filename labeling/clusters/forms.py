import msgspec
from django import forms
from django.http import QueryDict

from labeling.clusters.models import Mode
from labeling.clusters.queries.queue import Filter, Show
from mastering.engine.clustering.risks import Flag
from mastering.engine.core.errors import InputError
from mastering.engine.core.records import RecordRef
from mastering.engine.settings import HIGHEST_THRESHOLD, LOWEST_THRESHOLD
from mastering.entities.forms.matching import rules_in


class ClusterFilter(forms.Form):
    show = forms.ChoiceField(choices=Show.choices, widget=forms.HiddenInput)
    q = forms.CharField(label="Record or entity", max_length=200, widget=forms.SearchInput)
    warning = forms.TypedChoiceField(
        choices=[("", "Any or none"), (0, "None"), *((x.value, x.labels[0]) for x in Flag)],
        coerce=int,
        empty_value=None,
    )
    lowest = forms.FloatField(label="Mean score from", min_value=0, max_value=1)
    largest = forms.IntegerField(label="Records up to", min_value=1, max_value=10**9)

    def __init__(self, data: QueryDict) -> None:
        super().__init__(data, label_suffix="")
        for field in self.fields.values():
            field.required = False
        self.is_valid()

    def showing(self, default: Show) -> Show:
        return Show(self.cleaned_data.get("show") or default)

    @property
    def only(self) -> Filter:
        """A field that is not valid shows its error, and filters nothing."""
        return Filter(**{name: x for name, x in self.cleaned_data.items() if name != "show"})

    def required_filter(self) -> Filter:
        """For acting on, where a filter that was left out would reach too far."""
        for name, errors in self.errors.items():
            raise InputError(f"{name}: {errors[0]}")
        return self.only


def named_rules(data: QueryDict) -> tuple[str, ...] | None:
    """One to a line, or one to a parameter."""
    return rules_in("\n".join(data.getlist("rules"))) if "rules" in data else None


def named_threshold(data: QueryDict) -> float | None:
    """None leaves it to the model."""
    if data.get("is_automatic"):
        return None
    field = forms.FloatField(min_value=LOWEST_THRESHOLD, max_value=HIGHEST_THRESHOLD)
    try:
        return float(field.clean(data.get("threshold")))
    except forms.ValidationError:
        raise InputError(
            f"A threshold is from {LOWEST_THRESHOLD} to {HIGHEST_THRESHOLD}."
        ) from None


def named_mode(data: QueryDict) -> Mode:
    try:
        return Mode(data.get("mode", Mode.LOCK))
    except ValueError:
        raise InputError("Choose lock, suggest or movable.") from None


def ticked_records(data: QueryDict) -> list[RecordRef]:
    try:
        return [msgspec.json.decode(each, type=RecordRef) for each in data.getlist("record")]
    except msgspec.DecodeError:
        raise InputError("The request does not name records. Load the page again.") from None
