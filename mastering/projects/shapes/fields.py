"""Reads an input's declaration, for the form and the parser that are made from it."""

from dataclasses import dataclass
from typing import Any

from msgspec import NODEFAULT, inspect


@dataclass(frozen=True)
class Declared:
    """Describes one field of an input, or the item of a list or dict."""

    kind: inspect.Type
    """This is its type, without the null and the annotations around it."""
    allows_null: bool
    notes: dict[str, Any]
    """This is what `about` and the marks say of it. Its help is its `description`."""
    is_required: bool = True
    default: Any = None

    @property
    def allows_blank(self) -> bool:
        return isinstance(self.kind, inspect.StrType) and not self.kind.min_length

    @property
    def choices(self) -> dict[Any, str]:
        """Gives the label of each value that it may have, or nothing if it may have any."""
        members = self.kind.cls if isinstance(self.kind, inspect.EnumType) else ()
        return self.notes.get("choices") or {x: getattr(x, "label", x.value) for x in members}

    @property
    def limits(self) -> dict[str, Any]:
        """Gives its limits under the names that both Django's fields and DRF's take."""
        names = {"max_length": "max_length", "min_value": "ge", "max_value": "le"}
        limits = {theirs: getattr(self.kind, ours, None) for theirs, ours in names.items()}
        return {name: limit for name, limit in limits.items() if limit is not None}


def fields_of(spec: type) -> dict[str, Declared]:
    described = inspect.type_info(spec)
    assert isinstance(described, inspect.DataclassType)
    return {x.name: declared(x.type, x.required, _default(x)) for x in described.fields}


def _default(field: inspect.Field) -> object:
    if field.required:
        return None
    return field.default_factory() if field.default is NODEFAULT else field.default


def declared(kind: inspect.Type, is_required: bool = True, default: object = None) -> Declared:
    notes: dict[str, Any] = {}
    allows_null = False
    while isinstance(kind, inspect.Metadata | inspect.UnionType):
        if isinstance(kind, inspect.Metadata):
            notes = {**(kind.extra_json_schema or {}), **(kind.extra or {}), **notes}
            kind = kind.type
        else:
            allows_null = kind.includes_none
            (kind,) = (each for each in kind.types if not isinstance(each, inspect.NoneType))
    return Declared(kind, allows_null, notes, is_required, default)
