"""Holds a rule set as the editor shows it: what was typed, right or wrong."""

from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Self

from django.http import QueryDict

from mastering.engine.core.errors import InputError, quoted
from mastering.engine.graded.checking import MAX_FIELDS, MAX_PATTERNS, MAX_THRESHOLDS
from mastering.engine.graded.routines import Routine
from mastering.engine.graded.rules import WILDCARD, Category, GradedComparison, GradedRules, Level


def _typed(posted: QueryDict, name: str) -> list[str]:
    return [" ".join(each.replace("\0", "").split()) for each in posted.getlist(name)]


def _padded(cells: list[str], length: int) -> list[str]:
    return (cells + [""] * length)[:length]


@dataclass
class FieldDraft:
    attribute: str
    routine: str = Routine.ABSOLUTE
    thresholds: list[str] = field(default_factory=lambda: _padded(["100"], MAX_THRESHOLDS))

    @property
    def title(self) -> str:
        return GradedComparison(self.attribute, self.routine, ()).title.replace("_", " ")

    def parse(self) -> GradedComparison:
        given = list(self.thresholds)
        while given and not given[-1]:
            given.pop()
        if not all(each.isdecimal() and len(each) <= 3 for each in given):
            raise InputError(
                f"The thresholds of {quoted(self.attribute)} must be whole numbers from 0 to 100, "
                "from grade A on with none left out."
            )
        return GradedComparison(self.attribute, self.routine, tuple(map(int, given)))


@dataclass
class PatternDraft:
    category: str
    id: str
    cells: list[str]
    note: str = ""

    def text(self) -> str:
        if not self.id.isdecimal() or any(set(each) & set("()") for each in self.cells):
            raise InputError(f"The pattern {quoted(self.id)} needs a number as its id, and grades.")
        cells = (each.strip("[]") or WILDCARD for each in self.cells)
        grades = " ".join(each if len(each) == 1 else f"[{each}]" for each in cells).upper()
        return f"{self.category}{self.id} {grades}" + f" ({self.note})" * bool(self.note)


@dataclass
class LevelDraft:
    name: str
    fields: list[FieldDraft]
    patterns: list[PatternDraft]

    @classmethod
    def of(cls, level: Level) -> Self:
        fields = [
            FieldDraft(
                x.attribute, x.compared_by, _padded([*map(str, x.thresholds)], MAX_THRESHOLDS)
            )
            for x in level.fields
        ]
        patterns = [PatternDraft(x.category, str(x.id), x.cells, x.note) for x in level.parsed]
        return cls(level.name, fields, patterns)

    @classmethod
    def new(cls, name: str, attribute: str) -> Self:
        return cls(name, [FieldDraft(attribute)], [PatternDraft(Category.PASS, "100", ["A"])])

    @classmethod
    def posted(cls, posted: QueryDict, key: str, name: str) -> Self:
        def rows(most: int, *columns: str) -> list[tuple[str, ...]]:
            cells = (_typed(posted, f"{key}-{each}")[: most + 1] for each in columns)
            return list(zip_longest(*cells, fillvalue=""))

        fields = [
            FieldDraft(
                attribute, how, _padded(_typed(posted, f"{key}-thresholds{n}"), MAX_THRESHOLDS)
            )
            for n, (attribute, how) in enumerate(rows(MAX_FIELDS, "attribute", "routine"))
        ]
        patterns = [
            PatternDraft(kind, id, _padded(_typed(posted, f"{key}-grades{n}"), len(fields)), note)
            for n, (kind, id, note) in enumerate(rows(MAX_PATTERNS, "category", "id", "note"))
        ]
        return cls(name, fields, patterns)

    def take(self, step: str, place: int, attribute: str) -> None:
        """Applies one step. A field that comes or goes does so in every pattern."""
        if step == "add-field":
            self.fields.append(FieldDraft(attribute))
            for pattern in self.patterns:
                pattern.cells.append(WILDCARD)
        elif step == "remove-field" and place < len(self.fields):
            del self.fields[place]
            for pattern in self.patterns:
                del pattern.cells[place]
        elif step == "add-pattern":
            ids = [int(x.id) for x in self.patterns if x.id.isdecimal() and len(x.id) < 7]
            cells = ["A"] * len(self.fields)
            self.patterns.append(PatternDraft(Category.PASS, str(max(ids, default=99) + 1), cells))
        elif step == "remove-pattern":
            del self.patterns[place : place + 1]
        elif step == "raise-pattern" and 0 < place < len(self.patterns):
            self.patterns.insert(place - 1, self.patterns.pop(place))


@dataclass
class Draft:
    window_keys: str
    levels: list[LevelDraft]

    @classmethod
    def of(cls, rules: GradedRules) -> Self:
        return cls("\n".join(rules.window_keys), [*map(LevelDraft.of, rules.levels)])

    @classmethod
    def posted(cls, posted: QueryDict) -> Self:
        names = enumerate(_typed(posted, "level")[:2])
        levels = [LevelDraft.posted(posted, f"level{place}", name) for place, name in names]
        return cls(posted.get("window_keys", "").replace("\0", ""), levels)

    def take(self, step: str, attribute: str) -> None:
        """Applies a button's value: what to do, the level, and the place in one of its lists."""
        action, *numbers = step.split(" ")
        level, place = (
            int(each) if each.isdecimal() and len(each) < 4 else 0 for each in _padded(numbers, 2)
        )
        if action == "add-level" and len(self.levels) < 2:
            self.levels.append(LevelDraft.new("member" if self.levels else "entity", attribute))
        elif action == "remove-level":
            del self.levels[level : level + 1]
        elif level < len(self.levels):
            self.levels[level].take(action, place, attribute)

    def parse(self) -> GradedRules:
        levels = tuple(
            Level(
                x.name,
                tuple(map(FieldDraft.parse, x.fields)),
                (*map(PatternDraft.text, x.patterns),),
            )
            for x in self.levels
        )
        keys = tuple(filter(None, map(str.strip, self.window_keys.splitlines())))
        return GradedRules(window_keys=keys, levels=levels)
