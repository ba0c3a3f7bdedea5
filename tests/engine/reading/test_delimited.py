import gzip

import pytest

from mastering.engine.core.errors import InputError
from mastering.engine.reading import limits
from mastering.engine.reading.files import source_name
from mastering.engine.reading.options import ReadOptions


def written(separator=",", end="\n", around="", after=""):
    rows = [["id", "name", "zip"], ["007", "José Núñez", "01234"], ["aB", "Ann Lee", ""]]
    lines = (separator.join(f"{around}{cell}{around}" for cell in row) for row in rows)
    return "".join(line + after + end for line in lines)


CLEAN = written()
HEADER, BODY = CLEAN.split("\n", 1)
VALUES = {"id": ["007", "aB"], "name": ["José Núñez", "Ann Lee"], "zip": ["01234", None]}

SAME_AS_CLEAN = {
    "clean": (CLEAN, ""),
    "semicolons": (written(";"), ""),
    "tabs": (written("\t"), ""),
    "pipes": (written("|"), ""),
    "Windows line ends": (written(end="\r\n"), ""),
    "old Mac line ends": (written(end="\r"), ""),
    "no last line end": (CLEAN.rstrip("\n"), ""),
    "BOM": (CLEAN.encode("utf-8-sig"), ""),
    "UTF-16": (written("\t", "\r\n").encode("utf-16"), ""),
    "UTF-32": (CLEAN.encode("utf-32"), ""),
    "Windows-1252": (CLEAN.encode("cp1252"), "windows-1252"),
    "gzip": (gzip.compress(CLEAN.encode()), ""),
    "all quoted": (written(around='"'), ""),
    "single quotes": (written(around="'"), "single quotes"),
    "spaces after separators": (written(", ", around='"'), ""),
    "spaces around separators": (written(" , ", around='"'), ""),
    "trailing separators": (written(after=","), ""),
    "a separator after the header alone": (f"{HEADER},\n{BODY}", ""),
    "a separator after the rows alone": (f"{HEADER}\n" + BODY.replace("\n", ",\n"), ""),
    "empty rows": (f"{HEADER}\n\n{BODY},,\n\n", "Skipped 3 empty rows"),
    "a line of spaces": (f"{HEADER}\n  \n{BODY}", "Skipped 1 empty row"),
    "Excel's separator line": ("sep=;\n" + written(";"), "line 1 above the header"),
    "a title": (f"Customers\n{CLEAN}", 'line 1 above the header, starting "Customers"'),
    "a padded title": (f"Customers,,\n,,\n{CLEAN}", "line 1 above"),
    "a title with a comma": ("Customers, May\n\n" + written(";"), "line 1 above"),
    "export details": (f"Report,Customers\nExported,2024-05-01\n\n{CLEAN}", "lines 1 and 2 above"),
    "group names over the header": (f"Who,,Where\n{CLEAN}", "line 1 above"),
}


@pytest.mark.parametrize(("content", "note"), SAME_AS_CLEAN.values(), ids=SAME_AS_CLEAN)
def test_another_way_of_saving_gives_the_same_table(read, content, note):
    reading = read(content)
    assert reading.table.values.to_pydict() == VALUES
    assert reading.table.ids.to_pylist() == ["1", "2"]
    assert note in " ".join(reading.notes) if note else not reading.notes


@pytest.mark.parametrize(("content", "note"), SAME_AS_CLEAN.values(), ids=SAME_AS_CLEAN)
def test_the_options_as_used_give_the_same_table_again(read, content, note):
    used = read(content).options
    named = {name: getattr(used, name) for name in ("separator", "quote", "encoding", "header_row")}
    assert all(named.values())
    assert read(content, **named).table.values.to_pydict() == VALUES


READ_AS = {
    "one row": ("a,b\n1,2", {}, {"a": ["1"], "b": ["2"]}),
    "one column": ("name\nAnn\n\nBob\n", {}, {"name": ["Ann", "Bob"]}),
    "one column, all with commas": (
        "Kunde\nLee, Ann\nRay, Bob\n",
        {},
        {"Kunde": ["Lee, Ann", "Ray, Bob"]},
    ),
    "one column, some with commas": (
        'name\nAcme,Inc\nBolt\n"Cog, Ltd"\n',
        {},
        {"name": ["Acme,Inc", "Bolt", "Cog, Ltd"]},
    ),
    "one column, a late comma": ("Kunde\nAcme\nBolt,Inc\n", {}, {"Kunde": ["Acme", "Bolt,Inc"]}),
    "one column under a title": ("Staff\n\nname\nAnn\n", {}, {"name": ["Ann"]}),
    "decimal commas": ("a;b\n1,5;2,5\n3,5;4,5\n", {}, {"a": ["1,5", "3,5"], "b": ["2,5", "4,5"]}),
    "a quoted line break": ('a,b\r\n"x\r\ny","""z"""\r\n', {}, {"a": ["x\ny"], "b": ['"z"']}),
    "a quote inside a value": ('a,b\n5" disk,x\n', {}, {"a": ['5" disk'], "b": ["x"]}),
    "unquoted tabs": ('a\tb\n"Big" Joe\tx\n', {}, {"a": ['"Big" Joe'], "b": ["x"]}),
    "backslash escapes": ('a,b\n"5\\" disk",x\n', {}, {"a": ['5" disk'], "b": ["x"]}),
    "a backslash that is a value's": ('a,b\n"C:\\",x\n', {}, {"a": ["C:\\"], "b": ["x"]}),
    "words for missing": ("a,b\nNA,null\n", {}, {"a": ["NA"], "b": ["null"]}),
    "symbols in UTF-8": ("a,b\n§¤‡€,№℃™\n", {}, {"a": ["§¤‡€"], "b": ["№℃™"]}),
    "a Windows-1252 symbol": ("§,b\n1,é\n".encode("cp1252"), {}, {"§": ["1"], "b": ["é"]}),
    "control characters": ("a,b\n1,\x1b[0m\n", {}, {"a": ["1"], "b": ["\x1b[0m"]}),
    "repeated and blank names": (
        "a,A,,b\n1,2,3,\n",
        {},
        {"a": ["1"], "A (column 2)": ["2"], "column 3": ["3"], "b": [None]},
    ),
    "a mostly blank header": (
        "id,,\n1,x,y\n",
        {},
        {"id": ["1"], "column 2": ["x"], "column 3": ["y"]},
    ),
    "no header": (
        "1,x\n2,y\n",
        {"header_row": 0},
        {"column 1": ["1", "2"], "column 2": ["x", "y"]},
    ),
    "a named header row": ("x,y\na,b\n1,2\n", {"header_row": 2}, {"a": ["1"], "b": ["2"]}),
    "a named separator": ("a%b\n1,5%2\n", {"separator": "%"}, {"a": ["1,5"], "b": ["2"]}),
    "spaces as separators": (
        "a b c\n1  3\n",
        {"separator": "space"},
        {"a": ["1"], "b": [None], "c": ["3"]},
    ),
    "a named quote": ("a,b\n'x, y\\'s',2\n", {"quote": "'"}, {"a": ["x, y's"], "b": ["2"]}),
    "no quote": ('a,b\n"x,y"\n', {"quote": "none"}, {"a": ['"x'], "b": ['y"']}),
    "a named encoding": ("a\nИван\n".encode("cp1251"), {"encoding": "cp1251"}, {"a": ["Иван"]}),
}


@pytest.mark.parametrize(("content", "options", "values"), READ_AS.values(), ids=READ_AS)
def test_values_come_through_as_written(read, content, options, values):
    assert read(content, **options).table.values.to_pydict() == values


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1252", ["Jürgen Müller", "Günther Weiß", "Bäckerei Schröder", "O’Brien"]),
        ("cp1251", ["Иван Петров", "Мария Смирнова", "Ольга Кузнецова"]),
        ("cp1250", ["Łukasz Wiśniewski", "Małgorzata Dąbrowska", "Paweł Woźniak"]),
    ],
)
def test_a_code_page_is_found_out_and_named(read, encoding, names):
    reading = read("\n".join(["name", *names]).encode(encoding))
    assert reading.table.values["name"].to_pylist() == names
    assert reading.options.encoding == encoding
    assert f"read as windows-{encoding[2:]}" in reading.notes[0]


@pytest.mark.parametrize("text", [CLEAN, "§,b\n1,é\n"])
def test_a_guess_from_few_letters_is_noted_and_can_be_corrected(read, text):
    assert "name its encoding" in read(text.encode("cp1252")).notes[0]
    assert read(text.encode("cp1252"), encoding="cp1252").table.values == read(text).table.values


@pytest.mark.parametrize(
    ("content", "note"),
    [
        ("1,ann@example.com\n2,bob@example.com\n", "make the header row 0"),
        ("Ann Lee,Boston\nBob Ray,Salem\nCy Day,Dover\n", "make the header row 0"),
        ("name,amount\nAnn,1\nTotal,1\n", "row of totals"),
        ("a b\n1 2\n", "read as one column"),
    ],
)
def test_a_doubtful_reading_is_noted(read, content, note):
    assert note in " ".join(read(content).notes)


REFUSED = {
    "nothing": ("", {}, "is empty"),
    "blank lines": ("\n \n", {}, "is empty"),
    "a header alone": ("a,b\n", {}, "no rows"),
    "an unusual separator": ("a%b\n1%x, y\n2%z, w\n", {}, '"%" between its columns'),
    "a NUL": ("a,b\n1,2\n3,4\0\n", {}, "Line 3 has a NUL"),
    "UTF-16 with no BOM": (CLEAN.encode("utf-16-le"), {}, "name its encoding"),
    "the wrong encoding": (CLEAN.encode("cp1252"), {"encoding": "utf8"}, "Line 2 is not text in"),
    "a picture": (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\x81", {}, "picture"),
    "a web page": ("<!doctype html>\n<p>a,b</p>", {}, "web page"),
    "an old workbook": (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", {}, "Save it as XLSX"),
    "a cut gzip": (gzip.compress(CLEAN.encode())[:-9], {}, "damaged or cut short"),
    "a header row past the end": (CLEAN, {"header_row": 9}, "cannot be line 9"),
    "an empty header row": (f"\n{CLEAN}", {"header_row": 1}, "cannot be line 1"),
    "a misquoted header": ('"a,b\n1,2\n3,4\n', {}, "line 1, has a quote that is not closed"),
    "a header narrower than all rows": ("id,name\n1,a,b,c,d\n2,a,b,c,d\n", {}, "2 rows are ragged"),
    "too many columns": ("a," * 500 + "a\n" + "1," * 500 + "1\n", {}, "501 columns"),
    "a long name": ("a" * 501 + ",b\n1,2\n", {}, "name of column 1"),
    "a long value": ("a,b\n1,2\n3," + "x" * 131_073, {}, "Line 3 has a value of more than"),
    "a long quoted value": ('a,b\n1,"' + "x\n" * 70_000 + '"', {}, "Line 2 has a value of more"),
    "a long line": ("a,b\n" + "," * 2**22 + ",\n", {}, "Line 2 is longer than the limit"),
}


@pytest.mark.parametrize(("content", "options", "message"), REFUSED.values(), ids=REFUSED)
def test_a_refusal_names_its_cause(read, content, options, message):
    with pytest.raises(InputError, match=message):
        read(content, **options)


@pytest.mark.parametrize(("pack", "message"), [(bytes, "the limit is"), (gzip.compress, "unpacks")])
def test_the_size_limit_holds_packed_or_not(read, monkeypatch, pack, message):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 1000)
    with pytest.raises(InputError, match=message):
        read(pack(CLEAN.encode() * 100))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"separator": "ab"}, "separator"),
        ({"separator": "\n"}, "separator"),
        ({"quote": "''"}, "quote"),
        ({"separator": "'", "quote": "'"}, "same character"),
        ({"encoding": "klingon"}, "encoding"),
        ({"encoding": "zip"}, "encoding"),
        ({"header_row": -1}, "header row"),
        ({"ragged_rows": "combine"}, "ragged rows"),
        ({"repeated_ids": "drop"}, "repeated ids"),
    ],
)
def test_a_bad_option_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        ReadOptions(**options)


@pytest.mark.parametrize("spelling", ["\t", r"\t", "tab", "Tab"])
def test_a_tab_can_be_spelled_out(spelling):
    assert ReadOptions(separator=spelling).separator == "\t"


@pytest.mark.parametrize(
    ("file_name", "name"),
    [("people.csv.gz", "people"), ("people.v2.CSV", "people.v2"), ("a\nb", "a b")],
)
def test_a_source_is_named_after_its_file(file_name, name):
    assert source_name(file_name) == name
