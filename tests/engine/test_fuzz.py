"""Seeded damage to what people write: our parsers accept it, or refuse it with an InputError."""

import random
from collections import Counter

import msgspec
import pyarrow as pa
import pytest
import yaml

from mastering.engine.core.errors import InputError
from mastering.engine.graded.files import shipped_file
from mastering.engine.graded.rules import parse_key, parse_pattern
from mastering.engine.rules.expressions import parse_rule
from mastering.engine.settings.file import read_settings, write_settings

COLUMNS = ("first_name", "last_name", "email", "phone", "address", "city", "zip", "birth_date")
SOURCES = {"crm": pa.table({name: ["1" if name == "zip" else "x"] for name in COLUMNS})}
SETTINGS = """
format: 1
blocking:
  clauses:
  - terms: [{kind: prefix, attribute: last_name, length: 4}, {kind: equal, attribute: city}]
  - terms: [{kind: similar, attribute: email, threshold: 0.5, tokenizer: regex, pattern: '[.@]'}]
  - terms: [{kind: nearest, attribute: null, k: 5}]
matching: {threshold: 0.5, rules: [email OR (phone AND clean(city))]}
survivorship:
  base_rules: [{test: source priority, sources: [crm]}, {test: at least, attribute: zip, value: 1}]
  column_rules: [{attributes: [city], action: copy, pick: {test: max, attribute: birth_date}}]
merge_list: {criteria: [{test: min, attribute: birth_date}], household: address}
"""
NOISE = [*"()[]{}'\"`,+-*\\\0\n 09²٣İß\u202e", "AND", "or", "clean(", "9" * 5_000, "\\C", "(?i"]
ODD = [
    None,
    "",
    [],
    {},
    [[]],
    -1,
    0,
    10**30,
    1e400,
    float("nan"),
    "\0",
    "\ud800",
    "x" * 600,
    *COLUMNS,
]


def damaged_text(text, chance):
    at = chance.randrange(len(text) + 1)
    noise = "".join(chance.choices(NOISE, k=chance.randrange(3)))
    return text[:at] + noise + text[at + chance.randrange(4) :]


def damaged(data, chance):
    """A copy with one part changed, repeated or left out."""
    if isinstance(data, dict | list) and data and chance.random() < 0.9:
        copy = data.copy()
        key = chance.choice([*data] if isinstance(data, dict) else range(len(data)))
        if (roll := chance.random()) < 0.05:
            del copy[key]
        elif roll < 0.1 and isinstance(copy, list):
            copy.append(copy[key])
        else:
            copy[key] = damaged(data[key], chance)
        return copy
    is_text = isinstance(data, str) and chance.random() < 0.5
    return damaged_text(data, chance) if is_text else chance.choice(ODD)


def outcomes(parse, inputs):
    found = Counter()
    for each in inputs:
        try:
            parse(each)
            found["accepted"] += 1
        except InputError as error:
            str(error).encode()  # it can be shown
            found["refused"] += 1
    return found


@pytest.mark.parametrize(
    ("parse", "good"),
    [
        (parse_rule, "email OR ('last name' AND clean(city))"),
        (parse_pattern, "P100 A [AB] - (a note)"),
        (parse_key, "postal_code + consonants(surname, 3)"),
    ],
    ids=["rules", "patterns", "keys"],
)
def test_expressions(parse, good):
    chance = random.Random(0)
    inputs = (damaged_text(damaged_text(good, chance), chance) for _ in range(2_000))
    assert outcomes(parse, inputs).keys() == {"accepted", "refused"}


@pytest.mark.long
def test_settings_with_every_section():
    def read(data):
        return read_settings(yaml.safe_dump(data).encode()).fitted(SOURCES)

    given = yaml.safe_load(SETTINGS)
    given["matching"]["graded"] = yaml.safe_load(shipped_file("consumer"))
    whole, chance = msgspec.json.decode(msgspec.json.encode(read(given))), random.Random(0)
    inputs = (damaged(whole, chance) for _ in range(400))
    # What is accepted must also be fit to store.
    assert outcomes(lambda x: write_settings(read(x)), inputs).keys() == {"accepted", "refused"}
