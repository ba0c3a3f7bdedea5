"""Defines the rules that choose a golden record's values."""

from enum import StrEnum

from msgspec import Struct

from mastering.engine.core.errors import InputError, quoted
from mastering.engine.core.references import AttributeName
from mastering.engine.core.schema import Schema, Tag
from mastering.engine.survivorship.ordering import KINDS, kind_lacking

MAX_RULES = 50


class Test(StrEnum):
    MAX = "max"
    MIN = "min"
    LONGEST = "longest"
    SHORTEST = "shortest"
    HIGHEST_OCCURRENCE = "highest occurrence"
    LOWEST_OCCURRENCE = "lowest occurrence"
    NULL = "null"
    NOT_NULL = "not null"
    EQUAL = "equal to"
    NOT_EQUAL = "not equal to"
    GREATER = "greater than"
    AT_LEAST = "at least"
    LESS = "less than"
    AT_MOST = "at most"
    SOURCE_PRIORITY = "source priority"
    MOST_COMPLETE = "most complete"

    @property
    def label(self) -> str:
        """Says which record it picks, in a user's words."""
        return _TEST_LABELS.get(self, f"A value {self}")


_TEST_LABELS = {
    Test.MAX: "The highest or latest value",
    Test.MIN: "The lowest or earliest value",
    Test.LONGEST: "The longest value",
    Test.SHORTEST: "The shortest value",
    Test.HIGHEST_OCCURRENCE: "The commonest value",
    Test.LOWEST_OCCURRENCE: "The rarest value",
    Test.NULL: "An empty value",
    Test.NOT_NULL: "Any value that is not empty",
    Test.AT_LEAST: "A value of at least",
    Test.AT_MOST: "A value of at most",
    Test.SOURCE_PRIORITY: "The preferred source",
    Test.MOST_COMPLETE: "The most filled columns",
}
COMPARISONS = (Test.EQUAL, Test.NOT_EQUAL, Test.GREATER, Test.AT_LEAST, Test.LESS, Test.AT_MOST)
OF_WHOLE_RECORDS = (Test.SOURCE_PRIORITY, Test.MOST_COMPLETE)


class Action(StrEnum):
    COPY = "copy"
    COLLECT = "collect"
    SUM = "sum"


class _Spec(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    pass


class Pick(_Spec, frozen=True):
    """Keeps some of a cluster's records."""

    test: Test
    attribute: AttributeName = ""
    value: str = ""
    sources: tuple[str, ...] = ()
    """The most trusted source comes first."""
    chained: bool = False
    """Tells whether a base rule works on the output of the one before, and not on all."""

    @property
    def comparing(self) -> str:
        return f"compares {quoted(self.attribute)} with {quoted(self.value)}"

    def __str__(self) -> str:
        if self.test in COMPARISONS:
            return f"{self.attribute} {self.test} {self.value}"
        if self.test is Test.SOURCE_PRIORITY:
            return f"{self.test} ({', '.join(self.sources)})"
        return (
            str(self.test) if self.test is Test.MOST_COMPLETE else f"{self.test} ({self.attribute})"
        )


class ColumnRule(_Spec, frozen=True):
    attributes: tuple[AttributeName, ...]
    action: Action = Action.COPY
    pick: Pick | None = None
    """A rule that copies takes its values from the record that this picks."""

    def __str__(self) -> str:
        return f"{self.action} {', '.join(self.attributes)}" + f" by {self.pick}" * bool(self.pick)


class Survivorship(_Spec, frozen=True):
    base_rules: tuple[Pick, ...] = ()
    stop_at_one: bool = False
    """Tells whether a chain stops as soon as one record is left."""
    column_rules: tuple[ColumnRule, ...] = ()
    """A later rule takes the place of an earlier one's value."""
    fill_blanks: bool = True
    preferred_sources: tuple[str, ...] = ()
    """The most trusted source comes first.

    They decide between values on which as many records agree.
    """
    newest_by: AttributeName = ""
    """This date tells which record is newest, if not those that the names suggest."""

    @property
    def has_base_record(self) -> bool:
        """Tells whether one record gives all its values, or each value is chosen by itself."""
        return bool(self.base_rules) or not self.fill_blanks

    def totals(self, schema: Schema) -> list[str]:
        """Gives the attributes that are added up, by their tag or by the last rule on them."""
        actions = dict.fromkeys(schema.tagged(Tag.TOTAL), Action.SUM)
        actions |= {name: rule.action for rule in self.column_rules for name in rule.attributes}
        return [each.name for each in schema.attributes if actions.get(each.name) is Action.SUM]

    def check(self, schema: Schema) -> None:
        preference = Pick(Test.SOURCE_PRIORITY, sources=self.preferred_sources)
        if self.preferred_sources and (fault := pick_fault(preference, schema)):
            raise InputError(f"The list of preferred sources {fault}.")
        if self.newest_by and (fault := _unknown(self.newest_by, schema)):
            raise InputError(f"The date of the newest record {fault}.")
        if len(self.base_rules) + len(self.column_rules) > MAX_RULES:
            raise InputError(f"There may be {MAX_RULES} survivorship rules at most.")
        for number, pick in enumerate(self.base_rules, 1):
            if fault := pick_fault(pick, schema):
                raise InputError(f"Base rule {number} {fault}.")
        for number, rule in enumerate(self.column_rules, 1):
            if fault := _column_fault(rule, schema):
                raise InputError(f"Column rule {number} {fault}.")


def _column_fault(rule: ColumnRule, schema: Schema) -> str:
    if not rule.attributes:
        return "needs at least one attribute to set"
    if (rule.action is Action.COPY) != (rule.pick is not None):
        return "needs a way to pick a record if it copies, and none otherwise"
    faults = [_unknown(name, schema) for name in rule.attributes]
    return next(filter(None, faults), "") or (pick_fault(rule.pick, schema) if rule.pick else "")


def pick_fault(pick: Pick, schema: Schema) -> str:
    if pick.test is Test.SOURCE_PRIORITY:
        if unknown := set(pick.sources) - {source.name for source in schema.sources}:
            return f"names {quoted(min(unknown))}, which is not a source"
        return "" if pick.sources else "needs the sources, the most trusted first"
    if pick.test in COMPARISONS and not pick.value.strip():
        return "needs a value to compare with"
    if pick.test is not Test.MOST_COMPLETE and (fault := _unknown(pick.attribute, schema)):
        return fault
    if pick.test in COMPARISONS and (
        kind := kind_lacking(pick.value, schema.tag_of(pick.attribute))
    ):
        return f"{pick.comparing}, which is not {KINDS[kind]}"
    return ""


def _unknown(name: str, schema: Schema) -> str:
    is_known = name in (each.name for each in schema.attributes)
    return "" if is_known else f"names {quoted(name)}, which is not an attribute"
