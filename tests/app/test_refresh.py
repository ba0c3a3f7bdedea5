import csv
import io
import os
import random
from itertools import combinations

import pytest
from django.db import connection

from mastering.entities.models import ClusterRun
from mastering.upkeep.models import Feed
from mastering.upkeep.services.feeds import start_due_feeds
from tests.app.people import run_jobs
from tests.app.remembering import remembered

HEADER = "id,name,team\n"
PEOPLE = [f"{number},Name{number},team{number // 2}\n" for number in range(20)]


def as_csv(rows):
    text = io.StringIO()
    writer = csv.DictWriter(text, rows[0].keys())
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def counts(job):
    return [job["result"][each] for each in ("added", "changed", "removed")]


@pytest.fixture
@remembered
def with_people(manager):
    manager.upload("p", HEADER + "".join(PEOPLE), id_column="id")
    manager.set_rules(matching={"method": "rules", "rules": ["team"]})
    manager.job("cluster-runs/")


def test_new_data_goes_through_the_model_as_it_was_trained(manager, customers, with_clusters):
    before, model = manager.entities(), manager.call("get", "model/").json()["model"]
    first, second, third, *rest = customers.sources["crm"].to_pylist()
    manager.answer((("crm", first["id"]), ("crm", second["id"])), "distinct", verified=True)
    twin, replaced = {**first, "id": "twin"}, {**rest[0], "id": second["id"]}
    job = manager.refresh("crm", as_csv([first, replaced, twin, *rest]))

    after = manager.entities()
    assert counts(job) == [1, 1, 1]
    assert after["crm", "twin"] == before["crm", first["id"]]
    assert after["crm", second["id"]] == before["crm", rest[0]["id"]]
    assert ("crm", third["id"]) not in after
    assert sum(after[x] != before[x] for x in after.keys() & before) == job["result"]["ids_changed"]
    assert manager.call("get", "model/").json()["model"] == model
    assert "has not learnt" in manager.page("clusters/").text
    assert manager.question()


def test_a_refresh_uses_the_blocking_model_that_was_last_generated(manager, with_four_records):
    manager.job("cluster-runs/")
    by_city = {"clauses": [{"terms": [{"attribute": "city", "kind": "equal"}]}]}
    assert manager.call("put", "blocking-model/", by_city).status_code == 200
    manager.job("pair-runs/")
    job = manager.refresh("people", "name,city\nAnn Lee,Rome\nZed Ox,Rome\n", mode="upsert")
    pairs = {(row["left_id"], row["right_id"]) for row in manager.export("pairs.csv")}
    assert pairs == {*combinations("1234", 2), ("5", "6")}
    assert job["result"]["retrained"]


def test_an_upsert_leaves_other_records_and_the_same_file_changes_nothing(manager, with_people):
    rows = "TEAM;ID;NAME\nteam0;new;Newcomer\nteam0;19;Name19\nteam0;0;Name0\n"
    assert counts(manager.refresh("p", rows, mode="upsert")) == [1, 1, 0]
    assert manager.groups()["E0000001"] == [("p", key) for key in ("0", "1", "19", "new")]
    assert counts(manager.refresh("p", rows, mode="upsert")) == [0, 0, 0]
    assert (len(manager.entities()), ClusterRun.objects.count()) == (21, 2)


@pytest.mark.parametrize(
    ("content", "cause", "records"),
    [
        (HEADER + "".join(PEOPLE[3:]), "3 of the source's 20 records (15%) would vanish", 18),
        ("id,Full name,team\n" + "".join(PEOPLE), 'Gone: "name". New: "Full name"', 21),
        (HEADER, "The file is empty", 1),
        (HEADER + "0,a,b,c\n" + "".join(PEOPLE[1:]), "Line 2 has 4 values", 21),
        (HEADER + "".join(f"{n},,team\n" for n in range(20)), 'no values in "name"', 21),
    ],
    ids=["vanishing", "header", "empty", "ragged", "blank column"],
)
def test_a_doubtful_refresh_halts_until_it_is_confirmed(
    manager, with_people, content, cause, records
):
    manager.upload("other", "team\nteam0\n")
    manager.job("cluster-runs/")
    before = manager.download("sources/p.csv")
    halted = manager.refresh("p", content, expect="failed")
    assert cause in halted["error"]
    assert manager.download("sources/p.csv") == before
    assert "Confirm" in manager.page("upkeep/").text
    manager.job(f"refreshes/{halted['id']}/confirm/")
    assert len(manager.entities()) == records
    assert manager.call("post", f"refreshes/{halted['id']}/confirm/").status_code == 400


def test_rows_with_no_ids_keep_theirs_when_reordered_or_edited(manager):
    rows = [f"Name{n},street {n},phone {n}\n" for n in range(12)]
    manager.upload("p", "name,street,phone\n" + "".join(rows))
    manager.set_rules(matching={"method": "rules", "rules": ["name"]})
    manager.answer((("p", "1"), ("p", "2")), "match")
    manager.job("cluster-runs/")
    rows[1], rows[11] = "Name1,street 1,another phone\n", "Newcomer,lane,fax\n"
    assert counts(manager.refresh("p", "name,street,phone\n" + "".join(rows[::-1]))) == [1, 1, 1]
    entities = {row["name"]: row["entity_id"] for row in manager.export("sources/p.csv")}
    assert entities["Name0"] == entities["Name1"] != entities["Name2"]
    assert ("p", "13") in manager.entities()
    added = manager.refresh("p", "name,street,phone\nName2,street 2,a third\n", mode="upsert")
    assert (counts(added), "only adds rows" in added["result"]["notes"][0]) == ([1, 0, 0], True)


def test_decisions_on_changed_records_are_flagged_and_wait_for_removed_ones(manager, with_people):
    for pair in ("02", "46"):
        manager.answer([("p", key) for key in pair], "match")
    rows = ["0,NAME0,team0\n", PEOPLE[1], "2,Someone else,team1\n", PEOPLE[3], *PEOPLE[5:]]
    manager.refresh("p", HEADER + "".join(rows))
    changed, removed = manager.results("rechecks/")
    assert changed["changes"] == [{"column": "name", "old": "Name2", "new": "Someone else"}]
    assert (removed["record"]["id"], removed["removed"]) == ("4", True)
    assert len(manager.export("labels.csv")) == 1
    assert "removed from its source" in manager.page("inbox/").text
    assert manager.page("label/").status_code == 200
    manager.call("delete", f"rechecks/{changed['id']}/")
    assert manager.results("rechecks/") == [removed]

    manager.refresh("p", HEADER + PEOPLE[4], mode="upsert")
    assert manager.entities()["p", "4"] == manager.entities()["p", "6"]


def test_a_waiting_answer_is_flagged_once_its_record_changes_or_goes(manager, curator, with_people):
    for pair in ("01", "23", "45"):
        curator.answer([("p", key) for key in pair], "match")
    rows = ["0,NAME0,team0\n", PEOPLE[1], "2,Someone else,team1\n", PEOPLE[3], *PEOPLE[5:]]
    assert manager.refresh("p", HEADER + "".join(rows))["result"]["flagged"] == 2

    def concerns():
        return [(x["left"]["id"], x["concern"]) for x in manager.results("answers/unverified/")]

    flag = "Record changed or gone"
    assert concerns() == [("2", flag), ("4", flag), ("0", None)]
    assert "See what changed" in manager.page("verify/").text
    assert manager.page("inbox/").text.count("waits for a verifier") == 2
    curator.answer([("p", "2"), ("p", "3")], "match")  # the same again, of the new values
    assert dict(concerns())["2"] is None


def feed_route(person):
    return f"sources/{person.results('sources/')[0]['id']}/feed/"


def test_a_watched_folders_files_are_each_taken_once_and_may_publish(
    manager, with_people, settings, tmp_path
):
    feed = {
        "folder": f"{tmp_path}/*.csv",
        "mode": "upsert",
        "every_minutes": 5,
        "publish_within": 0,
    }
    assert "SAMEWISE_WATCHED_FOLDERS" in manager.call("put", feed_route(manager), feed).text
    settings.WATCHED_FOLDERS = [str(tmp_path)]
    manager.call("put", feed_route(manager), feed)
    manager.job("publications/")
    for moment, row in enumerate(["new,Newcomer,team0\n", "5,Name5,team0\n"]):
        (tmp_path / f"{moment}.csv").write_text(HEADER + row)
        os.utime(tmp_path / f"{moment}.csv", (moment, moment))
    (tmp_path / "still-being-written.csv").write_text("id,na")
    for _ in range(2):
        start_due_feeds()
        run_jobs()
        Feed.objects.update(due_at="2000-01-01T00:00Z")
    moving, adding = (each["job"]["result"] for each in manager.results("refreshes/"))
    assert (adding["publication"], moving["ids_changed"], "publication" in moving) == (2, 1, False)


def test_a_source_is_fetched_by_its_query_and_the_password_is_stored_sealed(
    manager, with_people, url
):
    query = "SELECT 'new' AS id, 'Newcomer' AS name, 'team0' AS team"
    manager.call("put", feed_route(manager), {"url": url, "query": query, "mode": "upsert"})
    assert counts(manager.job("refreshes/", {"source": "p"})) == [1, 0, 0]
    with connection.cursor() as cursor:
        cursor.execute("SELECT upkeep_feed::text FROM upkeep_feed")
        assert "secret" not in cursor.fetchone()[0]


@pytest.mark.long
def test_thirty_days_of_changes_lose_no_decision(manager, customers, with_clusters):
    chance, rows = random.Random(0), customers.sources["crm"].to_pylist()
    now, labels, locked = manager.entities(), {}, []
    for day in range(30):
        groups = manager.groups()
        pair = sorted(chance.sample([*now], 2))
        if now[pair[0]] != now[pair[1]]:
            manager.answer(pair, "distinct", verified=True)
            labels[*pair] = "distinct"
        entity = chance.choice([each for each in groups if len(groups[each]) > 1])
        if manager.call("post", f"clusters/{entity}/approval/").status_code == 201:
            locked.append(groups[entity])
        chance.choice(rows)["phone"] = f"312555{day:04}"
        rows.append({**chance.choice(rows), "id": f"day{day}"})
        rows.pop(chance.randrange(len(rows)))
        manager.refresh("crm", as_csv(rows))

        now = manager.entities()
        assert all(now[x] != now[y] for x, y in labels if x in now and y in now)
        assert all(len({now[x] for x in lock if x in now}) <= 1 for lock in locked)
    assert len(manager.export("labels.csv")) == sum(x in now and y in now for x, y in labels)
