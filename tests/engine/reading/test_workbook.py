import io
import zipfile
from datetime import date, datetime, time

import pytest
import xlsxwriter

from mastering.engine.core.errors import InputError
from mastering.engine.reading import limits
from mastering.engine.reading.preview import preview_source

STAFF = {"A1": ["id", "name"], "A2": [1, "Ann"]}


def workbook(**sheets):
    """Each sheet maps a cell to the row of values that starts there."""
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True, "default_date_format": "d/m/yy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for cell, values in rows.items():
                sheet.write_row(cell, values)
    return file.getvalue()


def formatted(value, number_format):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["v", value], book.add_format({"num_format": number_format}))
    return file.getvalue()


def archive(name):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as packed:
        packed.writestr(name, "a,b\n1,2\n")
    return file.getvalue()


@pytest.mark.parametrize(
    ("value", "text"),
    [
        ("01234", "01234"),
        (4155550123, "4155550123"),
        (1234567890123456, "1234567890123456"),
        (1e21, "1000000000000000000000"),
        (1.1 * 3 - 1e-15, "3.3"),
        (1.5e-7, "0.00000015"),
        (0, "0"),
        (True, "true"),
        (date(1980, 2, 3), "1980-02-03"),
        (datetime(1980, 2, 3, 4, 5), "1980-02-03 04:05:00"),
        (time(4, 5), "04:05:00"),
    ],
)
def test_a_cell_becomes_plain_text(read, value, text):
    reading = read(workbook(S={"A1": ["v"], "A2": [value]}))
    assert reading.table.values.to_pydict() == {"v": [text]}


@pytest.mark.parametrize(
    ("number_format", "text"),
    [("00000", "01234"), (r"000\-00\-0000", "000001234"), ("#,##0.00", "1234")],
)
def test_zeros_that_a_number_format_shows_are_kept(read, number_format, text):
    assert read(formatted(1234, number_format)).table.values["v"].to_pylist() == [text]


def test_a_table_is_found_under_a_title_and_rows_keep_their_numbers(read):
    rows = {"B2": ["Staff"], "B4": ["id", "name"], "B5": [1, "Ann"], "B7": [1, "Bob"]}
    reading = read(workbook(S=rows), id_column="id", repeated_ids="set-aside")
    assert (reading.format, reading.options.header_row) == ("xlsx", 4)
    assert reading.table.values.to_pydict() == {"name": ["Ann"]}
    assert reading.set_aside == [(7, "repeats the id of row 5", ["1", "Bob"])]
    assert "row 2 above the header" in reading.notes[0]


@pytest.mark.parametrize(("row", "names"), [(0, ["column 1", "column 2"]), (2, ["1", "Ann"])])
def test_the_header_row_can_be_named(read, row, names):
    content = workbook(S=STAFF | {"A3": [2, "Bob"]})
    assert read(content, header_row=row).table.values.column_names == names


def test_the_first_sheet_in_use_is_read_unless_another_is_named(read):
    content = workbook(Blank={}, Staff=STAFF, Firms={"A1": ["firm"], "A2": ["Acme"]})
    first = read(content)
    assert first.options.sheet == "Staff"
    assert 'Read the sheet "Staff", and not "Firms".' in first.notes[0]
    assert read(content, sheet="firms").table.values.to_pydict() == {"firm": ["Acme"]}


REFUSED = {
    "an unknown sheet": (workbook(S=STAFF), {"sheet": "T"}, 'The sheets are "S"'),
    "an empty sheet": (workbook(S=STAFF, T={}), {"sheet": "T"}, '"T" is empty'),
    "an empty workbook": (workbook(S={}), {}, "is empty"),
    "an empty header row": (workbook(S=STAFF), {"header_row": 3}, "cannot be row 3"),
    "a value in a far corner": (workbook(S=STAFF | {"XFD9000": [1]}), {}, "column 16,384"),
    "too many columns": (workbook(S=STAFF | {"SG1": [1]}), {}, "501 columns"),
    "a NUL": (workbook(S=STAFF | {"A3": [2, "B\0b"]}), {}, "Row 3 has a NUL"),
    "an endless duration": (formatted(1e12, "[h]:mm"), {}, "Row 2 has a number too large"),
    "an id on another sheet": (
        workbook(Cover={"A1": ["a"], "A2": ["b"]}, S=STAFF),
        {"id_column": "id"},
        "name the sheet",
    ),
    "cut short": (workbook(S=STAFF)[:-50], {}, "damaged"),
    "not a workbook inside": (archive("xl/workbook.xml"), {}, "damaged"),
    "a zipped CSV": (archive("people.csv"), {}, "Unpack it"),
}


@pytest.mark.parametrize(("content", "options", "message"), REFUSED.values(), ids=REFUSED)
def test_a_refusal_names_its_cause(read, content, options, message):
    with pytest.raises(InputError, match=message):
        read(content, **options)


def test_a_workbook_that_unpacks_too_far_is_refused(read, monkeypatch):
    content = workbook(S=STAFF)
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", len(content))
    with pytest.raises(InputError, match="unpacks"):
        read(content)


def test_a_preview_loads_only_the_top_of_a_long_sheet(saved, monkeypatch):
    monkeypatch.setattr(limits, "SAMPLE_BYTES", 4000)
    rows = STAFF | {f"A{n}": [n, "Bob"] for n in range(3, 200)} | {"XFD9000": [1]}
    preview = preview_source(saved(workbook(S=rows, T={})))
    assert (preview.error, preview.sheets, preview.rows[0]) == ("", ["S", "T"], ["1", "Ann"])
    assert preview.first_lines[:2] == ["id | name", "1 | Ann"]
