"""How an arriving file's columns are paired with those that are stored."""

import os

import pytest

from mastering.engine.reading import table
from mastering.sources.forms.mapping import field_name
from mastering.upkeep.services.feeds import start_due_feeds
from tests.app.people import run_jobs
from tests.app.remembering import remembered
from tests.app.test_refresh import counts, feed_route

pytestmark = pytest.mark.slow

HIDDEN = "\ufeffid,na\u200bme,\u2060team\u00ad\n1,Ann,red\n2,Bo,red\n3,Cy,blue\n"


def columns(person):
    return [each["name"] for each in person.results("sources/")[0]["columns"]]


def test_invisible_characters_in_a_header_stop_nothing(manager, monkeypatch):
    with monkeypatch.context() as as_released:
        as_released.setattr(table, "visible", str.strip)
        manager.upload("old", HIDDEN, id_column="id")
    manager.upload("new", HIDDEN, id_column="id")
    old, new = ([each["name"] for each in x["columns"]] for x in manager.results("sources/"))
    assert (old, new) == (["na\u200bme", "\u2060team\u00ad"], ["name", "team"])

    assert "are saved" in manager.page("attributes/", {field_name("tag", old[0]): "surname"}).text
    refused = manager.page("attributes/", {field_name("name", old[1]): "\u200b"}).context["error"]
    assert 'the column "team" of "new"' in refused
    manager.set_rules(matching={"method": "rules", "rules": ["team"]})
    manager.job("cluster-runs/")
    assert sorted(map(len, manager.groups().values())) == [2, 4]


HEADER = "id,name,team,phone\n"
ROWS = "".join(f"{n},Name{n},team{n // 2},555010{n:02}\n" for n in range(20))


@pytest.fixture
@remembered
def with_people(manager):
    manager.upload("p", HEADER + ROWS, id_column="id")
    manager.set_rules(matching={"method": "rules", "rules": ["team"]})
    manager.job("cluster-runs/")


def stored(person):
    return {row.pop("id"): [*row.values()][:-4] for row in person.export("sources/p.csv")}


def confirm(person, halted, expect="succeeded", **body):
    return person.job(f"refreshes/{halted['id']}/confirm/", body, expect=expect)


def test_an_upsert_changes_only_what_it_speaks_of(manager, with_people):
    before = stored(manager)
    halted = manager.refresh("p", "id,phone\n3,111\n4,\n", mode="upsert", expect="failed")
    assert "would keep their values" in halted["error"]
    assert counts(confirm(manager, halted)) == [0, 2, 0]
    manager.refresh("p", "Phone,ID\n222,5\n", mode="upsert")
    lines = '{"id": 6, "phone": "333"}\n{"id": 7, "name": null, "team": "team0"}\n'
    manager.refresh("p", lines, mode="upsert")
    assert stored(manager) == before | {
        "3": ["Name3", "team1", "111"],
        "4": ["Name4", "team2", ""],
        "5": ["Name5", "team2", "222"],
        "6": ["Name6", "team3", "333"],
        "7": ["", "team0", "55501007"],
    }


def test_a_renamed_column_is_asked_about_once_and_changes_nothing(manager, with_people):
    before = manager.download("sources/p.csv"), manager.call("get", "schema/").json()
    renamed = "Nr,name,Squad,phone\n" + ROWS
    halted = manager.refresh("p", renamed, expect="failed")
    guessed = {each["name"]: each["same_as"] for each in halted["question"]["new"]}
    assert guessed == {"Nr": "id", "Squad": "team"}
    assert '<option value="team" selected>' in manager.page("upkeep/").text
    route = f"refreshes/{halted['id']}/confirm/"
    for wrong, cause in [
        ({"Nr": None}, "Say which column is the id column"),
        ({"Nr": "id", "Squad": "id"}, "Only one column"),
        ({"Squad": "phone"}, '"phone" is not among the columns that the file lacks'),
    ]:
        assert cause in manager.call("post", route, {"columns": wrong}).json()["detail"]
    again = confirm(manager, halted, "failed", columns={"Squad": "id", "Nr": "team"})
    assert "Line 3 repeats the id of line 2" in again["error"]

    manager.page(
        f"upkeep/refreshes/{again['id']}/confirm/", {"column:Nr": "id", "column:Squad": "team"}
    )
    run_jobs()
    assert '"Squad" was read as "team".' in manager.refresh("p", renamed)["result"]["notes"]
    assert counts(manager.refresh("p", HEADER + ROWS)) == [0, 0, 0]
    assert (manager.download("sources/p.csv"), manager.call("get", "schema/").json()) == before


def test_a_confirmation_covers_only_what_its_halt_said(manager, with_people):
    rows = "".join(f"{row},x{n}\n" for n, row in enumerate(ROWS.splitlines()))
    halted = manager.refresh("p", "Nr,name,team,phone,Code\n" + rows, expect="failed")
    again = confirm(manager, halted, "failed", columns={"Code": "id"})
    assert "would vanish" in again["error"]
    assert "would vanish" not in halted["error"]
    assert manager.call("post", f"refreshes/{again['id']}/discard/").status_code == 204
    assert manager.call("post", f"refreshes/{again['id']}/confirm/").status_code == 400
    assert columns(manager) == ["name", "team", "phone"]


def test_a_feed_waits_for_the_answer_and_loses_no_file(manager, with_people, settings, tmp_path):
    settings.WATCHED_FOLDERS = [str(tmp_path)]
    feed = {"folder": f"{tmp_path}/*.csv", "mode": "upsert", "every_minutes": 5}
    manager.call("put", feed_route(manager), feed)
    files = [
        "id,Full name,team,phone\n1,First,red,\n2,Two,red,\n",
        HEADER,
        HEADER + "1,Last,red,\n",
    ]
    for moment, content in enumerate(files):
        (tmp_path / f"{moment}.csv").write_text(content)
        os.utime(tmp_path / f"{moment}.csv", (moment, moment))
    start_due_feeds()
    run_jobs()
    last, _, first = manager.results("refreshes/")
    assert (first["halted"], last["halted"], stored(manager)["1"][0]) == (True, True, "Name1")
    assert "Begin with" in manager.call("post", f"refreshes/{last['job']['id']}/confirm/").text
    confirm(manager, first["job"], columns={"Full name": "name"})
    assert [stored(manager)[key][0] for key in "12"] == ["Last", "Two"]
    assert not any(each["halted"] for each in manager.results("refreshes/"))


def test_a_row_that_is_set_aside_leaves_its_record_as_it_was(manager):
    options = {"id_column": "id", "ragged_rows": "set-aside", "repeated_ids": "set-aside"}
    manager.upload("p", HEADER + ROWS, **options)
    manager.set_rules(matching={"method": "rules", "rules": ["team"]})
    manager.job("cluster-runs/")
    before, rows = stored(manager), ROWS.splitlines()
    rows[1:5] = ["1,Name,One,4,555", "2,Name2", '3,"Other,x,y', ",Name5,team2,55501005"]
    job = manager.refresh("p", HEADER + "\n".join(rows[:5] + rows[6:]))
    assert (counts(job), job["result"]["left_as_they_were"]) == ([0, 0, 1], 4)
    assert stored(manager) == {key: row for key, row in before.items() if key != "4"}
    manager.refresh("p", HEADER + "9,Nine\n8,Eight,,\n", mode="upsert")
    assert manager.results("sources/")[0]["set_aside"] == 5
