import io
import shutil
import subprocess
import zipfile
from datetime import date, datetime, time

import pytest
import xlsxwriter

from mastering.engine.core.errors import InputError
from mastering.engine.core.writing import Rows, write_workbook
from mastering.engine.reading import limits
from mastering.engine.reading.preview import preview_source
from tests.engine.reading.packed import formatted, with_rows, workbook, zipped

STAFF = {"A1": ["id", "name"], "A2": [1, "Ann"]}


CELLS = [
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
]


def test_a_cell_becomes_plain_text(read):
    values, texts = zip(*CELLS, strict=True)
    reading = read(workbook(S={"A1": values}), header_row=0)
    assert tuple(column[0].as_py() for column in reading.table.values.columns) == texts


@pytest.mark.parametrize(
    ("number_format", "text"), [(r"000\-00\-0000", "000001234"), ("#,##0.00", "1234")]
)
def test_zeros_that_a_number_format_shows_are_kept(read, number_format, text):
    assert read(formatted(1234, number_format)).table.values["v"].to_pylist() == [text]


WRITTEN_CELLS = {
    '<c r="B#" s="1"><v>2134</v></c>': "02134",
    '<c r="B#" s="1"><v>2134.0</v></c>': "02134",
    '<c r="B#" s="1"><v>2.134E3</v></c>': "02134",
    '<c t="n" s="1" r="B#"><v>2134</v></c>': "02134",
    '<c s="1">\n <v>2134</v>\n</c>': "02134",
    '<c r="B#" s="1"><f>2000+134</f><v>2134</v></c>': "02134",
    '<c r="B#" s="1"><f t="shared" si="0"/><v>2134</v></c>': "02134",
    '<c r="B#" s="1"><v>21.5</v></c>': "21.5",
    '<c r="B#" s="1" t="b"><v>1</v></c>': "true",
    '<c r="B#" s="1" t="s"><v>0</v></c>': "v",
    '<c r="B#"><v>2134</v></c>': "2134",
    '<c r="B#" t="str"><f>""</f><v></v></c>': None,
    '<c r="B#"><f>1+1</f><v/></c>': None,
    '<c r="B#"><f>1+1</f></c>': None,
}


def test_a_cell_is_read_however_its_program_wrote_it(read):
    rows = "".join(
        f'<row r="#"><c r="A#"><v>#</v></c>{cell}</row>'.replace("#", str(number))
        for number, cell in enumerate(WRITTEN_CELLS, 1)
    )
    reading = read(with_rows(formatted(1, "00000"), rows), header_row=0)
    assert reading.table.values["column 2"].to_pylist() == [*WRITTEN_CELLS.values()]
    [note] = reading.notes
    assert "A formula in rows 13 and 14 has no saved result" in note


@pytest.mark.long
@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
@pytest.mark.parametrize(("ending", "code"), [("ods", "02134"), ("xlsx", "02134"), ("xls", "2134")])
def test_a_workbook_that_libreoffice_saved_is_read(read, tmp_path, ending, code):
    with xlsxwriter.Workbook(tmp_path / "given.xlsx", {"default_date_format": "d/m/yy"}) as book:
        sheet = book.add_worksheet("Staff")
        sheet.write("A1", "Our staff")
        sheet.write_row("A3", ["name", "born", "pay", "zip"])
        sheet.write_row("A4", ["José Núñez", date(1980, 2, 3), 1.5])
        sheet.write("D4", 2134, book.add_format({"num_format": "00000"}))
    profile = f"-env:UserInstallation={(tmp_path.parent / 'office').as_uri()}"
    command = ["soffice", profile, "--convert-to", ending, "--outdir", "saved", "given.xlsx"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    reading = read((tmp_path / f"saved/given.{ending}").read_bytes())
    assert (reading.format, reading.options.sheet) == (ending, "Staff")
    assert reading.table.values.to_pylist() == [
        {"name": "José Núñez", "born": "1980-02-03", "pay": "1.5", "zip": code}
    ]
    assert ("leading zeros" in " ".join(reading.notes)) == (ending == "xls")


def test_an_export_too_large_for_a_plain_zip_is_written_and_read(read, monkeypatch):
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 50_000)
    write_workbook(Rows.of_lists(["name"], [["Ann"]] * 5000), file := io.BytesIO())
    assert len(read(file.getvalue()).table) == 5000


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
    "not a workbook inside": (zipped({"xl/workbook.xml": "a,b"}), {}, "damaged"),
    "a document": (zipped({"[Content_Types].xml": ""}), {}, "not a table"),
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


def test_a_preview_loads_only_the_top_of_a_long_sheet(saved):
    rows = STAFF | {f"A{n}": [n] * 200 for n in range(3, 300)} | {"XFD9000": [1]}
    preview = preview_source(saved(workbook(S=rows, T={})))
    assert (preview.error, preview.sheets, preview.rows[0][:2]) == ("", ["S", "T"], ["1", "Ann"])
    assert preview.first_lines[:2] == ["id | name", "1 | Ann"]
