"""Resolves the names in a rule, to columns as they were written or to cleaned attributes."""

from difflib import get_close_matches
from typing import NamedTuple

from mastering.engine.core.errors import InputError, quoted
from mastering.engine.core.names import visible
from mastering.engine.core.schema import Schema
from mastering.engine.rules.expressions import Name, RuleError, parse_rule


class Operand(NamedTuple):
    name: str
    is_column: bool


Condition = tuple[frozenset[Operand], ...]
"""Two records match if, for each set, they have a value in common among its operands."""


def conditions_of(rule: str, schema: Schema) -> list[Condition]:
    return [
        tuple(
            frozenset(operand for name in names for operand in _operands(name, schema))
            for names in each
        )
        for each in parse_rule(rule)
    ]


def checked_conditions(rules: tuple[str, ...], schema: Schema) -> list[list[Condition]]:
    conditions = []
    for number, rule in enumerate(rules, 1):
        try:
            conditions.append(conditions_of(rule, schema))
        except RuleError as error:
            raise InputError(f"Rule {number}, {quoted(rule)}. {error}") from error
    return conditions


def column_names(schema: Schema) -> list[str]:
    feeds = (feed for source in schema.sources for feed in source.feeds.values())
    return [*dict.fromkeys(column for feed in feeds for column in feed.columns)]


def _operands(name: Name, schema: Schema) -> list[Operand]:
    """Resolves a name.

    A column comes before an attribute of the same name, and a tag stands for its attributes.
    """
    columns = [] if name.is_cleaned else column_names(schema)
    attributes = [each.name for each in schema.attributes]
    wanted = visible(name.text).casefold()
    meanings = (
        [Operand(each, True) for each in columns if visible(each).casefold() == wanted],
        [Operand(each, False) for each in attributes if visible(each).casefold() == wanted],
        [Operand(each.name, False) for each in schema.cleaned if each.tag == wanted],
    )
    if found := next(filter(None, meanings), None):
        return found
    known = {each.casefold(): each for each in (*attributes, *columns)}
    nearest = get_close_matches(wanted, known, 1, cutoff=0.4)
    kind = "attribute" if name.is_cleaned else "column or attribute"
    hint = f" Did you mean {quoted(known[nearest[0]])}?" if nearest else ""
    raise RuleError(f"there is no {kind} {quoted(name.text)}.{hint}", name.position)
