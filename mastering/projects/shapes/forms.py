"""Makes a page's form from an input."""

from collections.abc import Collection, Mapping
from enum import Enum
from typing import Any, Generic, TypeVar

from django import forms
from django.http import HttpRequest
from msgspec import inspect

from mastering.engine.core.errors import InputError
from mastering.projects.shapes import Input
from mastering.projects.shapes.fields import Declared, fields_of

_Input = TypeVar("_Input", bound=Input)


class InputForm(forms.Form, Generic[_Input]):
    """A form with a field for each of the input's, but for those that it is `without`."""

    value: _Input
    """What was entered, once `is_valid()`. In a filter, a faulty field keeps its default."""

    def __init__(
        self,
        spec: type[_Input],
        data: Mapping[str, Any] | None = None,
        files: Any = None,
        *,
        initial: Mapping[str, Any] | None = None,
        without: Collection[str] = (),
    ) -> None:
        super().__init__(data, files, initial=dict(initial or {}), label_suffix="")
        self._spec = spec
        self._declared = {x: each for x, each in fields_of(spec).items() if x not in without}
        self.fields = {name: _field(each) for name, each in self._declared.items()}

    def offer(self, name: str, choices: Mapping[Any, str]) -> None:
        """Draws a field as a list of choices that only the view knows. It does not check them."""
        self.fields[name].widget = forms.Select(choices=[*choices.items()])

    def clean(self) -> None:
        entered = {
            name: value
            for name, value in self.cleaned_data.items()
            if value not in (None, "") or self._declared[name].allows_blank
        }
        if all(name in entered for name, each in self._declared.items() if each.is_required):
            try:
                self.value = self._spec(**entered)
            except InputError as error:
                self.add_error(None, str(error))


def posted_form(request: HttpRequest, spec: type[_Input], **options: Any) -> InputForm[_Input]:
    """Gives the form with what was posted, or an empty one if the page is only being read."""
    posted = (request.POST, request.FILES) if request.method == "POST" else ()
    return InputForm(spec, *posted, **options)


def _field(field: Declared) -> forms.Field:
    options: dict[str, Any] = {
        "label": field.notes.get("title"),
        "help_text": field.notes.get("description", ""),
        "widget": field.notes.get("widget"),
        "required": field.is_required and not field.allows_blank,
        "initial": field.default,
        **field.limits,
    }
    match field.kind:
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
        case inspect.EnumType(cls=enum):
            return _choice_field(enum, field, options)
        case inspect.CustomType():
            return forms.FileField(allow_empty_file=True, **options)
    raise TypeError(f"A form cannot have a field of {field.kind}. Make it without that one.")


def _choice_field(enum: type[Enum], field: Declared, options: dict[str, Any]) -> forms.Field:
    labels = field.notes.get("choices") or {x: getattr(x, "label", x.value) for x in enum}
    if field.allows_null and "choices" not in field.notes:
        labels = {"": "Any", **labels}
    choices = [(getattr(each, "value", each), label) for each, label in labels.items()]
    members = {str(each.value): each for each in enum}
    return forms.TypedChoiceField(choices=choices, coerce=members.__getitem__, **options)
