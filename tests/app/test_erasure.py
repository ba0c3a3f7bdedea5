from pathlib import Path
from unittest.mock import Mock

import psycopg
import pyarrow.parquet as pq
import pytest
from django.core.files.base import ContentFile
from django.db import connection

from mastering.entities.models import ClusterRun, Publication
from mastering.jobs.models import Job
from mastering.projects.models import AuditEntry
from mastering.sources.layers import Layers
from mastering.sources.models import SetAsideRow
from mastering.sources.services.uploads import add_upload
from mastering.upkeep.erasing import files, postgres
from mastering.upkeep.erasing.redacting import Redactor
from tests.app.people import pair_query, run_jobs
from tests.app.test_ids import A, become, ids, look_up, start
from tests.app.test_refresh import as_csv

pytestmark = pytest.mark.slow

SECRETS = {"id": "Qx77Erased", "first_name": "Zebulonq", "email": "vexmoor.q@quillpost.example"}
OLD_ADDRESS = "9 Xanaduq Wynd"
TELLTALES = ["qx77erased", "zebulonq", "quillpost", "xanaduq"]
ERASED = ("crm", SECRETS["id"])


def places_holding_a_telltale(home):
    texts = {}
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f"SELECT string_agg(t::text, '') FROM \"{table}\" AS t")
            texts[table] = str(cursor.fetchone()).encode()
        cursor.execute("SELECT current_setting('data_directory')")
        folders = [home, Path(cursor.fetchone()[0])]
    for path in (each for folder in folders for each in folder.rglob("*") if each.is_file()):
        is_parquet = path.suffix == ".parquet"
        texts[path] = (
            str(pq.read_table(path).to_pydict()).encode() if is_parquet else path.read_bytes()
        )
    return [
        x for x, text in texts.items() if any(map(text.lower().count, map(str.encode, TELLTALES)))
    ]


def test_an_erased_record_is_nowhere_and_does_not_come_back(
    manager, customers, with_clusters, home
):
    rows = customers.sources["crm"].to_pylist()
    relative, stranger = ("crm", rows[0]["id"]), ("crm", rows[5]["id"])
    everyone = as_csv([*rows, {**rows[0], **SECRETS}])
    manager.refresh("crm", as_csv([*rows, {**rows[0], **SECRETS, "address": OLD_ADDRESS}]))
    manager.answer((ERASED, relative), "match", comment=f"Lives at {OLD_ADDRESS}")
    manager.answer((stranger, relative), "distinct", comment="Not Zebulonq's relative")
    manager.job("cluster-runs/")
    entity = manager.entities()[ERASED]
    manager.call("post", f"clusters/{entity}/approval/")
    manager.call(
        "post", f"entities/{entity}/overrides/", {"attribute": "city", "value": "Zebulonq"}
    )
    manager.page("cleaning/rules/", {"attribute": "email", "value": SECRETS["email"]})
    manager.link("name\nZebulonq\n", "id,name\nA,Ada\n")
    manager.call("post", "links/answers/", {"values": {"name": ["Zebulonq"]}})
    manager.refresh("crm", everyone)
    manager.call("post", "audits/", {"size": 2000})
    for route in ("estimates/", "publications/"):
        manager.job(route)
    manager.refresh("crm", as_csv([{**rows[0], **SECRETS}]), expect="failed")
    add_upload(manager.member, ContentFile(everyone.encode()), "again")
    assert len(places_holding_a_telltale(home)) > 20

    manager.job("erasures/", {"source": "crm", "id": SECRETS["id"]})
    assert places_holding_a_telltale(home) == []
    assert AuditEntry.objects.get(action="erased").details == {"records": 1}
    assert manager.entities()[relative] == entity
    assert manager.call("get", f"clusters/{entity}/").json()["approved"]
    assert [row["verdict"] for row in manager.export("labels.csv")] == ["distinct"]
    assert len(manager.export("published/clusters.csv")) == len(customers.person_of)

    assert manager.refresh("crm", everyone)["result"]["kept_out"] == 1
    assert places_holding_a_telltale(home) == []


def test_an_erased_row_of_a_list_takes_its_answers_and_stays_out(manager, home):
    def answer(name, **said):
        return manager.call("post", "links/answers/", {"values": {"name": [name]}, **said}).json()

    listed = "id,name\nQx77Erased,Zebulonq Vexmoor\nB,Ada Lovelace\nC,Grace Hopper\n"
    manager.link("Payee\nZebulonq V\nAda L\nQuillpost\n", listed)
    manager.job("links/", {"precision": 0.95})
    answer("Zebulonq V", match_id="Qx77Erased")
    answer("Ada L", match_id="B")
    answer("Nobody", rejected=["Qx77Erased"])
    manager.call("delete", f"links/answers/{answer('Xanaduq')['id']}/")
    stranger = answer("Quillpost")["id"]
    assert "Zebulonq Vexmoor" in manager.page("upkeep/erasure/?source=rows&id=Qx77Erased").text
    assert "no record" in manager.call("post", "erasures/", {"source": "rows", "id": "Z"}).text

    manager.job("erasures/", {"source": "answered rows", "id": str(stranger)})
    erased = manager.job("erasures/", {"source": "rows", "id": "Qx77Erased"})
    assert (erased["result"], places_holding_a_telltale(home)) == ({"erased": 1}, [])
    kept = [(x["match_id"], x["rejected"]) for x in manager.results("links/answers/")]
    assert kept == [("B", []), (None, ["[erased]"])]

    manager.link("Payee\nZebulonq Vexmoor\nAda L\n", listed)
    assert [row["match_id"] for row in manager.export("links.csv")] == ["", "B"]
    assert manager.call("get", "links/").json()["precision"] == 0.95


def test_an_entity_is_erased_whole_and_stays_out_of_a_file_with_no_ids(manager, with_teams):
    manager.job("publications/")
    assert "Annie" in manager.page("upkeep/erasure/?entity_id=E0000001").text
    assert manager.job("erasures/", {"entity_id": "E0000001"})["result"] == {"erased": 3}
    assert [row["team"] for row in manager.export("published/golden.csv")] == ["blue", "green"]
    again = "name,team,points,master\nANNIE,red,40,M8\nDi,red,7,M9\n"
    result = manager.refresh("p", again, mode="upsert")["result"]
    assert (result["added"], result["kept_out"]) == (1, 1)


def test_an_entity_takes_all_that_it_held_and_nobody_else(manager, home, monkeypatch):
    """Records 2 and 5 are dropped, and 5 was never published. 3 and 4 become other people."""
    monkeypatch.setattr(ClusterRun, "kept_folders", 1)
    start(manager, ["Zebulonq"] * 4)
    manager.answer((("p", "1"), ("p", "2")), "match", comment="Both at Xanaduq")
    override = {"attribute": "team", "value": "Quillpost"}
    manager.call("post", f"entities/{A}/overrides/", override)
    manager.job("publications/")
    become(manager, ["Zebulonq", "Zebulonq", "Zebulonq", "other", "Zebulonq"])
    become(manager, ["Zebulonq", "-", "Zebulonq", "other"])
    manager.job("publications/")
    manager.call("post", "publications/2/rollback/")
    manager.edit(A, "split", [("p", "3")])
    become(manager, ["Zebulonq", "-", "third", "other"])
    page = manager.page(f"upkeep/erasure/?entity_id={A}").text
    assert (page.count(" checked>"), page.count("now in another group")) == (3, 2)

    result = manager.job("erasures/", {"entity_id": A})["result"]
    assert (result["erased"], [x["id"] for x in result["now_elsewhere"]]) == (3, ["3", "4"])
    assert places_holding_a_telltale(home) == []
    assert len(ids(manager)) == 2
    assert "are all gone" in look_up(manager, A)
    manager.job("publications/")
    assert [(x["id"], x["change"]) for x in manager.export("published/changes.csv")] == [
        ("3", "new"),
        ("4", "new"),
    ]


def test_an_edited_cluster_of_an_earlier_run_names_no_erased_record(manager, home):
    manager.upload("p", f"id,team\n{SECRETS['id']},red\n2,red\n3,blue\n", id_column="id")
    manager.set_rules(matching={"method": "rules", "rules": ["team"]})
    manager.job("cluster-runs/")
    manager.edit(manager.entities()["p", "2"], "split", [("p", "2")])
    assert "entities_editedcluster" in places_holding_a_telltale(home)
    manager.job("erasures/", {"source": "p", "id": SECRETS["id"]})
    assert places_holding_a_telltale(home) == []
    assert len(manager.groups()) == 2


def test_an_override_stays_when_a_record_that_was_split_off_is_erased(manager, with_teams):
    manager.call("post", "entities/E0000002/overrides/", {"attribute": "name", "value": "Robert"})
    manager.edit("E0000002", "split", [("p", "5")])
    (parted,) = {manager.entities()["p", key] for key in "45"} - {"E0000002"}
    manager.job("erasures/", {"entity_id": parted})
    assert [(x["entity_id"], x["value"]) for x in manager.results("overrides/")] == [
        ("E0000002", "Robert")
    ]


def test_without_ids_the_person_stays_out_whatever_changes_and_a_relative_comes_in(manager):
    header = "first_name,last_name,birth_date,email,phone,address"
    person = ["Zebulon", "Vexmoor", "1971-02-17", "zv@example.org", "(312) 555-0199", "9 Elm Rd"]
    other = "Ann,Lee,1952-07-21,ann@example.org,212 555 0123,1 Oak St"
    manager.upload(
        "p", "\n".join([header, ",".join(person), other, other]), ragged_rows="set-aside"
    )
    pair = (("p", "2"), ("p", "3"))
    manager.answer(pair, "match", comment="Not +1 312.555.0199, but 212-555-0123")
    manager.job("erasures/", {"source": "p", "id": "1"})
    comments = {x["comment"] for x in manager.results(f"labels/history/?{pair_query(pair)}")}
    assert comments - {""} == {"Not +1 [erased], but 212-555-0123"}

    new = ["Zeb", "Moor", "1971-02-18", "z@example.com", "773 555 0100", "4 Pine Ct"]
    again = [[*person[:n], new[n], *person[n + 1 :]] for n in range(6)]
    again += [["Zebulom", *person[1:4], *new[4:]], [*person, "ragged"]]
    relatives = [
        ["Maria", "Vexmoor", "1973-05-05", "mv@example.org", *person[4:]],
        ["Zebulon", "Vexmoor", "1999-09-09", "junior@example.org", *person[4:]],
        ["Tom", "Vexmoor", "", "", *person[4:]],
    ]
    rows = [header, other, other, *map(",".join, again + relatives)]
    result = manager.refresh("p", "\n".join(rows))["result"]
    assert (result["kept_out"], result["added"]) == (7, 3)
    assert not SetAsideRow.objects.exists()


@pytest.mark.parametrize(
    ("value", "text", "expected"),
    [
        ("020 7946 0958", "ring +442079460958 or 7946-0958.", "ring +[erased] or [erased]."),
        ("José O'Neil", "JOSE ONEIL's, not Josette", "[erased]'s, not Josette"),
        ("Anna", "Hannah and Annabel", "Hannah and Annabel"),
        ("王小明", "这是王小明的", "这是[erased]的"),
        ("12", "12 of them", "12 of them"),
    ],
)
def test_a_value_is_found_however_it_is_written(value, text, expected):
    assert Redactor([value])(text) == expected


def test_an_erasure_outwaits_a_transaction_that_can_still_see_the_rows(manager, home, monkeypatch):
    manager.upload("p", "name\nZebulonq\nAnn\n")
    stages = []
    with psycopg.connect(connection.connection.info.dsn) as backup:
        backup.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
        backup.execute("SELECT")

        def end_the_backup(_):
            stages.append(Job.objects.get(kind="erasure").state)
            backup.commit()

        monkeypatch.setattr(postgres, "time", Mock(sleep=end_the_backup))
        manager.job("erasures/", {"source": "p", "id": "1"})
        assert places_holding_a_telltale(home) == []
    assert set(stages) == {"running"}


@pytest.mark.parametrize("body", [{}, {"source": "p", "id": "99"}, {"entity_id": "E9"}])
def test_an_erasure_that_names_nobody_is_refused(manager, with_teams, body):
    assert manager.call("post", "erasures/", body).status_code == 400


def test_an_erasure_that_failed_among_the_files_can_be_finished(manager, with_teams, monkeypatch):
    manager.job("publications/")
    with monkeypatch.context() as patched:
        patched.setattr(files, "_rewrite", Mock(side_effect=OSError))
        manager.job("erasures/", {"source": "p", "id": "6"}, expect="failed")
    assert "Finish the erasure" in manager.page("upkeep/erasure/").text
    manager.page("upkeep/erasure/", {})
    run_jobs()
    assert "green" not in manager.download("published/golden.csv")


def test_a_record_that_came_after_the_publication_is_erased_too(manager, with_teams):
    manager.job("publications/")
    manager.upload("later", "name,team\nDi,pink\n")
    manager.job("erasures/", {"source": "later", "id": "1"})
    assert len(manager.export("published/clusters.csv")) == 6


@pytest.mark.parametrize("is_cut_off", [False, True])
def test_a_record_that_a_refresh_removed_is_erased_from_under_the_patches(
    manager, customers, home, monkeypatch, is_cut_off
):
    rows = customers.sources["crm"].to_pylist()
    manager.upload("crm", as_csv([*rows, {**rows[0], **SECRETS}]), id_column="id")
    for route in ("blocking-model/suggest/", "pair-runs/", "cluster-runs/"):
        manager.job(route)
    manager.refresh("crm", as_csv([*rows, {**rows[1], "id": "new"}]))
    manager.job("publications/")
    publication = Publication.current(manager.project)
    assert publication.folder / "originals.parquet" in places_holding_a_telltale(home)
    values = publication.records.originals().values

    erasure = {"source": "crm", "id": SECRETS["id"]}
    if is_cut_off:
        with monkeypatch.context() as patched:
            patched.setattr(Layers, "drop_patch", Mock(side_effect=[None, OSError]))
            manager.job("erasures/", erasure, expect="failed")
    manager.job("erasures/", erasure)
    assert places_holding_a_telltale(home) == []
    assert publication.records.originals().values == values
