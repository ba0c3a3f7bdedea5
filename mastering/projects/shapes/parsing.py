"""Makes an input from a JSON body, a posted form or a query.

DRF's fields read the values, so a number may come as text and every faulty field is named.
"""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar, cast

import msgspec
from django.http import HttpRequest
from msgspec import inspect
from rest_framework import serializers
from rest_framework.fields import empty

from mastering.engine.core.errors import InputError
from mastering.projects.shapes import Input
from mastering.projects.shapes.fields import Declared, declared, fields_of

NOT_A_CHOICE = "That is not one of the choices."

_Spec = TypeVar("_Spec")
_FIELDS_NAMED = 5


class FieldsError(InputError):
    """Says what is wrong with each faulty field, by its path, such as `left.id`."""

    def __init__(self, faults: dict[str, str]) -> None:
        named = [f"{path}: {fault}".removeprefix(": ") for path, fault in faults.items()]
        super().__init__(" ".join(named[:_FIELDS_NAMED]))
        self.fields = {path: fault for path, fault in faults.items() if path}


def parse(spec: type[_Spec], given: object) -> _Spec:
    """Reads an input.

    It also takes the engine's settings, which are read as strictly as in a settings file.
    """
    if issubclass(spec, Input):
        serializer = _serializer(cast(type, spec))(data=given)
        if not serializer.is_valid():
            raise FieldsError(dict(_by_path(serializer.errors, "")))
        given = serializer.validated_data
    try:
        return msgspec.convert(given, spec)
    except msgspec.ValidationError as error:
        raise InputError(f"{error}.") from error


def parse_posted(request: HttpRequest, spec: type[_Spec], **instead: Any) -> _Spec:
    """Reads the input of a page whose template draws the fields itself, with no form."""
    posted = request.POST.copy()
    for given in (request.FILES, instead):
        posted.update(given)  # type: ignore[arg-type]
    return parse(spec, posted)


def require_among(given: Input, offered: Mapping[str, Collection[Any]]) -> None:
    """Checks the fields whose choices depend on the project. They may still be left empty."""
    unknown = [x for x in offered if getattr(given, x) not in (None, "", *offered[x])]
    if unknown:
        raise FieldsError(dict.fromkeys(unknown, NOT_A_CHOICE))


@cache
def _serializer(spec: type) -> type[serializers.Serializer[Any]]:
    fields = {name: _field(each) for name, each in fields_of(spec).items()}
    return type(spec.__name__, (serializers.Serializer,), fields)


class _ChoiceField(serializers.ChoiceField):
    def validate_empty_values(self, data: Any) -> tuple[bool, Any]:
        """An empty choice is one that is left out, in JSON as in a form."""
        return super().validate_empty_values(empty if data == "" else data)


class _JsonTextField(serializers.Field[object, str, str, Any]):
    def to_internal_value(self, data: str) -> object:
        with suppress(msgspec.DecodeError):
            if "\\u0000" not in data.replace("\\\\", ""):  # Postgres cannot store a NUL
                return msgspec.json.decode(data)
        raise serializers.ValidationError("The page did not send this. Load it again.")


def _field(field: Declared) -> Any:
    options = {"allow_null": field.allows_null, **field.limits}
    if not field.is_required:
        options["default"] = field.default
    match field.kind:
        case _ if "is_json" in field.notes:
            return serializers.JSONField(**options)
        case _ if "is_json_text" in field.notes:
            return _JsonTextField(**options)
        case _ if field.choices:
            return _ChoiceField([*field.choices], **options)
        case inspect.StrType():
            kind = serializers.EmailField if "is_email" in field.notes else serializers.CharField
            trims = "is_untrimmed" not in field.notes
            return kind(allow_blank=field.allows_blank, trim_whitespace=trims, **options)
        case inspect.IntType():
            return serializers.IntegerField(**options)
        case inspect.FloatType():
            return serializers.FloatField(**options)
        case inspect.BoolType():
            return serializers.BooleanField(**options)
        case inspect.CustomType():
            return serializers.FileField(allow_empty_file="may_be_empty" in field.notes, **options)
        case inspect.ListType(item_type=item):
            return serializers.ListField(child=_field(declared(item)), **options)
        case inspect.DictType(value_type=value):
            return serializers.DictField(child=_field(declared(value)), **options)
        case inspect.DataclassType(cls=inner):
            return _serializer(inner)(**options)
    raise TypeError(f"An input cannot have a field of {field.kind}. Mark it AS_JSON.")


def _by_path(faults: Any, path: str) -> Iterator[tuple[str, str]]:
    if isinstance(faults, dict):
        for name, inner in faults.items():
            is_whole = name == "non_field_errors"
            yield from _by_path(inner, path if is_whole else f"{path}.{name}".lstrip("."))
    else:
        yield path, " ".join(map(str, faults))
