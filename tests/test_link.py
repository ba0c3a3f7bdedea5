import csv
import sys
from pathlib import Path

import pandas as pd
import polars as pl
import pytest
from python_calamine import CalamineWorkbook

import samewise
from mastering.site.cli import main

SUPPLIERS = """supplier_id,name,city
007,Brightwater Logistics Ltd,Leeds
008,Quill & Parchment Printing,York
009,Twin Pines Engineering,Bath
010,Twin Pines Engineering,Hull
011,Zenith Foods GmbH,Bonn
"""
INVOICES = """invoice,Payee,name
1,BRIGHTWATER LOGISTICS,=1+1
1,Twin Pines Engineering,Ann
2,Yellowhammer Tools,Bob
3,Brightwater Logistics Limited,Cy
4,Twin Pines Engineering,Di
"""
USUAL = "invoices.csv --to suppliers.csv --id-column supplier_id"


@pytest.fixture
def link(tmp_path, monkeypatch):
    """Runs the command beside the two files."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    Path("suppliers.csv").write_text(SUPPLIERS)
    Path("invoices.csv").write_text(INVOICES)

    def run(arguments=USUAL):
        monkeypatch.setattr(sys, "argv", ["samewise", "link", "--out=out", *arguments.split()])
        main()
        return rows_in("out/links.csv")

    return run


def rows_in(path):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def outcomes(rows):
    return [(each["match_status"], each["match_id"]) for each in rows]


def test_every_row_comes_back_once_and_in_order(link, capsys):
    rows = link()
    assert ",".join(rows[0]) == (
        "invoice,Payee,name,match_status,match_id,match_score,runner_up_id,runner_up_score,"
        "name (in the list),city"
    )
    assert [dict([*each.items()][:3]) for each in rows] == rows_in("invoices.csv")
    assert [each["match_status"] for each in rows] == ["match", "review", "none", "match", "review"]
    assert (rows[0]["match_id"], rows[0]["city"], rows[2]["match_id"]) == ("007", "Leeds", "")
    assert {rows[1]["match_id"], rows[1]["runner_up_id"]} == {"009", "010"}
    assert 'Paired "Payee" with the list\'s "name"' in capsys.readouterr().err

    workbook = CalamineWorkbook.from_path("out/links.xlsx")
    sheets = {x: workbook.get_sheet_by_name(x).to_python()[1:] for x in workbook.sheet_names}
    assert {title: [row[2] for row in each] for title, each in sheets.items()} == {
        "Matched": ["=1+1", "Cy"],
        "To review": ["Ann", "Di"],
        "Unmatched": ["Bob"],
    }


def test_answers_are_never_overwritten_and_hold_for_the_next_file(link):
    link()
    asked = Path("out/questions.csv")
    asked.write_text(asked.read_text().replace("Engineering,,2,", "Engineering,010,2,"))
    with pytest.raises(SystemExit, match="has answers"):
        link()
    asked.rename("answers.csv")
    Path("invoices.csv").write_text("Payee,total\nZenith Foods,3\nTWIN PINES ENGINEERING,4\n")
    assert outcomes(link(f"{USUAL} --labels answers.csv")) == [("match", "011"), ("match", "010")]


def test_labels_on_pairs_are_answers_too(link):
    Path("labels.csv").write_text(
        "left_source,left_id,right_source,right_id,verdict\n"
        "invoices,2,suppliers,009,match\nsuppliers,007,invoices,1,distinct\n"
    )
    found = outcomes(link(f"{USUAL} --labels labels.csv"))
    assert (found[0], found[1], found[4]) == (("none", ""), ("match", "009"), ("match", "009"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("invoices.csv --to nothing.csv", "nothing.csv: No such file"),
        (f"{USUAL} --precision 90", "--precision: .* from 0.5 to 1"),
        (f"{USUAL} --id-column key", 'Neither .* "key"'),
        (f"{USUAL} --id-column name", "suppliers.csv: .*--repeated-ids"),
        (f"{USUAL} --column Vendor name", 'file has no column "Vendor"'),
        (f"{USUAL} --column Payee title", 'list has no column "title"'),
        (f"{USUAL} --labels suppliers.csv", 'suppliers.csv: There is no column "answer"'),
    ],
)
def test_bad_input_gets_one_message_and_leaves_nothing(link, arguments, message):
    with pytest.raises(SystemExit, match=message):
        link(arguments)
    assert not Path("out").exists()


def test_python_keeps_the_callers_kind_of_table_and_types():
    names = ["Brightwater Logistics Ltd", "Twin Pines Engineering", "Twin Pines Engineering"]
    suppliers = pd.DataFrame({"id": [30, 20, 10], "name": names, "staff": [5, 6, 7]})
    invoices = pd.DataFrame({"id": [1, 1, None], "Payee": ["Brightwater", names[1], None]})
    options = {"to": suppliers, "id_column": "id", "progress": False}

    questions = samewise.link(invoices, questions=1, **options)
    links = samewise.link(invoices, labels=questions.assign(answer=10), **options)
    pd.testing.assert_frame_equal(links[["id", "Payee"]], invoices)
    assert links["match_id"].tolist() == [30, 10, pd.NA]
    assert links["staff"].tolist() == [5, 7, pd.NA]

    numbered = samewise.link(pl.DataFrame({"x": names[:1]}), suppliers, progress=False)
    assert numbered.select("match_id", "id").rows() == [(1, 30)]
    with pytest.raises(samewise.Error, match="Pair them with `column`"):
        samewise.link(invoices, column={"Payee": None}, **options)
