"""Checks whether a blocking model can run on a schema."""

from mastering.engine.blocking.model import (
    NEAREST_BY,
    BlockingModel,
    Clause,
    Nearest,
    Similar,
    Term,
    Unit,
    Within,
)
from mastering.engine.core.errors import InputError, quoted
from mastering.engine.core.schema import DATE_TAGS, Schema, Tag
from mastering.engine.preparing.checking import pattern_fault

TAGS_FOR_UNIT = {
    Unit.ABSOLUTE: (Tag.NUMBER,),
    Unit.PERCENT: (Tag.NUMBER,),
    Unit.DAYS: DATE_TAGS,
    Unit.KILOMETRES: (Tag.COORDINATES,),
}


def check_model(model: BlockingModel, schema: Schema) -> None:
    for number, clause in enumerate(model.clauses, 1):
        faults = (_term_fault(term, schema) for term in clause.terms)
        if fault := _clause_fault(clause) or next(filter(None, faults), ""):
            raise InputError(f"Clause {number} of the blocking model {fault}.")


def _clause_fault(clause: Clause) -> str:
    if sum(isinstance(term, Nearest) for term in clause.terms) > 1:
        return "has two nearest terms, and may have only one"
    if all(not isinstance(term, Nearest) and term.is_null for term in clause.terms):
        return "needs one term that an empty value does not pass, or an empty record would meet all"
    return ""


def _term_fault(term: Term, schema: Schema) -> str:
    if term.attribute is not None and term.attribute not in (each.name for each in schema.compared):
        return (
            f"uses {quoted(term.attribute)}, which is not an attribute that is compared. "
            "Change the term, or the attribute's tag"
        )
    match term:
        case Nearest() if term.tokenizer not in NEAREST_BY:
            return "finds neighbours by other tokens than trigrams, sixgrams or words"
        case Within() if schema.tag_of(term.attribute) not in TAGS_FOR_UNIT[term.unit]:
            needed = " or ".join(tag.label for tag in TAGS_FOR_UNIT[term.unit])
            return f"has a tolerance on {quoted(term.attribute)}, which needs the tag {needed}"
        case Within() if term.unit is Unit.PERCENT and term.tolerance >= 100:
            return "has a tolerance of 100% or more"
        case Similar():
            return pattern_fault(term.tokenizer, term.pattern)
    return ""
