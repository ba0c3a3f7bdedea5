"""Related tables and the load-back files, from the command and from Python."""

import sys
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

import samewise
from mastering.site.cli import main
from tests.loading_back import Database, rows_of

CRM = """phone,id,code,address,city,total_given,do_not_mail,note,dob,created
,1,a,1 Elm St,Oslo,"10,50",N,[empty],,2001-01-01
+47 2255 0100,2,a,1 Elm St,,"-2,25",N,=1+1,,2002-01-01
,3,b,2 Oak St,Rome,"1,00",Y,,25/03/1970,2003-01-01
N/A,4,c,3 Ash St,Bern,"7,00",N,,,2004-01-01
"""
SHOP = """id,code,total_given,do_not_mail,dob,created
s1,a,100.00,true,03/25/1980,1999-01-01
s2,d,5.00,false,,1999-01-01
"""
GIFTS = """gift_id,crm_id,date,amount
g1,1,25/01/2020,50.00
g2,2,03/02/2021,"$1,000.10"
g3,2,01/01/2019,40.00-
g4,9,01/01/2022,7.00
g5,,01/01/2022,8.00
g6,3,,a goat
"""
MOVES = [("gifts", "gift_id", "crm_id")]
BY_CODE = "--id-column id --rule code"


@pytest.fixture
def resolve(tmp_path, monkeypatch):
    """Saves the files, runs the command beside them, and gives what it writes by name."""
    monkeypatch.chdir(tmp_path)

    def run(arguments, **files):
        for name, content in files.items():
            Path(name + (".yaml" if name == "config" else ".csv")).write_text(content)
        monkeypatch.setattr(sys, "argv", ["samewise", "resolve", "--out=out", *arguments.split()])
        main()
        paths = (x for x in Path("out").rglob("*") if x.is_file() and x.suffix != ".xlsx")
        return {str(x.relative_to("out")).removeprefix("load-back/"): x.read_text() for x in paths}

    return run


def filled(text):
    return [{name: cell for name, cell in row.items() if cell} for row in rows_of(text)]


def test_each_source_gets_its_own_survivor_its_own_money_and_every_opt_out(resolve, capsys):
    config = "format: 1\nmerge_list: {criteria: [{test: min, attribute: number of gifts}]}"
    arguments = f"crm.csv shop.csv {BY_CODE} --related-table gifts.csv --config config.yaml"
    files = resolve(f"{arguments} --merge-list", crm=CRM, shop=SHOP, gifts=GIFTS, config=config)
    assert files["crm-retire.csv"] == "id,survivor_id,entity_id\n2,1,E0000001\n"
    assert files["crm-update.csv"].splitlines()[0] == CRM.splitlines()[0]
    (update,) = filled(files["crm-update.csv"])
    assert update == {
        "id": "1",
        "phone": "+47 2255 0100",
        "total_given": "8,25",
        "do_not_mail": "Y",
        "dob": "1980-03-25",
        "note": "=1+1",
    }
    (old,) = filled(files["crm-old-values.csv"])
    assert (old["phone"], old["note"], old["total_given"]) == ("[empty]", "[[empty]]", "10,50")
    assert not filled(files["shop-retire.csv"]) + filled(files["shop-update.csv"])

    golden = rows_of(files["golden.csv"])
    totals = ("number of gifts", "total amount in gifts", "latest date in gifts")
    assert [[row[name] for name in totals] for row in golden] == [
        ["3", "1010.10", "2021-02-03"],
        ["1", "", ""],
        ["0", "", ""],
        ["", "", ""],
    ]
    assert "number of gifts" in rows_of(files["merge-list.csv"])[0]["reason"]
    assert files["gifts-with-ids.csv"].splitlines()[3:5] == [
        "g3,1,01/01/2019,40.00-,2,E0000001",
        "g4,9,01/01/2022,7.00,9,",
    ]
    assert [row["gift_id"] for row in rows_of(files["gifts-unknown-ids.csv"])] == ["g4", "g5"]
    said = capsys.readouterr().err
    assert 'no id of "crm": 2.' in said
    assert 'leave out 1 value of "amount"' in said
    assert [
        line.rsplit(",", 4)[0] for line in files["crm-with-ids.csv"].splitlines()
    ] == CRM.splitlines()

    with closing(Database(crm=CRM, gifts=GIFTS)) as database:
        originals = database.contents()
        database.apply(files, "crm", MOVES)
        assert [row["crm_id"] for row in database.rows("gifts")] == ["1", "1", "1", "9", None, "3"]
        database.reverse(files, "crm", MOVES)
        assert database.contents() == originals

    later = resolve(f"crm.csv {BY_CODE}")
    assert {"earlier/load-back/crm-retire.csv", "earlier/shop-with-ids.csv"} <= later.keys()
    assert "crm-retire.csv" not in later


def test_a_value_that_is_now_empty_differs_from_one_that_is_unchanged(resolve):
    config = """format: 1
merge_list: {criteria: [{test: min, attribute: seen}]}
survivorship: {column_rules: [{attributes: [street, flat], pick: {test: max, attribute: seen}}]}"""
    people = "id,code,street,flat,seen\n1,a,1 Elm St,4B,2001\n2,a,9 Oak St,,2001.5\n"
    files = resolve(f"p.csv {BY_CODE} --load-back --config config.yaml", p=people, config=config)
    (row,) = rows_of(files["p-update.csv"])
    assert (row["id"], row["code"], row["street"], row["flat"]) == ("1", "", "9 Oak St", "[empty]")


def test_a_relative_is_not_retired(resolve):
    config = "format: 1\nmerge_list: {keep_apart: false}"
    given = {"p": "id,code\n1,a\n2,a\n3,a\n", "r": "left_id,right_id\n1,2\n", "config": config}
    files = resolve(
        f"p.csv {BY_CODE} --load-back --relationships r.csv --config config.yaml", **given
    )
    assert [row["id"] for row in rows_of(files["p-retire.csv"])] == ["3"]


def test_what_donors_say_of_their_employer_is_evidence_and_changes_no_firm(resolve):
    firms = "id,company,city\n1,Acme Inc,Oslo\n"
    people = (
        "id,name,employer,employer_city\n1,Al,ACME,Rome\n2,Bo,ACME,Rome\n3,Cy,Zed,\n4,Di,Zed,\n"
    )
    options = "--id-column id --rule clean(company) --party p:employer --load-back --evidence"
    files = resolve(f"f.csv p.csv {options}", f=firms, p=people)
    assert rows_of(files["golden.csv"])[0]["city"] == "Rome"
    assert not rows_of(files["f-update.csv"]) + rows_of(files["p-retire.csv"])
    assert [row["chain"] for row in rows_of(files["evidence.csv"])] == [
        "p: employer 1 > f 1",
        "p: employer 2 > f 1",
        "p: employer 4 > p: employer 3",
    ]


def test_rows_under_one_id_keep_their_money_and_their_addresses(resolve):
    people = """id,code,city,total_given,do_not_mail,member
1,a,Oslo,50,N,x
2,a,Oslo,10,Y,
1,a,Rome,50,N,x
1,a,Bern,25,N,x
2,a,Oslo,5,N,
3,b,Oslo,1,N,
3,b,Rome,1,N,
"""
    files = resolve(f"p.csv {BY_CODE} --load-back --repeated-ids combine", p=people)
    assert len(rows_of(files["p-retire.csv"])) == 1
    with closing(Database(p=people)) as database:
        originals = database.contents()
        database.apply(files, "p")
        shown = ("id", "city", "total_given", "do_not_mail")
        assert [tuple(row[x] for x in shown) for row in database.rows("p")] == [
            ("1", "Oslo", "140", "Y"),
            ("1", "Rome", None, "Y"),
            ("1", "Bern", None, "Y"),
            ("3", "Oslo", "1", "N"),
            ("3", "Rome", "1", "N"),
        ]
        database.reverse(files, "p")
        assert database.contents() == originals


REFUSED = {
    "no ids": ("crm.csv --load-back", {}, "no source was read with an id column"),
    "no ids to attach by": ("crm.csv --related-table gifts.csv", {}, "no id column"),
    "which column": (f"shop.csv {BY_CODE} --related-table gifts.csv", {}, "Say which column"),
    "which source": (
        f"crm.csv shop.csv {BY_CODE} --related-table gifts.csv date",
        {},
        "which source",
    ),
    "a wrong column": (f"crm.csv {BY_CODE} --related-table gifts.csv gift_id", {}, 'No "gift_id"'),
    "a wrong source": (
        f"crm.csv {BY_CODE} --related-table gifts.csv crm_id x",
        {},
        'no source "x"',
    ),
    "a ragged row": (
        f"crm.csv {BY_CODE} --related-table gifts.csv",
        {"gifts": GIFTS + "g7\n"},
        "Line 8",
    ),
    "words to add": (
        f"crm.csv {BY_CODE} --related-table gifts.csv --config config.yaml",
        {"config": "format: 1\nrelated_tables: [{name: gifts, sums: [date]}]"},
        '"date" cannot be added up',
    ),
    "rows that were set aside": (
        f"crm.csv {BY_CODE} --load-back --repeated-ids set-aside",
        {"crm": CRM + ",2,z,,,,,,,\n"},
        "would overwrite or delete them",
    ),
    "an input among the results": ("out/crm-with-ids.csv", {}, "is an input"),
}


@pytest.mark.parametrize(("arguments", "files", "message"), REFUSED.values(), ids=REFUSED)
def test_what_cannot_go_back_safely_is_refused(resolve, arguments, files, message):
    Path("out").mkdir()
    Path("out/crm-with-ids.csv").write_text(CRM)
    with pytest.raises(SystemExit, match=message):
        resolve(arguments, **{"crm": CRM, "shop": SHOP, "gifts": GIFTS} | files)


def test_python_gives_the_tables_back_in_the_callers_types():
    people = pd.DataFrame({"id": [7, 3], "code": ["a", "a"], "age": [40, 40]})
    gifts = pd.DataFrame({"who": [7, 3, 99], "amount": [1.5, 2.25, 4.0]})
    result = samewise.resolve(
        people,
        id_column="id",
        rule="code",
        related_tables={"gifts": (gifts, "who")},
        progress=False,
    )
    ours = {
        "entity_id": "E0000001",
        "cluster_size": 2,
        "confidence": 1.0,
        "cluster_approved": False,
    }
    assert result.sources["records"].equals(people.assign(**ours))
    rekeyed = result.related_tables["gifts"]
    assert rekeyed[["who", "amount", "old_who"]].equals(
        gifts.assign(who=[3, 3, 99], old_who=gifts["who"])
    )
    assert result.unknown_ids["gifts"].to_dict("records") == [{"who": 99, "amount": 4.0}]
    assert result.load_back["records"]["retire"]["id"].tolist() == ["7"]
    assert result.evidence[["left_id", "right_id"]].to_numpy().tolist() == [[3, 7]]
    assert result.golden["total amount in gifts"].tolist() == ["3.75"]
