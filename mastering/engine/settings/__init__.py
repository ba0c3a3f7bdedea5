"""Says how a project turns scores and rules into clusters, and clusters into golden records."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Annotated, Literal

from msgspec import Meta, Struct, structs

from mastering.engine.core.errors import InputError, quoted
from mastering.engine.core.references import EqualityRule
from mastering.engine.core.schema import Schema
from mastering.engine.core.yaml_files import SettingError
from mastering.engine.graded.checking import check_rules, working_levels
from mastering.engine.graded.rules import GradedRules
from mastering.engine.merge_list.rules import MergeRules
from mastering.engine.related_tables.spec import RelatedSpec, with_totals
from mastering.engine.rules.names import checked_conditions, column_names
from mastering.engine.survivorship.rules import Survivorship

MAX_EQUALITY_RULES = 30
LOWEST_THRESHOLD, HIGHEST_THRESHOLD = 0.05, 0.99


class Method(StrEnum):
    LEARNER = "learner"
    """The equality rules apply beside the learner, as sure matches."""
    RULES = "rules"
    GRADED = "graded"
    """The equality rules apply beside graded rules too."""


class Matching(Struct, frozen=True, forbid_unknown_fields=True):
    method: Method = Method.LEARNER
    threshold: Annotated[float, Meta(ge=LOWEST_THRESHOLD, le=HIGHEST_THRESHOLD)] | None = None
    """With None, the model chooses the threshold."""
    rules: tuple[EqualityRule, ...] = ()
    graded: GradedRules | None = None
    groups: bool = False
    """Tells whether the first graded level finds groups under another method too."""

    @property
    def uses_grades(self) -> bool:
        return self.method is Method.GRADED or self.groups

    @property
    def in_effect(self) -> "Matching":
        """Drops the graded rules that are only being tried out."""
        return self if self.uses_grades else structs.replace(self, graded=None)

    def check(self, schema: Schema) -> None:
        if len(self.rules) > MAX_EQUALITY_RULES:
            raise InputError(f"There may be {MAX_EQUALITY_RULES} equality rules at most.")
        if self.method is Method.RULES and not self.rules:
            raise InputError("Clustering by rules alone needs at least one rule.")
        checked_conditions(self.rules, schema)
        if self.uses_grades and self.graded is None:
            raise InputError("There are no graded rules yet. Choose or write a rule set first.")
        try:
            if self.graded:
                check_rules(self.graded, schema)
            if self.graded and self.uses_grades:
                working_levels(self.graded, schema)
        except SettingError as error:
            raise SettingError(str(error), f"graded.{error.path}") from error


class Outputs(Struct, frozen=True, forbid_unknown_fields=True):
    """Holds all that a cluster run and its exports follow, beyond the schema and blocking."""

    matching: Matching = Matching()
    survivorship: Survivorship = Survivorship()
    first_ids_from: str = ""
    """This column has ids from another system, which become the first entity ids."""
    merge_list: MergeRules = MergeRules()
    format: Literal[1] = 1

    def check(self, schema: Schema, related: Sequence[RelatedSpec] = ()) -> None:
        self.matching.check(schema)
        self.survivorship.check(with_totals(schema, related))
        self.merge_list.check(with_totals(schema, related))
        if self.first_ids_from and self.first_ids_from not in column_names(schema):
            raise InputError(f"There is no column {quoted(self.first_ids_from)} to take ids from.")
