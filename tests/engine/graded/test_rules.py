from itertools import product
from random import Random

import numpy as np
import pyarrow as pa
import pytest

from mastering.engine.core.errors import InputError
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.schema import Attribute, Schema, Tag
from mastering.engine.graded.checking import never_firing, possible_grades
from mastering.engine.graded.files import SHIPPED, read_rules, shipped_file
from mastering.engine.graded.grading import Grading
from mastering.engine.graded.rules import GRADES, GradedComparison, Level
from mastering.engine.settings import Matching, Method
from mastering.engine.settings.file import Settings, read_settings, write_settings
from tests.engine.made_up import records_of

EVERY_TAG = Schema(
    (*(Attribute(f"my {tag}", tag) for tag in Tag), Attribute("SSN", Tag.IDENTIFIER))
)
FILE = """\
window_keys:
  - soundex(surname) + postal_code
levels:
  - name: person
    fields:
      - {attribute: surname, routine: SURNAME, thresholds: [100, 85]}
      - {attribute: email, routine: ABSOLUTE, thresholds: [100]}
    patterns:
      - P100 AA
      - S200 [AB] - (a note)
"""
FAULTS = {
    "a grade that is none": ("P100 AA", "P100 AZ", 'Line 9.*"Z" is not a grade'),
    "a grade with no threshold": ("P100 AA", "P100 AB", "Line 9.*no threshold for grade B"),
    "too many grades": ("P100 AA", "P100 AA-", "Line 9.*each of the 2 fields, and has 3"),
    "too few grades": ("[AB] -", "[AB]", "Line 10.*and has 1"),
    "an open bracket": ("[AB] -", "[AB -", 'Line 10.*"\\[" is not a grade'),
    "a category": ("S200", "Q200", 'Line 10.*"Q" is not P, S or F'),
    "no id": ("S200", "S", "Line 10.*a number"),
    "a repeated id": ("S200", "S100", "Line 10.*has the id 100"),
    "a routine": ("ABSOLUTE", "EXACT", 'Line 7.*no routine "EXACT"'),
    "an attribute": ("attribute: email", "attribute: emial", 'Line 7.*nearest is "email"'),
    "rising thresholds": ("100, 85", "85, 100", "Line 6.*each lower"),
    "a threshold over 100": ("100, 85", "101", "Line 6.*100 to 0"),
    "six thresholds": ("100, 85", "9, 8, 7, 6, 5, 4", "Line 6.*1 to 5 thresholds"),
    "a threshold in words": ("100, 85", "high", "Line 6.*Expected int"),
    "a piece": ("soundex", "sound", 'Line 2.*"sound" is not a piece'),
    "a key's attribute": ("+ postal_code", "+ zap", 'Line 2.*"zap"'),
    "an unknown key": ("patterns:", "pattern:", "Line 8.*no such key"),
    "broken YAML": ("85]}", "85}", "Line 6.*not valid YAML"),
}


@pytest.mark.parametrize(("right", "wrong", "message"), FAULTS.values(), ids=FAULTS)
def test_a_fault_is_named_with_its_line(right, wrong, message):
    with pytest.raises(InputError, match=message):
        read_rules(FILE.replace(right, wrong).encode(), EVERY_TAG)


def test_rules_travel_in_the_settings_file_and_are_checked_there():
    records = records_of(a={"surname": ["Lee"], "email": ["a@example.com"]})
    matching = Matching(Method.GRADED, graded=read_rules(FILE.encode(), records.schema))
    text = write_settings(Settings(1, schema=records.schema, matching=matching))
    assert read_settings(text.encode()).settings.matching == matching
    line = text[: text.index("P100")].count("\n") + 1
    table = pa.table({"surname": ["Lee"], "email": ["a@example.com"]})
    with pytest.raises(InputError, match=f"Line {line}, .*and has 1"):
        read_settings(text.replace("P100 AA", "P100 A").encode()).fitted({"a": table})


@pytest.mark.parametrize("name", SHIPPED)
def test_every_shipped_pattern_can_fire(name):
    rules = read_rules(shipped_file(name), EVERY_TAG)
    assert [never_firing(level, EVERY_TAG) for level in rules.levels] == [{}, {}]


def test_rules_that_can_pass_nothing_say_what_the_project_lacks():
    with pytest.raises(InputError, match=r"No pass pattern.*No attribute stands for surname"):
        read_rules(shipped_file("consumer"), Schema((Attribute("title", Tag.TEXT),)))


def test_each_reason_for_never_firing():
    fields = (
        GradedComparison("email", "ABSOLUTE", (100, 50)),
        GradedComparison("phone", "ABSOLUTE", (100,)),
    )
    level = Level("x", fields, ("P1 B-", "P2 -A", "P3 A-", "S4 A0", "F5 0-", "F6 --"))
    assert never_firing(level, Schema((Attribute("email", Tag.EMAIL),))) == {
        0: "ABSOLUTE gives no score that is grade B of email.",
        1: "It needs phone, which the project does not have.",
        3: "Every pair that fits it is decided above it, by P3.",
        5: "Every pair that fits it is decided above it, by P3, F5.",
    }


@pytest.mark.parametrize("seed", range(20))
def test_deciding_and_warning_agree_with_trying_every_row_of_scores(seed):
    random = Random(seed)
    fields = tuple(
        GradedComparison(tag, "PARTIAL1", (100, 70, 60)) for tag in ("email", "phone", "city")
    )
    cells = ["-", "-", "-", "A", "B", "0", "[AB]", "[C0]", "[BC0]"]
    patterns = (f"P{n} {''.join(random.choices(cells, k=3))}" for n in range(12))
    level = Level("x", fields, tuple(patterns))
    rows = [*product((100, 75, 65, 0), repeat=3)]
    assert possible_grades(fields[0], EVERY_TAG) == set("ABC0") < set(GRADES)

    def deciding(scores):
        grades = [field.grade_of(score) for field, score in zip(fields, scores, strict=True)]
        fits = [all(map(str.__contains__, each.grades, grades)) for each in level.parsed]
        return fits.index(True) if any(fits) else -1

    grading = Grading(level, Pairs(np.arange(len(rows))), np.array(rows).T)
    assert grading.pattern_of.tolist() == [*map(deciding, rows)]
    assert never_firing(level, EVERY_TAG).keys() == set(range(12)) - set(map(deciding, rows))
