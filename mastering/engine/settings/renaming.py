"""Says the same settings in other names for the attributes."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, TypeVar, cast, get_args, get_type_hints

from msgspec import Struct
from msgspec.structs import replace

from mastering.engine.core.errors import InputError
from mastering.engine.core.references import Reference
from mastering.engine.core.schema import Schema
from mastering.engine.graded.rules import parse_key
from mastering.engine.graded.values import origin_of
from mastering.engine.rules.expressions import RuleError, cleaned_name, parse_rule
from mastering.engine.rules.names import Operand, conditions_of

_Spec = TypeVar("_Spec")


@dataclass(frozen=True)
class Renaming:
    before: Schema
    names: Mapping[str, str]
    """Each renamed attribute has its new name here."""

    def __call__(self, spec: _Spec) -> _Spec:
        return cast(_Spec, self._within(spec, None)) if self.names else spec

    @cached_property
    def after(self) -> Schema:
        return self(self.before)

    def name(self, name: str) -> str:
        return self.names.get(name, name)

    def _within(self, value: Any, reference: Reference | None) -> Any:
        match value:
            case Struct():
                fields = references_of(type(value)).items()
                return replace(value, **{x: self._within(getattr(value, x), y) for x, y in fields})
            case tuple():
                return tuple(self._within(each, reference) for each in value)
            case dict():
                return {self._within(x, reference): self._within(value[x], None) for x in value}
            case str() if reference:
                return self._respelt(value, reference)
        return value

    def _respelt(self, text: str, reference: Reference) -> str:
        respell = {
            Reference.NAME: self.name,
            Reference.EQUALITY_RULE: self._equality_rule,
            Reference.GRADED_NAME: self._graded_name,
            Reference.WINDOW_KEY: self._window_key,
        }
        try:
            return respell[reference](text)
        except InputError:
            return text  # It meant nothing before either, and its check says so.

    def _equality_rule(self, rule: str) -> str:
        spans = {name.span for each in parse_rule(rule) for any_of in each for name in any_of}
        for start, end in sorted(spans, reverse=True):
            rule = rule[:start] + self._name_in_a_rule(rule[start:end]) + rule[end:]
        return rule

    def _name_in_a_rule(self, written: str) -> str:
        """Renames a name in a rule.

        It stays if it means the same as before, as the name of a column or a tag mostly does.
        """
        meant = {
            each if each.is_column else each._replace(name=self.name(each.name))
            for each in _operands(written, self.before)
        }
        if not meant or meant == _operands(written, self.after):
            return written
        spelling = " OR ".join(sorted(cleaned_name(each.name) for each in meant))
        return f"({spelling})" if len(meant) > 1 else spelling

    def _graded_name(self, name: str) -> str:
        before = origin_of(name, self.before)
        if before is None or before.part or not before.attributes:
            return name
        meant, after = self.name(before.attributes[0]), origin_of(name, self.after)
        return name if after == before._replace(attributes=(meant,)) else meant

    def _window_key(self, key: str) -> str:
        pieces = parse_key(key)
        renamed = [each._replace(attribute=self._graded_name(each.attribute)) for each in pieces]
        return key if renamed == pieces else " + ".join(map(str, renamed))


def _operands(name: str, schema: Schema) -> frozenset[Operand]:
    try:
        return conditions_of(name, schema)[0][0]
    except RuleError:
        return frozenset()


@cache
def references_of(kind: type[Struct]) -> dict[str, Reference | None]:
    hints = get_type_hints(kind, include_extras=True)
    return {name: _reference_in(hints[name]) for name in kind.__struct_fields__}


def _reference_in(hint: object) -> Reference | None:
    if isinstance(hint, Reference):
        return hint
    return next(filter(None, map(_reference_in, get_args(hint))), None)
