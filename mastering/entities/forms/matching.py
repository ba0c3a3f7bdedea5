from collections.abc import Mapping

import msgspec
from django import forms
from msgspec.structs import replace

from mastering.engine.core.errors import InputError
from mastering.engine.core.schema import Attribute, Schema
from mastering.engine.settings import (
    HIGHEST_THRESHOLD,
    LOWEST_THRESHOLD,
    MAX_EQUALITY_RULES,
    Matching,
    Method,
)

_COMPARISON_SETTINGS = ("tokenizer", "similarity", "pattern")


class MatchingForm(forms.Form):
    method = forms.ChoiceField(
        widget=forms.RadioSelect,
        choices={
            Method.LEARNER.value: "Samewise learns to match, and the rules below add sure matches",
            Method.RULES.value: "Only the rules below decide",
            Method.GRADED.value: "The graded rules decide, and the rules below add sure matches",
        },
    )
    rules = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 3, "spellcheck": "false", "class": "lines"}),
    )
    is_automatic = forms.BooleanField(required=False)
    threshold = forms.FloatField(
        min_value=LOWEST_THRESHOLD,
        max_value=HIGHEST_THRESHOLD,
        widget=forms.NumberInput(
            {
                "type": "range",
                "step": "0.01",
                "data-unticks": "is_automatic",
                "aria-describedby": "threshold-help",
            }
        ),
    )

    @classmethod
    def showing(cls, matching: Matching, models_own: float) -> "MatchingForm":
        initial = {
            "method": matching.method,
            "rules": "\n".join(matching.rules),
            "is_automatic": matching.threshold is None,
            "threshold": round(matching.threshold or models_own, 2),
        }
        return cls(initial=initial)

    def matching(self, saved: Matching) -> Matching:
        given = self.cleaned_data
        threshold = None if given["is_automatic"] else given["threshold"]
        method, rules = Method(given["method"]), rules_in(given["rules"])
        return replace(saved, method=method, threshold=threshold, rules=rules)


def rules_in(text: str) -> tuple[str, ...]:
    """Reads a rule from each line, up to one more than is allowed, so too many are refused."""
    return tuple(filter(None, map(str.strip, text.splitlines())))[: MAX_EQUALITY_RULES + 1]


def with_comparisons(schema: Schema, posted: Mapping[str, str]) -> Schema:
    def changed(attribute: Attribute) -> Attribute:
        if f"similarity:{attribute.name}" not in posted:
            return attribute
        given = {key: posted.get(f"{key}:{attribute.name}") for key in _COMPARISON_SETTINGS}
        chosen = {key: value for key, value in given.items() if value}
        try:
            as_its_tag = replace(attribute, tokenizer=None, similarity=None, pattern="")
            return msgspec.convert(msgspec.to_builtins(as_its_tag) | chosen, Attribute)
        except msgspec.ValidationError as error:
            raise InputError(f"{error}.") from error

    return replace(schema, attributes=tuple(map(changed, schema.attributes)))
