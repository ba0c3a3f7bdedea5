"""Defines a rule set: window keys, and for each level a field list and a pattern list."""

import re
from enum import StrEnum
from functools import cached_property
from typing import Literal, NamedTuple

from msgspec import Struct

from mastering.engine.blocking.model import MAX_PREFIX, MAX_TERMS
from mastering.engine.core.errors import InputError, quoted
from mastering.engine.core.references import GradedName, WindowKey
from mastering.engine.graded.routines import Routine
from mastering.engine.preparing.pieces import Piece

GRADES = "ABCDE0"
"""The last grade is for a score under all of a field's thresholds."""
NO_GRADE = GRADES[-1]
WILDCARD = "-"

_PATTERN = re.compile(r"(\S)\s*([0-9]{1,6})(?![0-9])([^(]*)(?:\((.*)\))?")
_PIECE = re.compile(r"(\w+)\s*\((.+?)(?:,\s*(\d{1,9})\s*)?\)")


class Category(StrEnum):
    PASS = "P"
    SUSPECT = "S"
    FAIL = "F"

    @property
    def label(self) -> str:
        return self.name.lower()


class Pattern(NamedTuple):
    category: Category
    id: int
    grades: tuple[str, ...]
    """Each field has the grades that fit."""
    note: str

    @property
    def name(self) -> str:
        return f"{self.category}{self.id}"

    @property
    def cells(self) -> list[str]:
        """Gives the grades as they are written, less the brackets."""
        return [WILDCARD if each == GRADES else each for each in self.grades]


class KeyPiece(NamedTuple):
    attribute: str
    piece: Piece | None = None
    """With None, the whole value is taken."""
    length: int | None = None

    def __str__(self) -> str:
        most = f", {self.length}" if self.length else ""
        return f"{self.piece}({self.attribute}{most})" if self.piece else self.attribute


class _Spec(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    pass


class GradedComparison(_Spec, frozen=True):
    """Describes one of a level's `fields`: an attribute, its routine, and its grades."""

    attribute: GradedName
    routine: str
    thresholds: tuple[int, ...]
    """These are the lowest scores of grade A, of B, and so on."""

    @property
    def title(self) -> str:
        """Gives the attribute's name, or the first of several."""
        return self.attribute.partition("|")[0].strip()

    @property
    def compared_by(self) -> Routine:
        return Routine(self.routine.upper())

    def grade_of(self, score: int) -> str:
        reached = (place for place, least in enumerate(self.thresholds) if score >= least)
        return GRADES[next(reached, -1)]


class Level(_Spec, frozen=True, dict=True):
    name: str
    fields: tuple[GradedComparison, ...]
    patterns: tuple[str, ...]
    """Patterns are tried from the top.

    The first that fits decides, and a pair that fits none fails.
    """

    @cached_property
    def parsed(self) -> list[Pattern]:
        return [*map(parse_pattern, self.patterns)]


class GradedRules(_Spec, frozen=True, kw_only=True):
    window_keys: tuple[WindowKey, ...] = ()
    levels: tuple[Level, ...]
    """The last level finds the entities. One before it finds the groups that they are in."""
    format: Literal[1] = 1


def parse_pattern(text: str) -> Pattern:
    """Reads a pattern such as `P100 A [AB] - (a note)`. Spaces between grades are optional."""
    parts = _PATTERN.fullmatch(text.strip())
    if parts is None:
        raise InputError(
            "write P, S or F, a number, a grade for each field, and perhaps a note in "
            "parentheses, as in P100 AA-B (same name)"
        )
    if parts[1].upper() not in tuple(Category):
        raise InputError(f"the category {quoted(parts[1])} is not P, S or F")
    grades = []
    for cell in re.findall(r"\[[^\[\]]+\]|\S", parts[3].upper()):
        letters = GRADES if cell == WILDCARD else cell.strip("[]").replace(" ", "")
        if not letters or set(letters) - set(GRADES):
            raise InputError(
                f"{quoted(cell)} is not a grade. Write A to E, 0 for under every threshold, "
                "- for any, or several in brackets"
            )
        grades.append("".join(grade for grade in GRADES if grade in letters))
    return Pattern(Category(parts[1].upper()), int(parts[2]), tuple(grades), parts[4] or "")


def parse_key(text: str) -> list[KeyPiece]:
    """Reads a window key such as `postal_code + consonants(surname, 3)`."""
    pieces = []
    for written in map(str.strip, text.split("+")):
        if (parts := _PIECE.fullmatch(written)) is None:
            pieces.append(KeyPiece(written))
            continue
        if parts[1].lower() not in tuple(Piece):
            raise InputError(f"{quoted(parts[1])} is not a piece. They are {', '.join(Piece)}")
        length = int(parts[3]) if parts[3] else None
        if length is not None and not 1 <= length <= MAX_PREFIX:
            raise InputError(f"a piece has from 1 to {MAX_PREFIX} characters")
        pieces.append(KeyPiece(parts[2].strip(), Piece(parts[1].lower()), length))
    if len(pieces) > MAX_TERMS:
        raise InputError(f"a key may have {MAX_TERMS} pieces at most")
    return pieces
