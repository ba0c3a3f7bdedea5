"""The workbook and the report, read back as their readers get them."""

import io
import re
import zipfile
from itertools import groupby
from xml.etree import ElementTree

import pyarrow as pa
import pytest
from python_calamine import CalamineWorkbook

import samewise
from mastering.engine.core import workbooks
from mastering.engine.core.writing import Rows, write_workbook
from mastering.engine.deliverables.workbook import write_results
from mastering.engine.evaluation.customers import generate_customers

AWKWARD = ["007", "=1+1", "<b>&amp;</b>", "a\x01b", "_x0041_", "a\r\nb", " padded ", "名前 😀"]


def sheets_of(file):
    book = CalamineWorkbook.from_object(file)
    return {name: book.get_sheet_by_name(name).to_python() for name in book.sheet_names}


def rows_of(sheet):
    return [dict(zip(sheet[0], row, strict=True)) for row in sheet[1:]]


def written(result, most_rows=None):
    run, file = result._run, io.BytesIO()
    is_whole = write_results(run.outcome, run.account("", {}), run.golden(), file, most_rows)
    file.seek(0)
    return is_whole, sheets_of(file)


@pytest.fixture(scope="module")
def result():
    """There are enough customers for some doubtful merges, and some pairs that are left apart."""
    sources = generate_customers(400, seed=7).sources
    return samewise.resolve(sources, id_column="id", threshold=0.7, progress=False)


def test_the_workbook_holds_the_tables_that_the_run_gives(result, tmp_path):
    result.save_workbook(tmp_path / "results.xlsx")
    sheets = sheets_of(tmp_path / "results.xlsx")
    assert [*sheets] == ["Summary", "Clean list", "Duplicates side by side", "Still doubtful"]
    golden, clusters = result.golden.to_pylist(), result.clusters.to_pylist()
    assert rows_of(sheets["Clean list"]) == [
        {name: "" if value is None else value for name, value in row.items()} for row in golden
    ]

    weakest = {row["entity_id"]: row["confidence"] for row in golden}
    merged = [row for row in clusters if row["cluster_size"] > 1]
    merged.sort(key=lambda row: (weakest[row["entity_id"]], row["entity_id"]))
    shown = rows_of(sheets["Duplicates side by side"])
    assert [(x["entity_id"], x["source"], x["record_id"], x["confidence"]) for x in shown] == [
        (x["entity_id"], x["source"], x["id"], x["confidence"]) for x in merged
    ]

    doubtful = [row for row in merged if weakest[row["entity_id"]] < 0.9]
    groups = [[x["id"] for x in own] for _, own in groupby(doubtful, lambda x: x["entity_id"])]
    pairs = [[x["left_id"], x["right_id"]] for x in result.review.to_pylist()]
    cases = groupby(rows_of(sheets["Still doubtful"]), lambda row: row["case"])
    assert groups
    assert pairs
    assert [[x["record_id"] for x in own] for _, own in cases] == groups + pairs

    summary = dict(sheets["Summary"])
    assert summary["Records read"] == len(clusters)
    assert summary["Rows in the clean list"] == len(golden)
    assert summary["Groups under 90% sure"] == len(groups)

    with zipfile.ZipFile(tmp_path / "results.xlsx") as archive:
        sheet = ElementTree.fromstring(archive.read("xl/worksheets/sheet2.xml"))
    assert sheet.find(".//{*}pane").get("state") == "frozen"
    assert sheet.find("{*}autoFilter").get("ref").endswith(str(len(golden) + 1))
    assert len({each.get("width") for each in sheet.iterfind(".//{*}col")}) > 3


def test_a_table_past_excels_limit_goes_on_in_the_next_sheet(result, monkeypatch):
    whole = written(result)[1]["Clean list"]
    monkeypatch.setattr(workbooks, "SHEET_ROWS", 50)
    is_whole, sheets = written(result)
    assert is_whole
    assert sheets["Clean list"] == whole[:51]
    assert sheets["Clean list 2"] == [whole[0], *whole[51:101]]


def test_a_table_that_is_cut_short_says_so_and_keeps_its_groups_whole(result):
    is_whole, sheets = written(result, most_rows=20)
    assert not is_whole
    assert len(sheets["Clean list (part)"]) == 21
    assert f"first 20 of {len(result.golden)} rows" in dict(sheets["Summary"])["Clean list"]
    rows = rows_of(sheets["Duplicates side by side (part)"])
    assert 15 < len(rows) <= 20
    assert sum(x["entity_id"] == rows[-1]["entity_id"] for x in rows) == rows[-1]["cluster_size"]


def test_any_text_comes_back_from_a_workbook_as_it_was():
    file = io.BytesIO()
    write_workbook(Rows.of_lists(["=text", "more"], [[each, None] for each in AWKWARD]), file)
    file.seek(0)
    assert sheets_of(file)["Sheet1"] == [["=text", "more"], *([each, ""] for each in AWKWARD)]


def test_the_report_gives_the_runs_figures_and_loads_nothing(result, tmp_path):
    result.save_report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    figures = dict(re.findall("<dt>(.*?)</dt><dd>(.*?)</dd>", page))
    assert figures["Records read"] == str(len(result.clusters))
    assert figures["Duplicates found"] == str(len(result.clusters) - len(result.golden))
    weights = re.findall(
        r'</th><td>[^<]*</td><td class="number">([\d.]+)%</td><td class="bar"', page
    )
    assert sum(map(float, weights)) == pytest.approx(100, abs=1)
    merged = (row for row in result.clusters.to_pylist() if row["cluster_size"] > 1)
    assert "{source} {id}".format(**min(merged, key=lambda row: row["confidence"])) in page
    assert "Accuracy has not been measured" in page
    assert not re.search(r"<script|\b(src|href)=|url\(", page)


@pytest.mark.parametrize("names", [["<i>Ann", "<i>Ann"], ["<i>Ann", "Bob"]], ids=["same", "none"])
def test_markup_and_an_overlong_value_spoil_neither_file(names, tmp_path):
    table = pa.table({"name": names, "note": ["x" * 33_000, None]})
    result = samewise.resolve({"<i>": table}, rule="name", progress=False)
    result.save_report(tmp_path / "report.html")
    assert "<i>" not in (tmp_path / "report.html").read_text()
    first = rows_of(written(result)[1]["Clean list"])[0]
    assert (first["name"], first["note"][-25:]) == ("<i>Ann", "x… (cut to fit this cell)")
