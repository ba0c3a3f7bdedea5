"""Parses an equality rule: names joined by AND and OR, with parentheses. AND binds first."""

from functools import cache
from itertools import product
from math import prod
from typing import TYPE_CHECKING, NamedTuple

from mastering.engine.core.errors import InputError, quoted

if TYPE_CHECKING:  # Lark is slow to import, and most runs have no rules
    from lark import Lark, Token, Tree

MAX_RULE_CHARACTERS = 1_000
_MOST_ALTERNATIVES = 64
_DEEPEST = 20
_GRAMMAR = r"""
?any: all (_OR all)*
?all: item (_AND item)*
?item: name | "(" any ")" | _CLEAN "(" (NAME | QUOTED) ")" -> cleaned
name: NAME | QUOTED
_AND.2: /and(?![^\s()"'`])/i
_OR.2: /or(?![^\s()"'`])/i
_CLEAN.2: /clean(?=\s*\()/i
NAME: /(?!(and|or)(?![^\s()"'`]))[^\s()"'`]+/i
QUOTED: /"([^"]|"")+"/ | /'([^']|'')+'/ | /`[^`]+`/
%ignore /\s+/
"""


class RuleError(InputError):
    def __init__(self, cause: str, position: int) -> None:
        super().__init__(f"At character {position + 1}: {cause}")
        self.cause, self.position = cause, position


class Name(NamedTuple):
    text: str
    position: int
    is_cleaned: bool
    """Tells whether it is `clean(name)`, which means the attribute and never a column."""
    span: tuple[int, int]
    """This spans all that is written for the name."""


AnyOf = tuple[Name, ...]
"""Two records meet it if any value of one, under any of the names, is among the other's."""
Alternative = tuple[AnyOf, ...]
"""Two records match if they meet all of these."""


def parse_rule(text: str) -> list[Alternative]:
    from lark import UnexpectedInput

    _check_size(text)
    try:
        return _alternatives(_parser().parse(text))
    except UnexpectedInput as error:
        token = getattr(error, "token", None)
        if token is not None and token.type == "$END":
            is_open = text.count("(") > text.count(")")
            missing = "a parenthesis is not closed" if is_open else "a name is missing"
            raise RuleError(f"{missing}.", len(text.rstrip())) from None
        position = error.pos_in_stream or 0
        if token is None:
            raise RuleError("a quote is empty or not closed.", position) from None
        hint = " Put AND or OR before it, or quotes around a name with spaces."
        needs_operator = "_AND" in getattr(error, "expected", ())
        raise RuleError(
            f"{quoted(token)} is not expected.{hint * needs_operator}", position
        ) from None


def cleaned_name(attribute: str) -> str:
    """Writes an attribute as a rule names it, whatever else has its name."""
    return 'clean("{}")'.format(attribute.replace('"', '""'))


def _check_size(text: str) -> None:
    if len(text) > MAX_RULE_CHARACTERS:
        raise RuleError(f"a rule may have {MAX_RULE_CHARACTERS:,} characters.", MAX_RULE_CHARACTERS)
    depth = 0
    for position, character in enumerate(text):
        depth += (character == "(") - (character == ")")
        if depth > _DEEPEST:
            raise RuleError(f"parentheses may nest {_DEEPEST} deep at most.", position)


@cache
def _parser() -> "Lark":
    from lark import Lark

    return Lark(_GRAMMAR, start="any", parser="lalr", lexer="basic", propagate_positions=True)


def _alternatives(tree: "Tree[Token]") -> list[Alternative]:
    from lark import Token, Tree

    if tree.data in ("name", "cleaned"):
        token = tree.children[0]
        assert isinstance(token, Token)
        text = token[1:-1].replace(token[0] * 2, token[0]) if token.type == "QUOTED" else str(token)
        span = tree.meta.start_pos, tree.meta.end_pos
        return [((Name(text, token.start_pos or 0, tree.data == "cleaned", span),),)]
    parts = [_alternatives(child) for child in tree.children if isinstance(child, Tree)]
    if tree.data == "any":
        listed = [alternative for part in parts for alternative in part]
        # Bare names joined by OR match across columns.
        bare = tuple(name for each in listed if len(each) == 1 for name in each[0])
        return [each for each in listed if len(each) > 1] + [(bare,)] * bool(bare)
    if prod(map(len, parts)) > _MOST_ALTERNATIVES:
        raise RuleError("the rule has too many alternatives. Write it as several rules.", 0)
    return [sum(chosen, ()) for chosen in product(*parts)]
