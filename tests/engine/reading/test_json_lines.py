import gzip

import pytest

from mastering.engine.core.errors import InputError
from mastering.engine.reading import table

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


REFUSED = {
    "an array": ('[{"a": 1}]', "Save it as JSON Lines"),
    "an indented object": ('{\n  "a": 1\n}', "Save it as JSON Lines"),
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
