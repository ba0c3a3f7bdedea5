import pytest

from mastering.engine.core.errors import InputError
from mastering.engine.reading import limits
from mastering.engine.reading.sources import set_aside_rows

# The title, the quoted line break and the empty row all count as lines.
TOP = 'Staff\nid,name\n1,"Ann\nLee"\n\n'
RAGGED = TOP + '2,Ray, Bob\n3,"Cy\n4,Di\n5\n6,"Ed"\n7,Ray,\n'
REPEATED = TOP + "2,Bob\n1,Annie\n,Cy\n2,Rob\n"

REFUSED = {
    "ragged rows": (RAGGED, "4 rows are ragged: lines 6, 7, 9 and 11. Line 6 has 3 values where"),
    "many ragged rows": (
        TOP + "2,a\n3\n" * 8,
        "8 rows are ragged: lines 7, 9, 11, 13, 15 and 3 more",
    ),
    "a stray pair of quotes": (TOP + '2,"Bob\n3,"Cy"\n', "Line 6 has a quote that is not closed"),
    "repeated ids": (REPEATED, 'in 2 rows: lines 7 and 9. The first is "1", as on line 3'),
    "a missing id": (TOP + ",Bob\n", '"id" is empty in 1 row: line 6'),
    "no id at all": ("id,name\n,Ann\n", "empty in every row"),
    "a long id": (TOP + "x" * 501 + ",Bob\n", "Line 6 has an id of more than 500"),
    "no id column": ("key,name\n1,Ann\n", 'no column "ID". The columns are "key", "name"'),
    "only an id column": ("id\n1\n", "nothing to compare"),
}


@pytest.mark.parametrize(("content", "message"), REFUSED.values(), ids=REFUSED)
def test_a_refusal_counts_the_rows_and_gives_their_lines(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content, id_column="ID")


def test_ragged_rows_are_set_aside_and_take_no_other_row_with_them(read):
    reading = read(RAGGED, id_column="id", ragged_rows="set-aside")
    assert reading.table.ids.to_pylist() == ["1", "4", "6"]
    assert set_aside_rows(reading.set_aside, reading.header) == (
        ["line", "reason", "id", "name", "column 3"],
        [
            ["6", "has 3 values where the header has 2", "2", "Ray", "Bob"],
            ["7", "has a quote that is not closed at the end of its value", '3,"Cy'],
            ["9", "has 1 value where the header has 2", "5"],
            ["11", "has 3 values where the header has 2", "7", "Ray", ""],
        ],
    )


def test_setting_aside_keeps_the_first_row_of_an_id(read):
    reading = read(REPEATED, id_column="ID", repeated_ids="set-aside")
    assert reading.options.id_column == "id"
    assert reading.table.values.to_pydict() == {"name": ["Ann\nLee", "Bob"]}
    assert reading.set_aside == [
        (7, "repeats the id of line 3", ["1", "Annie"]),
        (8, "has no id", ["", "Cy"]),
        (9, "repeats the id of line 6", ["2", "Rob"]),
    ]


def test_combining_keeps_every_row_with_an_id_in_file_order(read):
    reading = read(REPEATED, id_column="id", repeated_ids="combine")
    assert reading.table.ids.to_pylist() == ["1", "2", "1", "2"]
    assert [row.line for row in reading.set_aside] == [8]
    assert "Combined 2 rows" in reading.notes[-1]


def test_ids_that_differ_in_case_or_leading_zeros_are_different(read):
    ids = ["a", "A", "7", "007", "7.0", "12345678901234567890123"]
    content = "id,name\n" + "".join(f"{key},\n" for key in ids)
    assert read(content, id_column="id").table.ids.to_pylist() == ids


@pytest.mark.parametrize("content", [RAGGED, REPEATED], ids=["ragged", "repeated"])
def test_only_so_many_rows_can_be_set_aside(read, monkeypatch, content):
    monkeypatch.setattr(limits, "MAX_SET_ASIDE_ROWS", 2)
    with pytest.raises(InputError, match="too many to set aside"):
        read(content, id_column="id", ragged_rows="set-aside", repeated_ids="set-aside")
