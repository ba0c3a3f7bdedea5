"""Holds what a manager says about the merge list."""

from msgspec import Struct, structs

from mastering.engine.core.errors import quoted
from mastering.engine.core.references import AttributeName
from mastering.engine.core.schema import Schema
from mastering.engine.core.yaml_files import SettingError
from mastering.engine.survivorship.rules import Pick, Survivorship, Test, pick_fault

MAX_CRITERIA = 20

_IN_WORDS = {
    Test.NOT_NULL: "has {}",
    Test.NULL: "has no {}",
    Test.MAX: "highest or latest {}",
    Test.MIN: "lowest or earliest {}",
}


class Criterion(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Favours the records that a survivorship rule with this test would pick."""

    test: Test
    attribute: AttributeName = ""
    value: str = ""
    sources: tuple[str, ...] = ()
    name: str = ""
    """The list gives this reason, if the usual words will not do."""

    @property
    def pick(self) -> Pick:
        return Pick(self.test, self.attribute, self.value, self.sources)

    def __str__(self) -> str:
        return self.name or _IN_WORDS.get(self.test, "").format(self.attribute) or str(self.pick)


class MergeRules(Struct, frozen=True, forbid_unknown_fields=True):
    criteria: tuple[Criterion, ...] = ()
    """The weightiest criterion comes first."""
    household: AttributeName = ""
    """Records that share a value of this attribute are related."""
    keep_apart: bool = True
    """Tells whether related records are kept out of one cluster, and not only off the list."""

    def beside_totals(self, survivorship: Survivorship, schema: Schema) -> "MergeRules":
        """Keeps relatives apart wherever amounts are added up, or theirs would count twice."""
        return structs.replace(self, keep_apart=True) if survivorship.totals(schema) else self

    def check(self, schema: Schema) -> None:
        if len(self.criteria) > MAX_CRITERIA:
            raise SettingError(f"There may be {MAX_CRITERIA} criteria at most.", "criteria")
        for place, criterion in enumerate(self.criteria):
            if fault := pick_fault(criterion.pick, schema):
                raise SettingError(f"Criterion {place + 1} {fault}.", f"criteria[{place}]")
        if self.household and self.household not in (each.name for each in schema.attributes):
            raise SettingError(
                f"The household column {quoted(self.household)} is not an attribute.", "household"
            )
