import csv
import gzip
import json
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock

import pytest

from mastering.engine.learning import dedupe_adapter
from mastering.site.cli import main
from tests.engine.reading.packed import zipped

PEOPLE = "id,name,city\n01,Ann Lee,Köln\n02,Bob Ray,Rome\n03,Cy Young,Oslo\n"
LABELS = "left_source,left_id,right_source,right_id,verdict\n"
SETTINGS = """\
format: 1
reading: {crm: {id_column: id}}
schema:
  attributes: [{name: person, tag: full_name}, {name: town, tag: city}]
  sources: [{name: crm, feeds: {person: {columns: [name]}, town: {columns: [city]}}}]
survivorship: {preferred_sources: [crm]}
"""


@pytest.fixture
def resolve(tmp_path, monkeypatch):
    """Saves the files, then runs the command beside them."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")

    def run(files, arguments):
        for name, content in files.items():
            Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
        monkeypatch.setattr(sys, "argv", ["samewise", "resolve", "--out=out", *arguments.split()])
        main()

    return run


def rows_in(name):
    with Path("out", name).open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def test_each_file_in_a_zip_is_a_source(resolve):
    resolve({"all.zip": zipped({"2024/crm.csv": PEOPLE, "shop.csv": PEOPLE})}, "all.zip")
    header, *rows = rows_in("clusters.csv")
    assert sorted(row[header.index("source")] for row in rows) == ["crm"] * 3 + ["shop"] * 3


def test_the_settings_of_one_source_serve_a_file_of_any_name(resolve):
    resolve({"march.csv": PEOPLE, "s.yaml": SETTINGS}, "march.csv --config s.yaml")
    assert rows_in("clusters.csv")[1][:2] == ["march", "01"]
    assert "person" in rows_in("golden.csv")[0]


def test_a_file_can_be_given_the_name_that_its_labels_know(resolve):
    files = {"march.csv": PEOPLE, "x=y.csv": PEOPLE, "l.csv": LABELS + "crm,1,crm,2,match\n"}
    resolve(files, "crm=march.csv x=y.csv --labels l.csv")
    entity_of = {(source, key): entity for source, key, entity, *_ in rows_in("clusters.csv")[1:]}
    assert {source for source, _ in entity_of} == {"crm", "x=y"}
    assert entity_of["crm", "1"] == entity_of["crm", "2"] != entity_of["crm", "3"]


BAD_INPUT = {
    "no such file": ({}, "b.csv", "b.csv: No such file"),
    "a folder": ({}, ".", "folder"),
    "an empty file": ({"a.csv": ""}, "a.csv", "a.csv: The file is empty"),
    "a picture": ({"a.csv": b"\x89PNG\0\0\0\x81"}, "a.csv", "picture"),
    "a damaged workbook": ({"a.csv": b"PK\x03\x04junk"}, "a.csv", "damaged"),
    "a damaged Parquet file": ({"a.csv": b"PAR1\x15junk"}, "a.csv", "damaged"),
    "a JSON array of lists": ({"a.csv": "[[1]]"}, "a.csv", "JSON Lines"),
    "an unusual separator": ({"a.csv": "a%b\n1%2\n"}, "a.csv", "See --separator"),
    "a ragged row": ({"a.csv": PEOPLE + "04\n"}, "a.csv", "Line 5.*--ragged-rows"),
    "a repeated id": ({"a.csv": PEOPLE + "01,,\n"}, "a.csv --id-column id", "5.*--repeated-ids"),
    "an unknown id column": ({}, "a.csv --id-column key", 'no column "key"'),
    "a bad separator": ({}, "a.csv --separator ab", 'separator "ab"'),
    "an unknown encoding": ({}, "a.csv --encoding klingon", 'encoding "klingon"'),
    "the wrong encoding": ({}, "a.csv --encoding ascii", "Line 2.*--encoding"),
    "a bad header row": ({}, "a.csv --header-row 9", "line 9.*--header-row"),
    "two files of one name": ({"a.tsv.gz": ""}, "a.csv a.tsv.gz", 'both be the source "a"'),
    "an unknown source": ({}, "a.csv --duplicate-free b", '--duplicate-free names "b"'),
    "a bad verdict": ({"l.csv": LABELS + "a,1,a,2,yes\n"}, "a.csv --labels l.csv", "l.csv: Line 2"),
    "an unknown record": ({"l.csv": LABELS + "a,1,a,9,match\n"}, "a.csv --labels l.csv", '"9"'),
    "labels of another source": (
        {"l.csv": LABELS + "b,1,b,2,match\n"},
        "a.csv --labels l.csv",
        'l.csv: It names the source "b".* b=FILE',
    ),
    "settings of other sources": (
        {"s.yaml": SETTINGS, "b.csv": PEOPLE},
        "a.csv b.csv --config s.yaml",
        "s.yaml: None of its sources.* crm=FILE",
    ),
    "an unknown rule set": ({}, "a.csv --graded-rules people", "consumer or business"),
    "an empty rule file": ({"r.yaml": ""}, "a.csv --graded-rules r.yaml", "r.yaml: Line 1"),
    "rules that fit no column": ({}, "a.csv --graded-rules consumer", "No pass pattern"),
    "two kinds of rule": ({}, "a.csv --graded-rules consumer --rule name", "neither --rule"),
    "a percentage": ({}, "a.csv --threshold 90", "--threshold must be from 0.05 to 0.99"),
    "no threshold at all": ({}, "a.csv --threshold nan", "--threshold must be"),
    "a threshold for rules": ({}, "a.csv --rule name --threshold 0.9", "rules make these"),
    "an unknown country": ({}, "a.csv --country France", '--country: "France" is not'),
    "a table for a model": ({}, "a.csv --model a.csv", "a.csv: This is not a saved model"),
    "a later model": ({"m.json": '{"format": 2}'}, "a.csv --model m.json", "later Samewise"),
    "a model of rules": ({}, "a.csv --rule name --save-model m.json", "rules make these"),
    "a model over an input": ({}, "a.csv --save-model a.csv", "is an input or a result"),
    "a model in no folder": ({}, "a.csv --save-model none/m.json", "a folder that exists"),
    "an unknown exact column": ({}, "a.csv --exact-pass mail", 'no column "mail"'),
    "no columns of pairs": ({}, "a.csv --relationships a.csv", "needs the columns left_source"),
    "half a merge": (
        {"m.csv": "keep_id,drop_id\n1,2\n3,\n"},
        "a.csv --past-merges m.csv",
        "Line 3",
    ),
    "an unknown choice": (
        {"s.yaml": "format: 1\nmatching: {method: magic}\n"},
        "a.csv --config s.yaml",
        "Line 2.*one of: graded, learner, rules",
    ),
    "a bad criterion": (
        {"s.yaml": "format: 1\nmerge_list:\n  criteria:\n    - {test: max, attribute: x}\n"},
        "a.csv --config s.yaml",
        "s.yaml: Line 4.*Criterion 1",
    ),
}


@pytest.mark.parametrize(("files", "arguments", "message"), BAD_INPUT.values(), ids=BAD_INPUT)
def test_bad_input_gives_one_message_and_writes_nothing(resolve, capsys, files, arguments, message):
    with pytest.raises(SystemExit, match=f"^samewise: .*{message}.*$"):
        resolve({"a.csv": PEOPLE} | files, arguments)
    assert capsys.readouterr() == ("", "")
    assert not Path("out").exists()


def test_the_process_exits_with_an_error_and_no_traceback(tmp_path):
    command = [sys.executable, "manage.py", "resolve", tmp_path / "a.csv", "--out", tmp_path]
    done = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, text=True)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (1, "", 1)


def test_the_reading_options_reach_the_file(resolve, capsys):
    content = "x%y\nid%name\n01%~Иван % сын~\n02%Пётр\n".encode("cp1251")
    resolve(
        {"people.csv.gz": gzip.compress(content)},
        "people.csv.gz --separator % --quote ~ --encoding cp1251 --header-row 2 --id-column ID",
    )
    assert [row[:2] for row in rows_in("clusters.csv")[1:]] == [["people", "01"], ["people", "02"]]
    assert rows_in("golden.csv")[1][1] == "Иван % сын"
    assert "people: Skipped line 1 above the header" in capsys.readouterr().err


@pytest.mark.parametrize(("option", "phone"), [("", "612345678"), ("--country hu", "12345678")])
def test_a_country_settles_its_national_phone_prefix(resolve, option, phone):
    resolve({"a.csv": "name,phone\nAda Toth,06 1 234 5678\n"}, f"a.csv --prepared {option}")
    assert rows_in("prepared.csv")[1][-1] == phone


def test_a_saved_model_is_applied_to_a_file_of_another_name(resolve, customer_files):
    content = customer_files[0].read_bytes()
    resolve({"may.csv": content}, "may.csv --id-column id --threshold 0.97 --save-model may.json")
    trained = [row[1:] for row in rows_in("clusters.csv")]

    resolve({"june.csv": content}, "june.csv --id-column id --model may.json")
    assert [row[1:] for row in rows_in("clusters.csv")] == trained
    resolve(
        {"july.csv": content[:2000].rpartition(b"\n")[0]},
        "july.csv --model may.json --save-model july.json",
    )
    may, july = (json.loads(Path(f"{name}.json").read_text()) for name in ("may", "july"))
    assert (july["unsupervised"], july["supervised"]) == (may["unsupervised"], may["supervised"])


def test_rows_set_aside_are_counted_and_written_until_there_are_none(resolve, capsys):
    arguments = "a.csv b.csv --id-column id --ragged-rows set-aside --repeated-ids set-aside"
    resolve({"a.csv": PEOPLE + "04,Di\n", "b.csv": PEOPLE + "01,Ed,Bern\n"}, arguments)
    assert rows_in("set-aside.csv") == [
        ["source", "line", "reason", "id", "name", "city"],
        ["a", "5", "has 2 values where the header has 3", "04", "Di", ""],
        ["b", "5", "repeats the id of line 2", "01", "Ed", "Bern"],
    ]
    assert "Rows set aside: 2." in capsys.readouterr().err
    resolve({"a.csv": PEOPLE, "b.csv": PEOPLE}, arguments)
    assert not Path("out/set-aside.csv").exists()


@pytest.mark.parametrize(
    "arguments",
    ["out/golden.csv", "link.csv --memory-limit 1GB", "a.csv --labels out/../out/review.csv"],
)
def test_an_input_is_never_overwritten(resolve, arguments):
    resolve({"a.csv": PEOPLE}, "a.csv --id-column id")
    Path("link.csv").symlink_to("out/golden.csv")
    before = {path: path.read_bytes() for path in Path("out").iterdir()}
    with pytest.raises(SystemExit, match=r"is an input.*another --out"):
        resolve({}, arguments)
    assert {path: path.read_bytes() for path in Path("out").iterdir()} == before


@pytest.mark.parametrize("engine", ["", "--memory-limit 1GB"])
def test_a_reused_folder_holds_one_runs_results_and_loses_no_others(resolve, capsys, engine):
    resolve({"a.csv": PEOPLE}, "a.csv --id-column id --merge-list --prepared")
    golden = Path("out/golden.csv").read_bytes()
    resolve({"out/notes.txt": "mine"}, f"a.csv --id-column id --no-golden {engine}")
    left = {path.name for path in Path("out").iterdir()}
    assert left == {"clusters.csv", "review.csv", "report.html", "notes.txt", "earlier"}
    assert Path("out/earlier/golden.csv").read_bytes() == golden
    assert "Moved an earlier run's golden.csv, prepared.csv" in capsys.readouterr().err


def test_a_run_that_fails_while_writing_leaves_the_earlier_results_whole(resolve, monkeypatch):
    resolve({"a.csv": PEOPLE}, "a.csv")
    before = {path: path.read_bytes() for path in Path("out").iterdir()}
    monkeypatch.setattr("mastering.site.resolve._report_grades", Mock(side_effect=MemoryError))
    with pytest.raises((MemoryError, SystemExit)):
        resolve({"b.csv": PEOPLE + "04,Di Fox,Bern\n"}, "b.csv")
    assert {path: path.read_bytes() for path in Path("out").iterdir()} == before


@pytest.mark.parametrize("engine", ["", "--memory-limit 1GB"])
def test_row_numbers_cannot_be_taken_for_the_files_own_ids(resolve, capsys, engine):
    resolve({"a.csv": "id,name\n3,Ann Lee\n1,Bob Ray\n2,Cy Young\n"}, f"a.csv {engine}")
    assert [row[1] for row in rows_in("clusters.csv")] == ["id", "1", "2", "3"]
    assert [row[1] for row in rows_in("golden.csv")] == ["id (in the file)", "3", "1", "2"]
    assert capsys.readouterr().err.splitlines()[-2].endswith("run again with --id-column id.")


def test_rows_of_one_id_can_be_combined_into_one_record(resolve):
    resolve({"a.csv": PEOPLE + "01,Ann Lee,Bonn\n"}, "a.csv --id-column id --repeated-ids combine")
    assert [row[1] for row in rows_in("clusters.csv")[1:]] == ["01", "02", "03"]


FAMILY = """id,first_name,last_name,address,zip,birth_date,email,member
1,Robert,Lee,1 Oak St,60617,1950-03-04,rl@example.com,
2,Bob,Lee,1 Oak Street,60617,1950-03-04,,gold
3,Ann,Lee,1 Oak St,60617,1952-07-21,ann@example.com,
4,Cy,Young,9 Elm Rd,10001,1990-12-25,cy@example.com,
5,Denton,Old,4 Pine Ct,94110,1971-02-17,CY@example.com,
"""


def test_a_copy_of_a_shipped_rule_set_finds_both_levels(resolve, capsys, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["samewise", "rule-set", "consumer"])
    main()
    files = {"a.csv": FAMILY, "mine.yaml": capsys.readouterr().out.replace("P100", "P777")}
    resolve(files, "a.csv --id-column id --graded-rules mine.yaml")
    assert [row[2:4] for row in rows_in("clusters.csv")[:5]] == [
        ["entity_id", "group_id"],
        ["E0000001", "G0000001"],
        ["E0000001", "G0000001"],
        ["E0000002", "G0000001"],
        ["E0000003", "G0000002"],
    ]
    assert rows_in("graded-pairs.csv")[1][:7] == ["a", "1", "a", "2", "household", "pass", "P777"]


def test_households_hold_the_individuals_that_the_learner_finds(resolve, customer_files):
    files = {path.name: path.read_bytes() for path in customer_files}
    resolve(files, f"{' '.join(files)} --id-column id --groups consumer --merge-list")
    rows = rows_in("clusters.csv")[1:]
    entities, groups = ({row[place] for row in rows} for place in (2, 3))
    assert len({tuple(row[2:4]) for row in rows}) == len(entities) > len(groups)
    merges = rows_in("merge-list.csv")[1:]
    assert len(merges) == len(rows) - len(entities)
    assert all(0 <= float(row[7]) <= 1 for row in merges if row[7])


def test_the_merge_list_follows_settings_relationships_and_past_merges(resolve, capsys):
    files = {
        "a.csv": FAMILY,
        "s.yaml": "format: 1\nmerge_list: {criteria: [{test: not null, attribute: member}]}",
        "r.csv": "left_id,right_id\n4,5\n",
        "m.csv": "Keep ID;Drop ID\n3;1\n3;99\n",
    }
    resolve(
        files,
        "a.csv --id-column id --graded-rules consumer --merge-list --config s.yaml "
        "--exact-pass email --relationships r.csv --past-merges m.csv",
    )
    assert [row[:5] for row in rows_in("merge-list.csv")] == [
        ["keep_source", "keep_id", "drop_source", "drop_id", "reason"],
        ["a", "2", "a", "1", "has member"],
        ["a", "2", "a", "3", "has member"],
    ]
    assert rows_in("suppressed.csv")[1][:4] == ["a", "4", "a", "5"]
    assert rows_in("match-patterns.csv")[0][:3] == ["pattern", "pairs", "posterior"]
    assert "m.csv: Left out 1 of 2 pairs" in capsys.readouterr().err


REVIEW_COLUMNS = ["left_source", "left_id", "right_source", "right_id", "score"]
ENGINES = pytest.mark.parametrize("engine", ["", "--memory-limit 1GB"], ids=["memory", "parts"])


@ENGINES
def test_a_file_with_no_duplicates_is_told_so(resolve, capsys, engine):
    resolve({"a.csv": PEOPLE}, f"a.csv --id-column id --rule name {engine}")
    assert rows_in("review.csv") == [REVIEW_COLUMNS]
    said = capsys.readouterr().err
    assert "No duplicates were found" in said
    assert "Pairs to review: 0." in said
    resolve({"a.csv": PEOPLE + "04,Ann Lee,Bonn\n"}, f"a.csv --id-column id --rule name {engine}")
    assert "No duplicates" not in capsys.readouterr().err


def test_the_threshold_outranks_the_settings_and_leaves_more_to_review(
    resolve, capsys, customer_files
):
    files = {path.name: path.read_bytes() for path in customer_files}

    def results(threshold, flag=""):
        settings = {"s.yaml": f"format: 1\nmatching: {{threshold: {threshold}}}"}
        resolve(files | settings, f"{' '.join(files)} --id-column id --config s.yaml {flag}")
        return rows_in("clusters.csv"), rows_in("review.csv")[1:]

    bold, (clusters, review) = results(0.2), results(0.99)
    assert len(review) > len(bold[1])
    assert f"Pairs to review: {len(review)}." in capsys.readouterr().err
    entity_of = {(source, key): entity for source, key, entity, *_ in clusters}
    assert all(entity_of[tuple(row[:2])] != entity_of[tuple(row[2:4])] for row in review)
    assert results(0.2, "--threshold 0.99") == (clusters, review)


@ENGINES
def test_verified_matches_reach_blocking(resolve, monkeypatch, engine):
    taught = []

    def learn_rules(index, matches, seed):
        rows = zip(matches.left, matches.right, strict=True)
        taught.extend([index.records.ref(row).id for row in pair] for pair in rows)
        return []

    monkeypatch.setattr(dedupe_adapter, "learn_rules", learn_rules)
    files = {"a.csv": FAMILY, "l.csv": LABELS + "a,4,a,5,match\na,2,a,3,distinct\n"}
    resolve(files, f"a.csv --id-column id --labels l.csv {engine}")
    assert taught == [["4", "5"]]


DONORS = """id,name,email,address,zip,home,do_not_mail,deceased,total_giving
1,Ann Lee,lee@example.org,12 Oak Street,43004,h1,N,N,50
1,Ann Lee,lee@example.org,12 Oak Street,43004,h1,N,N,50
2,Ann Lee,lee@example.org,12 Oak St,43004,,Y,N,40.00-
3,Amy Lee,lee@example.org,12 Oak St,43004,h1,N,N,7.25
4,Bob Ray,info@ray.example,9 Elm Road,10001,,N,Y,ten
"""


def test_golden_records_the_merge_list_and_the_mailing_list_agree(resolve, capsys):
    """Amy shares Ann's email and home. She is not merged, even where relatives may be together."""
    settings = "format: 1\nmerge_list: {household: home, keep_apart: false}\n"
    resolve(
        {"a.csv": DONORS, "s.yaml": settings},
        "a.csv --id-column id --repeated-ids combine --rule email --config s.yaml --merge-list"
        " --lineage",
    )
    assert [[row[1], row[2], *row[-6:-3]] for row in rows_in("golden.csv")[1:]] == [
        ["Ann Lee", "lee@example.org", "Y", "N", "60.00"],
        ["Amy Lee", "lee@example.org", "N", "N", "7.25"],
        ["Bob Ray", "info@ray.example", "N", "Y", "ten"],
    ]
    assert [row[1:4:2] for row in rows_in("merge-list.csv")[1:]] == [["1", "2"]]
    assert [row[3] for row in rows_in("suppressed.csv")[1:]] == ["3"]
    assert [[row[1], *row[-3:]] for row in rows_in("mailing-list.csv")[1:]] == [
        ["Ann and Amy Lee", "67.25", "Y", "N"],
        ["Bob Ray", "", "N", "Y"],
    ]
    assert ["60.00", "50 | 50 | 40.00-"] in [row[2::4] for row in rows_in("lineage.csv")]
    assert '1, such as "ten" in "total_giving". See warnings.csv.' in capsys.readouterr().err
