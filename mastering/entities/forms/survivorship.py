"""The survivorship editor posts all its rules each time, with the button that was pressed."""

from typing import TypeVar

from django.http import QueryDict

from mastering.engine.core.errors import InputError
from mastering.engine.core.schema import Schema
from mastering.engine.survivorship.rules import (
    COMPARISONS,
    MAX_RULES,
    OF_WHOLE_RECORDS,
    Action,
    ColumnRule,
    Pick,
    Survivorship,
    Test,
)

_Rule = TypeVar("_Rule")


def posted_rules(posted: QueryDict, schema: Schema) -> Survivorship:
    first, step = schema.attributes[0].name, posted.get("step", "")
    try:
        base = [posted_pick(posted, key, schema) for key in posted.getlist("base")[: MAX_RULES + 1]]
        column = [_column(posted, key, schema) for key in posted.getlist("column")[: MAX_RULES + 1]]
    except ValueError:
        raise InputError("A rule is not among the choices. Load the page again.") from None
    return Survivorship(
        after_step(step, "base", base, Pick(Test.NOT_NULL, first, chained=bool(base))),
        "stop_at_one" in posted,
        after_step(step, "column", column, ColumnRule((first,), pick=Pick(Test.LONGEST, first))),
        "fill_blanks" in posted,
        tuple(filter(None, dict.fromkeys(posted.getlist("preferred_sources")))),
        posted.get("newest_by", ""),
    )


def posted_pick(posted: QueryDict, key: str, schema: Schema) -> Pick:
    """Reads a posted test. A field that the rule's earlier kind did not show gets a first value."""
    test = Test(posted.get(f"{key}-test", Test.MOST_COMPLETE))
    attribute = posted.get(f"{key}-attribute", schema.attributes[0].name)
    sources = posted.getlist(f"{key}-source") or [source.name for source in schema.sources]
    return Pick(
        test,
        attribute="" if test in OF_WHOLE_RECORDS else attribute,
        value=posted.get(f"{key}-value", "").strip() if test in COMPARISONS else "",
        sources=(*filter(None, dict.fromkeys(sources)),) if test is Test.SOURCE_PRIORITY else (),
        chained=bool(posted.get(f"{key}-chained")),
    )


def _column(posted: QueryDict, key: str, schema: Schema) -> ColumnRule:
    action = Action(posted.get(f"{key}-action", ""))
    attributes = tuple(filter(None, dict.fromkeys(posted.getlist(f"{key}-sets"))))
    return ColumnRule(
        attributes, action, posted_pick(posted, key, schema) if action is Action.COPY else None
    )


def after_step(step: str, kind: str, rules: list[_Rule], new: _Rule) -> tuple[_Rule, ...]:
    if step == f"add {kind}":
        rules.append(new)
    for place in range(len(rules)):
        if step == f"remove {kind}{place}":
            del rules[place]
        elif step == f"raise {kind}{place}" and place:
            rules.insert(place - 1, rules.pop(place))
    return tuple(rules)
