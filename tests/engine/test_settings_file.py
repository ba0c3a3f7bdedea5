import random

import pyarrow as pa
import pytest

from mastering.engine.core.errors import InputError
from mastering.engine.settings import Matching
from mastering.engine.settings.file import Settings, SettingsFile, read_settings, write_settings

SOURCES = {"no": pa.table({"007": ["1"], "null": ["x"], "email": ["a@b.org"]})}


def read(text):
    return read_settings(text.encode()).fitted(SOURCES)


@pytest.fixture(scope="module")
def settings():
    given = Settings(format=1, matching=Matching(threshold=0.7, rules=("email OR 007",)))
    return SettingsFile(given, {}).fitted(SOURCES)


def test_names_that_yaml_would_take_for_other_things_come_back_the_same(settings):
    assert read(write_settings(settings)) == settings


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("format: 2", 'Line 1, "format"'),
        ("seed: 1", "format"),
        ("format: 1\nmatching:\n  treshold: 0.5", 'Line 3, "matching.treshold": There is no such'),
        ("format: 1\nmatching:\n  threshold: 7", 'Line 3, "matching.threshold"'),
        ("format: 1\nseed: 1\nseed: 2", "Line 3.*twice"),
        ("format: 1\nmatching: [", "Line 2: this is not valid YAML"),
        ("format: 1\na: &a [1]\nb: *a", "Line 3: aliases"),
        ("a: " + "[" * 5_000, "nesting"),
        (
            "format: 1\nsurvivorship:\n  base_rules:\n  - {test: max, attribute: age}",
            'Line 4, "survivorship.base_rules.0.".*not an attribute',
        ),
    ],
    ids=lambda each: each[:40],
)
def test_an_error_names_the_key_and_the_line(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_a_damaged_file_is_read_or_gets_a_clean_error(settings):
    chance, good, refused = random.Random(0), write_settings(settings), 0
    for _ in range(200):
        at = chance.randrange(len(good))
        noise = chance.choice(["", "[", "{", ": ", "\n", "- ", "~", "\0", "!!binary ", "? ", "-1"])
        try:
            read(good[:at] + noise + good[at + chance.randrange(8) :])
        except InputError:
            refused += 1
    assert 0 < refused < 200
