import gzip
import random

import pytest

from mastering.engine.reading import limits
from mastering.engine.reading.options import ReadOptions
from mastering.engine.reading.preview import preview_source


def test_a_preview_shows_the_rows_the_options_and_the_problems(saved):
    path = saved("Staff\n\nid;name\n1;Ann\n2\n1;\n")
    preview = preview_source(path, ReadOptions(id_column="ID"))
    assert preview.options == ReadOptions(";", '"', "utf-8", 3, id_column="id")
    assert (preview.columns, preview.rows) == (["id", "name"], [["1", "Ann"], ["1", None]])
    assert preview.first_lines[:3] == ["Staff", "", "id;name"]
    assert "Line 5 has 1 value" in preview.problems[0]
    assert "1 row: line 6" in preview.problems[1]
    assert not preview.error


@pytest.mark.parametrize(
    ("content", "column"),
    [
        ("store_id,ID,name\n1,1,a\n2,2,b\n", "ID"),
        ("store_id,customerId\n1,1\n1,2\n", "customerId"),
        ("id,name\n1,a\n,b\n", ""),
        ("paid,name\n1,a\n2,b\n", ""),
        ("id\n1\n2\n", ""),
    ],
)
def test_an_id_column_is_suggested_if_named_like_one_filled_and_unique(saved, content, column):
    assert preview_source(saved(content)).suggested_id_column == column


def test_a_refused_file_still_shows_its_first_lines(saved):
    preview = preview_source(saved("a%b\n1%2\n"))
    assert "name it as the separator" in preview.error
    assert preview.first_lines == ["a%b", "1%2"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("size", range(200, 232, 3))
def test_the_end_of_the_sample_is_not_taken_for_a_fault(saved, monkeypatch, encoding, size):
    monkeypatch.setattr(limits, "SAMPLE_BYTES", size)
    content = "id,name\r\n" + '1,"山田\r\n太郎"\r\n' * 100 + "ragged\r\n"
    preview = preview_source(saved(gzip.compress(content.encode(encoding))))
    assert (preview.error, preview.problems, preview.options.encoding) == ("", [], encoding)


def test_no_jumble_of_text_makes_a_preview_raise(saved):
    rng = random.Random(5)
    pieces = [*'ab1 ,,;\t|%""\'\\\n\n\n\r{}[]:é#', "id", "sep=", '{"a":', "\ufeff"]
    for _ in range(600):
        options = ReadOptions(
            separator=rng.choice(["", "", "", ",", "space", "§"]),
            quote=rng.choice(["", "", "", "'", "none", "|"]),
            header_row=rng.choice([None, None, 0, 2]),
            id_column=rng.choice(["", "id", "column 1"]),
        )
        preview = preview_source(saved("".join(rng.choices(pieces, k=rng.randrange(30)))), options)
        assert preview.error or preview.rows
