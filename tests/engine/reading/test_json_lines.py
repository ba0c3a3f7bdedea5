import gzip
import json
import random

import pytest

from mastering.engine.core.errors import InputError
from mastering.engine.reading import limits, table
from mastering.engine.reading.preview import preview_source

SPELLINGS = {
    '"007"': "007",
    "1.10": "1.10",
    "1e3": "1e3",
    "123456789012345678901234567890": "123456789012345678901234567890",
    "true": "true",
    "null": None,
    "NaN": None,
    "[]": None,
    '["Jos\\u00e9", 1.10, {"a": null}]': '["José",1.10,{"a":null}]',
}


@pytest.mark.parametrize(("written", "text"), SPELLINGS.items())
def test_a_value_keeps_its_spelling(read, written, text):
    assert read(f'{{"id": 1, "v": {written}}}').table.values["v"].to_pylist() == [text]


def test_objects_are_flattened_and_keys_may_come_late(read, monkeypatch):
    monkeypatch.setattr(table, "BATCH_ROWS", 1)
    reading = read(gzip.compress(b'{"a": {"b": "x"}}\r\n{"c": "y", "a": {"b": "z"}}\r\n'))
    assert reading.format == "jsonl"
    assert reading.table.values.to_pydict() == {"a.b": ["x", "z"], "c": [None, "y"]}


@pytest.mark.parametrize(
    "line", ['{"a": 2', "[2]", '{"a": 2, "a": 3}', '{"a.b": 2, "a": {"b": 3}}', '{"a": "\\ud800"}']
)
def test_a_bad_line_is_a_ragged_row(read, line):
    content = f'{{"a": 1}}\n\n{line}\n'
    with pytest.raises(InputError, match=r"1 row is ragged\. Line 3"):
        read(content)
    [row] = read(content, ragged_rows="set-aside").set_aside
    assert (row.line, row.cells) == (3, [line])


@pytest.mark.parametrize("indent", [None, 0, 2])
def test_an_array_gives_the_table_of_its_items_as_lines(read, indent):
    rng = random.Random(3)
    texts = ("".join(rng.choices('ab"\\{}[],:é\n', k=6)) for _ in range(200))
    items = [{"a": text, "b": {text[0]: [text, {"c": 1}]}} for text in texts]
    as_lines = read("\n".join(map(json.dumps, items)))
    reading = read(json.dumps(items, indent=indent, ensure_ascii=False))
    assert (reading.format, len(reading.table)) == ("json", 200)
    assert reading.table.values == as_lines.table.values


@pytest.mark.parametrize("size", range(200, 220))
def test_an_array_on_one_line_is_previewed_wherever_the_sample_ends(saved, monkeypatch, size):
    monkeypatch.setattr(limits, "SAMPLE_BYTES", size)
    preview = preview_source(saved(json.dumps([{"a": "山田"}] * 99, ensure_ascii=False)))
    assert (preview.error, preview.problems, preview.rows[0]) == ("", [], ["山田"])


REFUSED = {
    "an array of lists": ('[["a"], [1]]', "not an array of objects"),
    "an array cut short": ('[{"a": 1}, {"a": "}]', "Item 2 of the JSON array"),
    "a number among objects": ('[{"a": 1}, 2]', "Item 2 of the JSON array"),
    "a list among objects": ('[{"a": 1}, [2]]', "Item 2 is not one JSON object"),
    "a second array": ('[{"a": 1}]\n[{"a": 2}]', "Item 2 of the JSON array"),
    "an empty array": ("[ ]\n", "no rows"),
    "an indented object": ('{\n  "a": 1\n}', "not an array of objects"),
    "deep objects": ('{"a":' * 21 + "1" + "}" * 21, "Line 1 is nested"),
    "very deep lists": ('{"a":' + "[" * 100_000 + "]" * 100_000 + "}", "Line 1 is nested"),
    "an escaped NUL": ('{"a": "x"}\n{"a": "\\u0000"}', "Line 2 has a NUL"),
    "too many keys": ("".join(f'{{"k{n}": 1}}\n' for n in range(501)), "501 columns"),
    "a comment first": ('// May\n{"a": 1}\n', "Line 1 is not one JSON object"),
    "no keys": ("{}\n{}\n", "no rows"),
}


@pytest.mark.parametrize(("content", "message"), REFUSED.values(), ids=REFUSED)
def test_a_refusal_names_its_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)
