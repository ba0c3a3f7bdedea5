"""Checks whether a rule set can run on a schema, and which of its patterns can never fire."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from itertools import pairwise

from mastering.engine.blocking.model import MAX_CLAUSES
from mastering.engine.core.errors import InputError, quoted
from mastering.engine.core.schema import Schema, Tag
from mastering.engine.core.yaml_files import SettingError
from mastering.engine.graded.routines import Routine
from mastering.engine.graded.rules import (
    GRADES,
    NO_GRADE,
    Category,
    GradedComparison,
    GradedRules,
    Level,
    Pattern,
    parse_key,
    parse_pattern,
)
from mastering.engine.graded.values import PARTS, origin_of

MAX_FIELDS = 20
MAX_PATTERNS = 200
MAX_THRESHOLDS = len(GRADES) - 1
_MAX_LEVEL_NAME = 30
_MOST_BOXES = 300

_Box = tuple[frozenset[str], ...]
"""A box has some grades for each field, and stands for all the ways to take one of each."""


def check_rules(rules: GradedRules, schema: Schema) -> None:
    with _at("levels", "The rule set"):
        _check_count(rules.levels, 2, "levels")
        if len({level.name for level in rules.levels}) < len(rules.levels):
            raise InputError("its two levels need different names")
    for place, level in enumerate(rules.levels):
        _check_level(level, f"levels[{place}]", schema)
    with _at("window_keys", "The rule set"):
        if rules.window_keys:
            _check_count(rules.window_keys, MAX_CLAUSES, "window keys")
    for place, key in enumerate(rules.window_keys):
        with _at(f"window_keys[{place}]", f"Window key {place + 1}"):
            for piece in parse_key(key):
                _check_name(piece.attribute, schema)


def working_levels(rules: GradedRules, schema: Schema) -> tuple[Level, ...]:
    """Drops a second level that can pass no pair.

    Companies with no contacts are then the entities.
    """
    first, *second = rules.levels
    if not _can_pass(first, schema):
        lacking = [x.attribute for x in first.fields if not _is_there(x.attribute, schema)]
        hint = f" No attribute stands for {', '.join(lacking)}. Check the tags." * bool(lacking)
        message = f"No pass pattern of the level {quoted(first.name)} can fire.{hint}"
        raise SettingError(message, "levels[0]")
    return first, *(level for level in second if _can_pass(level, schema))


def _can_pass(level: Level, schema: Schema) -> bool:
    passing = (x for x in level.parsed if x.category is Category.PASS)
    possible = [possible_grades(field, schema) for field in level.fields]
    return any(all(_box(pattern, possible)) for pattern in passing)


def _check_level(level: Level, path: str, schema: Schema) -> None:
    title = f"the level {quoted(level.name)}"
    with _at(path, f"T{title[1:]}"):
        if not level.name.strip() or len(level.name) > _MAX_LEVEL_NAME:
            raise InputError(f"its name needs from 1 to {_MAX_LEVEL_NAME} characters")
        _check_count(level.fields, MAX_FIELDS, "fields")
        _check_count(level.patterns, MAX_PATTERNS, "patterns")
    for place, field in enumerate(level.fields):
        where, subject = f"{path}.fields[{place}]", f"Field {place + 1} of {title}"
        with _at(f"{where}.attribute", subject):
            _check_name(field.attribute, schema)
        with _at(f"{where}.routine", subject):
            if field.routine.upper() not in tuple(Routine):
                known = ", ".join(Routine)
                raise InputError(f"there is no routine {quoted(field.routine)}. They are {known}")
        with _at(f"{where}.thresholds", subject):
            _check_count(field.thresholds, MAX_THRESHOLDS, "thresholds")
            if any(high <= low for high, low in pairwise((101, *field.thresholds, -1))):
                raise InputError("thresholds run from 100 to 0, each lower than the one before")
    ids: set[int] = set()
    for place, text in enumerate(level.patterns):
        with _at(f"{path}.patterns[{place}]", f"Pattern {quoted(text, 30)} of {title}"):
            pattern = parse_pattern(text)
            _check_grades(pattern, level.fields)
            if pattern.id in ids:
                raise InputError(f"an earlier pattern has the id {pattern.id}")
            ids.add(pattern.id)


def _check_grades(pattern: Pattern, fields: Sequence[GradedComparison]) -> None:
    if len(pattern.grades) != len(fields):
        raise InputError(
            f"it needs one grade for each of the {len(fields)} fields, "
            f"and has {len(pattern.grades)}"
        )
    for grades, field in zip(pattern.grades, fields, strict=True):
        beyond = set(grades) - {*GRADES[: len(field.thresholds)], NO_GRADE}
        if beyond and grades != GRADES:
            raise InputError(f"{quoted(field.attribute)} has no threshold for grade {min(beyond)}")


def _check_count(items: Sequence[object], most: int, plural: str) -> None:
    if not 1 <= len(items) <= most:
        raise InputError(f"it needs from 1 to {most} {plural}, and has {len(items)}")


def _check_name(name: str, schema: Schema) -> None:
    if origin_of(name, schema) is None:
        if any(each.name == name for each in schema.attributes):
            raise InputError(f"{quoted(name)} is tagged Ignore, so it cannot be compared")
        known = [*(each.name for each in schema.cleaned), *Tag, *PARTS]
        hint = "".join(f". The nearest is {quoted(x)}" for x in get_close_matches(name, known, 1))
        raise InputError(f"{quoted(name)} is not an attribute, a tag or a part of one{hint}")


@contextmanager
def _at(path: str, subject: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise SettingError(f"{subject}: {error}.", path) from error


def _is_there(name: str, schema: Schema) -> bool:
    origin = origin_of(name, schema)
    return bool(origin and origin.attributes)


def possible_grades(field: GradedComparison, schema: Schema) -> frozenset[str]:
    scoring = field.compared_by.scoring
    scores = scoring.possible if _is_there(field.attribute, schema) else {scoring.both_blank}
    return frozenset(map(field.grade_of, scores))


def never_firing(level: Level, schema: Schema) -> dict[int, str]:
    """Gives the place of each pattern that can never fire, and why."""
    possible = [possible_grades(field, schema) for field in level.fields]
    boxes = [_box(pattern, possible) for pattern in level.parsed]
    reasons = {}
    for place, box in enumerate(boxes):
        if not all(box):
            at = box.index(frozenset())
            field, wanted = level.fields[at], " or ".join(level.parsed[place].grades[at])
            reasons[place] = (
                f"{field.compared_by} gives no score that is grade {wanted} of {field.attribute}."
                if _is_there(field.attribute, schema)
                else f"It needs {field.attribute}, which the project does not have."
            )
        elif covering := _covered_by(box, boxes[:place]):
            names = ", ".join(level.parsed[each].name for each in covering)
            reasons[place] = f"Every pair that fits it is decided above it, by {names}."
    return reasons


def _box(pattern: Pattern, possible: Sequence[frozenset[str]]) -> _Box:
    return tuple(can & set(asked) for asked, can in zip(pattern.grades, possible, strict=True))


def _covered_by(box: _Box, earlier: Sequence[_Box]) -> list[int]:
    """Gives the earlier boxes that together cover this one, or none if it is hard to say."""
    for place, other in enumerate(earlier):
        if not _without(box, other):
            return [place]
    remaining, used = [box], []
    for place, other in enumerate(earlier):
        rest = [piece for each in remaining for piece in _without(each, other)]
        used += [place] * (rest != remaining)
        remaining = rest
        if not 0 < len(remaining) <= _MOST_BOXES:
            break
    return [] if remaining else used


def _without(box: _Box, other: _Box) -> list[_Box]:
    if any(map(frozenset.isdisjoint, box, other)):
        return [box]
    both = tuple(mine & theirs for mine, theirs in zip(box, other, strict=True))
    rests = ((n, box[n] - other[n]) for n in range(len(box)))
    return [(*both[:n], rest, *box[n + 1 :]) for n, rest in rests if rest]
