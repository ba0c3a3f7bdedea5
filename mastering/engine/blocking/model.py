"""The blocking model: clauses joined by OR, of terms joined by AND."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from mastering.engine.core.errors import InputError, quoted
from mastering.engine.core.schema import Schema, Tokenizer

MAX_CLAUSES = 30
MAX_TERMS = 8
MAX_NEIGHBOURS = 100
MAX_PREFIX = 100


class _Spec(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Equal(_Spec, frozen=True, tag="equal", tag_field="kind"):
    attribute: str

    def __str__(self) -> str:
        return f"same {self.attribute}"


class Prefix(_Spec, frozen=True, tag="prefix", tag_field="kind"):
    attribute: str
    length: Annotated[int, Meta(ge=1, le=MAX_PREFIX)]

    def __str__(self) -> str:
        return f"same first {self.length} of {self.attribute}"


class Cosine(_Spec, frozen=True, tag="cosine", tag_field="kind"):
    attribute: str | None
    """None for the whole record."""
    threshold: Annotated[float, Meta(gt=0, le=1)]
    tokenizer: Tokenizer = Tokenizer.TRIGRAMS

    def __str__(self) -> str:
        return f"{self.attribute or 'whole record'} at least {self.threshold:.0%} alike"


class Nearest(_Spec, frozen=True, tag="nearest", tag_field="kind"):
    """A record's `k` nearest in each source, among those that pass the clause's key terms."""

    attribute: str | None
    k: Annotated[int, Meta(ge=1, le=MAX_NEIGHBOURS)]
    tokenizer: Tokenizer = Tokenizer.TRIGRAMS

    def __str__(self) -> str:
        return f"{self.k} nearest by {self.attribute or 'whole record'}"


Term = Equal | Prefix | Cosine | Nearest


class Clause(_Spec, frozen=True):
    terms: Annotated[tuple[Term, ...], Meta(min_length=1, max_length=MAX_TERMS)]

    def __str__(self) -> str:
        return " and ".join(map(str, self.terms))


class BlockingModel(_Spec, frozen=True):
    clauses: Annotated[tuple[Clause, ...], Meta(min_length=1, max_length=MAX_CLAUSES)]
    format: Literal[1] = 1

    def check(self, schema: Schema) -> None:
        known = {None, *(attribute.name for attribute in schema.compared)}
        for number, clause in enumerate(self.clauses, 1):
            if sum(isinstance(term, Nearest) for term in clause.terms) > 1:
                raise InputError(f"Clause {number} has two nearest terms, and may have only one.")
            for term in clause.terms:
                if term.attribute not in known:
                    raise InputError(
                        f"Clause {number} of the blocking model uses "
                        f"{quoted(term.attribute or '')}, which is not an attribute that is "
                        "compared. Change the term, or the attribute's tag."
                    )


def parse_blocking_model(data: object) -> BlockingModel:
    try:
        return msgspec.convert(data, BlockingModel)
    except msgspec.ValidationError as error:
        raise InputError(f"The blocking model is not valid: {error}.") from error
