"""How a project turns scores and rules into clusters, and clusters into golden records."""

from enum import StrEnum
from typing import Annotated, Literal

from msgspec import Meta, Struct

from mastering.engine.core.errors import InputError, quoted
from mastering.engine.core.schema import Schema
from mastering.engine.rules.names import checked_conditions, column_names
from mastering.engine.survivorship.rules import Survivorship

MAX_EQUALITY_RULES = 30
LOWEST_THRESHOLD, HIGHEST_THRESHOLD = 0.05, 0.99


class Method(StrEnum):
    LEARNER = "learner"
    """With the equality rules beside it, as sure matches."""
    RULES = "rules"


class Matching(Struct, frozen=True, forbid_unknown_fields=True):
    method: Method = Method.LEARNER
    threshold: Annotated[float, Meta(ge=LOWEST_THRESHOLD, le=HIGHEST_THRESHOLD)] | None = None
    """None leaves it to the model."""
    rules: tuple[str, ...] = ()

    def check(self, schema: Schema) -> None:
        if len(self.rules) > MAX_EQUALITY_RULES:
            raise InputError(f"There may be {MAX_EQUALITY_RULES} equality rules at most.")
        if self.method is Method.RULES and not self.rules:
            raise InputError("Clustering by rules alone needs at least one rule.")
        checked_conditions(self.rules, schema)


class Outputs(Struct, frozen=True, forbid_unknown_fields=True):
    """All that a cluster run and its exports follow, beyond the schema and the blocking model."""

    matching: Matching = Matching()
    survivorship: Survivorship = Survivorship()
    first_ids_from: str = ""
    """A column of ids from another system, which become the first entity ids."""
    format: Literal[1] = 1

    def check(self, schema: Schema) -> None:
        self.matching.check(schema)
        self.survivorship.check(schema)
        if self.first_ids_from and self.first_ids_from not in column_names(schema):
            raise InputError(f"There is no column {quoted(self.first_ids_from)} to take ids from.")
