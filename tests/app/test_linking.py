import io
import json
import re

import pytest
from django.test import Client
from python_calamine import CalamineWorkbook

from mastering.projects.models import ApiToken
from tests.app.forms import form_in
from tests.app.people import run_jobs
from tests.app.remembering import remembered

SUPPLIERS = """Supplier ID,Supplier,Town
S1,Acme Tools Ltd,Leeds
S2,Acme Toys Ltd,York
S3,Borealis Paper GmbH,Ulm
S4,Cobalt Freight Inc,Reno
S5,Dunmore Dairy,Cork
"""
INVOICES = """Invoice,Payee,Amount
1001,ACME TOOLS LTD.,10.00
1002,Borealis Paper GmbH,20.00
1003,Acme,30.00
1004,acme,40.00
1005,Zenith Windows,50.00
"""
ACME = {"Supplier": ["Acme"]}


@pytest.fixture
@remembered
def linked(manager):
    return manager.link(INVOICES, SUPPLIERS)


def ids(person):
    run_jobs()
    links = person.export("links.csv")
    return [row["match_id"] if row["match_status"] == "match" else None for row in links]


def matched(person, **values):
    found = person.call("post", "match/", {"values": values}).json()["matches"]
    return [each["entity_id"] for each in found]


def test_every_row_comes_back_once_and_an_answer_holds_for_next_months_file(
    linked, manager, curator
):
    assert [each["attribute"] for each in linked["columns"]] == [None, "Supplier", None]
    assert ids(manager) == ["S1", "S3", None, None, None]
    asked = curator.results("links/questions/")[0]
    assert (asked["values"], asked["rows"]) == (ACME, 2)

    curator.call("post", "links/answers/", {"values": ACME, "match_id": "S2"})
    assert "not applied yet" in curator.call("get", "exports/links.csv").json()["detail"]
    assert ACME not in [each["values"] for each in curator.results("links/questions/")]
    assert ids(manager) == ["S1", "S3", "S2", "S2", None]
    book = manager.call("get", "exports/links.xlsx").getvalue()
    sheets = CalamineWorkbook.from_filelike(io.BytesIO(book))
    heights = {x: sheets.get_sheet_by_name(x).height - 1 for x in sheets.sheet_names}
    assert heights == {"Matched": 4, "To review": 0, "Unmatched": 1}

    manager.link("Vendor\nCobalt Freight Inc\nACME\n")
    assert ids(manager) == ["S4", "S2"]
    assert matched(curator, Vendor="acme") == matched(curator, Supplier="Acme") == ["S2"]
    assert matched(curator, Lieferant="Dunmore Dairy") == ["S5"]
    manager.link(None, SUPPLIERS.replace("S2,", "S9,"))
    assert (ids(manager), manager.call("get", "links/").json()["lost_answers"]) == (["S4", None], 1)


def test_nobody_overrules_an_answer_unseen(linked, manager, curator):
    def answer(person, **body):
        return person.call("post", "links/answers/", {"values": ACME, **body})

    first = answer(manager, match_id="S1").json()["id"]
    assert answer(curator, match_id="S1").json()["id"] == first
    assert "manager has answered this otherwise" in answer(curator, match_id="S2").text
    assert answer(curator, match_id="S2", replaces=first).status_code == 403
    assert "no id" in answer(manager, match_id="S7").text
    assert answer(manager, rejected=["S1", "S2"], replaces=first).status_code == 201
    assert ids(manager)[2:4] == [None, None]


def test_a_page_answers_and_takes_it_back(linked, curator):
    def press(page, path, **pressed):
        url = f"/projects/{curator.project.pk}/{path}"
        return curator.page(path, form_in(page, url, pressed) | pressed)

    (cells, *match), _ = curator.page("links/").context["rows"]
    assert (cells, match[::2]) == ([("ACME TOOLS LTD.", "Acme Tools Ltd")], ["S1", "Leeds"])
    assert curator.page("").redirect_chain[-1][0].endswith("/links/")
    page = press(curator.page("links/question/"), "links/question/answer/", match_id="S2")
    assert ids(curator)[2] == "S2"
    page = press(page, re.search(r"links/answers/\d+/undo/", page.text)[0])
    assert page.context["question"].values == ACME
    assert ids(curator)[2] is None


def test_a_manager_pairs_the_columns_that_nothing_could_pair_and_it_is_remembered(manager):
    assert manager.link("a,b\nxq,1\n", SUPPLIERS)["counts"] is None
    assert "Say which hold the same thing" in manager.page("links/").text
    manager.page("links/settings/", {"column-0": "Town", "column-1": "", "precision": "0.99"})
    run_jobs()
    manager.link("A,b\nReno,1\n")
    links = manager.call("get", "links/").json()
    assert (links["columns"][0]["attribute"], links["precision"]) == ("Town", 0.99)


@pytest.mark.parametrize("repeated", [[], ["Acme Tools,York"]])
def test_a_list_with_no_id_column_keeps_its_ids_when_rows_are_added(manager, repeated):
    rows = ["Acme Tools,Leeds", "Borealis Paper GmbH,Leeds", *repeated]
    manager.link(None, "\n".join(["Supplier,Town", *rows]))
    before = matched(manager, Supplier="Borealis Paper GmbH", Town="Leeds")
    manager.link(None, "\n".join(["Supplier,Town", "Aardvark,Bath", *rows]))
    assert matched(manager, Supplier="Borealis Paper GmbH", Town="Leeds") == before != []


def reconciler(person):
    address = person.page("links/connect/", {}).context["address"]
    return lambda **queries: Client().post(address, {"queries": json.dumps(queries)}), address


def test_openrefine_finds_rows_of_the_list_until_the_token_is_revoked(linked, curator):
    reconcile, address = reconciler(curator)
    manifest = Client().get(address)
    assert (manifest.json()["versions"], manifest["Access-Control-Allow-Origin"]) == (["0.2"], "*")
    assert Client().get(address, {"prefix": "to"}).json()["result"][0]["id"] == "Town"

    in_york = {"query": "Acme Toys", "properties": [{"pid": "Town", "v": "York"}], "limit": 1}
    found = reconcile(a={"query": "Borealis Paper GmbH"}, b={"query": "Acme"}, c=in_york).json()
    best = {key: each["result"][0] for key, each in found.items()}
    assert (best["a"]["id"], best["a"]["name"]) == ("S3", "Borealis Paper GmbH")
    assert [best[key]["match"] for key in "abc"] == [True, False, True]
    assert [each["id"] for each in found["c"]["result"]] == ["S2"]
    assert "cannot be read" in reconcile(a={"query": 1}).json()["detail"]

    assert Client().get(f"{address[:-2]}x/").status_code == 404
    ApiToken.objects.filter(name__startswith="OpenRefine").delete()
    assert Client().get(address).status_code == 404


def test_openrefine_finds_published_entities_too(manager, with_teams):
    manager.job("publications/")
    reconcile, _ = reconciler(manager)
    (found,) = reconcile(q={"properties": [{"pid": "team", "v": ["blue"]}]}).json()["q"]["result"]
    assert (found["id"], found["match"]) == ("E0000002", True)
