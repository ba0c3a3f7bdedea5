"""Makes a page's form from an input."""

from collections.abc import Collection, Mapping
from typing import Any, Generic, TypeVar

from django import forms
from django.http import HttpRequest
from msgspec import inspect

from mastering.projects.shapes import Input
from mastering.projects.shapes.fields import Declared, fields_of
from mastering.projects.shapes.parsing import NOT_A_CHOICE

_Input = TypeVar("_Input", bound=Input)


class InputForm(forms.Form, Generic[_Input]):
    """Has a field for each of the input's, but for those that it is `without`."""

    def __init__(
        self,
        spec: type[_Input],
        data: Mapping[str, Any] | None = None,
        files: Any = None,
        *,
        initial: Mapping[str, Any] | None = None,
        without: Collection[str] = (),
        prefix: str | None = None,
    ) -> None:
        super().__init__(data, files, initial=dict(initial or {}), label_suffix="", prefix=prefix)
        self._spec = spec
        self._declared = {x: each for x, each in fields_of(spec).items() if x not in without}
        self.fields = {name: _field(each) for name, each in self._declared.items()}

    def offer(self, name: str, choices: Mapping[Any, str]) -> None:
        """Gives a field the choices that only the view knows. A later `is_valid()` checks them."""

        def check(value: object) -> None:
            if value not in choices:
                raise forms.ValidationError(NOT_A_CHOICE)

        self.fields[name].widget = forms.Select(choices=[*choices.items()])
        self.fields[name].validators.append(check)

    @property
    def value(self) -> _Input:
        """Gives what was entered. A faulty field has its default, so a filter ignores it."""
        self.is_valid()
        entered = {
            name: value
            for name, value in self.cleaned_data.items()
            if value not in (None, "") or self._declared[name].allows_blank
        }
        return self._spec(**entered)


def posted_form(request: HttpRequest, spec: type[_Input], **options: Any) -> InputForm[_Input]:
    """Gives the form with what was posted, or an empty one if the page is only being read."""
    posted = (request.POST, request.FILES) if request.method == "POST" else ()
    return InputForm(spec, *posted, **options)


def _field(field: Declared) -> forms.Field:
    options: dict[str, Any] = {
        "label": field.notes.get("label"),
        "help_text": field.notes.get("description", ""),
        "widget": field.notes.get("widget"),
        "required": field.is_required and not field.allows_blank,
        "initial": field.default,
        **field.limits,
    }
    match field.kind:
        case _ if field.choices:
            unchosen = {"": field.notes["unchosen"]} if "unchosen" in field.notes else {}
            return _choice_field(unchosen | field.choices, **options)
        case inspect.StrType() if "is_email" in field.notes:
            return forms.EmailField(**options)
        case inspect.StrType():
            return forms.CharField(strip="is_untrimmed" not in field.notes, **options)
        case inspect.IntType():
            return forms.IntegerField(**options)
        case inspect.FloatType():
            return forms.FloatField(**options)
        case inspect.BoolType():
            options["required"] = False  # or else it would have to be ticked
            return forms.BooleanField(**options)
        case inspect.CustomType():
            return forms.FileField(allow_empty_file="may_be_empty" in field.notes, **options)
    raise TypeError(f"A form cannot have a field of {field.kind}. Make it without that one.")


def _choice_field(labels: Mapping[Any, str], **options: Any) -> forms.Field:
    values = {str(getattr(each, "value", each)): each for each in labels}
    choices = [*zip(values, labels.values(), strict=True)]
    return forms.TypedChoiceField(choices=choices, coerce=values.__getitem__, **options)
