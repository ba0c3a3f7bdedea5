"""From files on the first page to results, and one button or call that brings them up to date."""

from collections import Counter

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from mastering.jobs.models import Job
from mastering.projects.models import Project
from mastering.sources.forms.mapping import field_name
from mastering.sources.models import Source
from tests.app.forms import form_in
from tests.app.people import run_jobs

CRM = """Customer list;;;;

Customer ID;Name;E-mail;Town;Created
K1;Zoë Müller;zoe.mueller@example.test;Köln;01.02.2020
K2;Omar Haddad;omar@haddad.test;Lyon;02.02.2020
K3;Priya Nair;priya.nair@example.test;Leeds;03.02.2020
K4;Tom Baker;tbaker@example.test;York;04.02.2020
"""
SHOP = """email_address,full_name,place
ZOE.MUELLER@example.test,Zoe Müller,Köln
omar@haddad.test,Omar Haddad,Lyon
li.wei@example.test,Li Wei,Oslo
"""
RAGGED = "name,city\nAda,Oslo\nBo\nCy,Rome\n"


def files(**contents):
    return [SimpleUploadedFile(name, text.encode("cp1252")) for name, text in contents.items()]


def drop(person, **contents):
    """Drops files on the first page, and gives the page of their columns."""
    person.browser.post("/", {"start": "duplicates", "uploads": files(**contents)})
    person.project = Project.objects.latest("pk")
    run_jobs()
    return person.page("")


def find_duplicates(person, page, without=(), **changes):
    fields = form_in(page, page.request["PATH_INFO"]) | changes
    landed = person.page("columns/", {x: y for x, y in fields.items() if x not in without})
    run_jobs()
    return landed


def in_one_call(person, **contents):
    body = {"files": files(**contents)}
    started = person.api.post("/api/v1/resolutions/", body, format="multipart")
    assert started.status_code == 202, started.content
    run_jobs()
    person.project = Project.objects.get(pk=started.json()["project"])
    return person.api.get(f"/api/v1/jobs/{started.json()['id']}/").json()


def merged(person):
    return sorted(sorted(each) for each in person.groups().values() if len(each) > 1)


def test_two_untidy_files_with_different_headers_end_on_their_results(manager):
    page = drop(manager, **{"crm.csv": CRM, "shop.csv": SHOP})
    assert manager.project.name == "crm and shop"
    ticked = {row["name"]: row["is_ticked"] for row in page.context["rows"]}
    assert ticked == {"Name": True, "E-mail": True, "Town": True, "Created": False, "place": True}

    changes = {field_name("feeds", "shop", "place"): "Town"}
    assert find_duplicates(manager, page, **changes).text.count("<progress") == 1
    assert merged(manager) == [[("crm", "K1"), ("shop", "1")], [("crm", "K2"), ("shop", "2")]]
    assert [*manager.export("golden.csv")[0]][1:5] == ["Name", "E-mail", "Town", "Created"]
    assert "Estimate: " in manager.page("blocking/").text


def test_the_results_page_agrees_with_the_clusters(manager, curator, with_clusters):
    groups, shown = manager.groups(), curator.page("results/").context
    summary, details = shown["summary"], shown["details"]
    sizes = Counter(map(len, groups.values()))
    assert (summary.records, summary.entities) == (len(manager.entities()), len(groups))
    assert [bar.entities for bar in summary.sizes[:4]] == [sizes[n] for n in (1, 2, 3, 4)]
    assert sum(bar.entities for bar in summary.sizes) == len(groups)
    in_files = Counter(frozenset(source for source, _ in each) for each in groups.values())
    assert sorted(bar.entities for bar in details.overlap) == sorted(in_files.values())
    assert [each.size for each in summary.largest] == sorted(sizes.elements(), reverse=True)[:6]
    merged_rows = [x for x in manager.export("clusters.csv") if x["cluster_size"] != "1"]
    lowest = min(float(row["confidence"]) for row in merged_rows)
    assert details.least_sure[0].confidence == pytest.approx(lowest, abs=0.001)


def test_a_column_without_a_tick_is_not_compared_and_one_must_have_it(manager):
    page = drop(manager, **{"shop.csv": SHOP})
    every = [row["ticked_field"] for row in page.context["rows"]]
    assert "Tick at least one column" in find_duplicates(manager, page, without=every).text
    find_duplicates(manager, page, without=[field_name("ticked", "email_address")])
    tags = {x["name"]: x["tag"] for x in manager.call("get", "schema/").json()["attributes"]}
    assert tags["email_address"] == "ignore"
    assert "No duplicates were found" in manager.page("results/").text
    row = manager.page("columns/").context["rows"][0]
    assert (row["is_ticked"], row["tag"]) == (False, "email"), "a tick would bring its kind back"


def test_a_file_that_cannot_be_read_keeps_its_message_and_a_way_on(manager):
    page = drop(manager, **{"bad.csv": RAGGED, "shop.csv": SHOP})
    manager.upload("later", "name\nAda\n")
    for text in (page.text, manager.page("sources/").text):
        assert "bad could not be imported" in text
        assert "Line 3" in text
        assert "Change how it is read" in text


def test_files_that_share_no_column_are_warned_of(manager):
    page = drop(manager, **{"a.csv": "colour\nred\nblue\n", "b.csv": "hue\nred\ngreen\n"})
    assert page.context["lone_sources"] == ["a", "b"]


def test_a_column_that_may_link_two_files_is_not_taken_for_their_ids(manager):
    rows = "VAT ID,company\nDE136695976,Acme GmbH\nDE811907980,Borg AG\n"
    drop(manager, **{"list.csv": rows, "list.tsv": "code,id\na,1\nb,2\n"})
    found = {each.name: each.options.id_column for each in Source.objects.all()}
    assert found == {"list": "", "list (2)": "id"}


def test_one_call_gives_what_the_stages_give_one_by_one(manager, with_clusters, customer_files):
    by_stages = manager.entities()
    body = {"files": [SimpleUploadedFile(x.name, x.read_bytes()) for x in customer_files]}
    started = manager.api.post("/api/v1/resolutions/", body, format="multipart").json()
    run_jobs()
    manager.project = Project.objects.get(pk=started["project"])
    assert Job.objects.get(pk=started["id"]).result == with_clusters
    assert manager.entities() == by_stages


def test_one_call_fails_with_the_cause_if_any_file_is_unreadable(manager):
    job = in_one_call(manager, **{"shop.csv": SHOP, "bad.csv": RAGGED})
    assert job["state"] == "failed"
    assert job["error"].startswith('The file "bad" could not be imported. 1 row is ragged. Line 3')
    before = Project.objects.count()
    assert manager.api.post("/api/v1/resolutions/", {}, format="multipart").status_code == 400
    assert Project.objects.count() == before


def test_one_button_runs_just_what_a_change_has_put_out_of_date(manager, verifier):
    def stale():
        return [x["title"] for x in manager.results("stages/") if x["status"] == "stale"]

    manager.upload("crm", CRM)
    manager.job("resolutions/")
    manager.job("resolutions/")
    assert len(manager.results("cluster-runs/")) == 1
    assert "Bring up to date" not in manager.page("sources/").text

    manager.upload("shop", SHOP)
    assert "Bring up to date" in manager.page("sources/").text
    assert "only a manager" in verifier.call("post", "resolutions/").json()["detail"]
    manager.page("results/update/", {})
    run_jobs()
    assert (stale(), len(merged(manager))) == ([], 2)

    estimates = len(manager.results("estimates/"))
    verifier.answer((("crm", "1"), ("shop", "1")), "distinct", verified=True)
    verifier.job("resolutions/")
    assert (stale(), len(merged(manager))) == ([], 1)
    assert len(manager.results("estimates/")) == estimates


def test_a_managers_own_blocking_model_stays(manager):
    manager.upload("crm", CRM)
    own = {"clauses": [{"terms": [{"kind": "equal", "attribute": "E-mail"}]}]}
    saved = manager.call("put", "blocking-model/", own).json()
    manager.upload("shop", SHOP)
    manager.job("resolutions/")
    assert manager.call("get", "blocking-model/").json() == saved


def test_a_file_can_be_taken_out_after_a_run_and_put_back(manager):
    in_one_call(manager, **{"crm.csv": CRM, "shop.csv": SHOP})
    manager.answer((("crm", "K3"), ("shop", "3")), "match")
    manager.job("resolutions/")
    before = merged(manager)
    crm, shop = (f"sources/{each.pk}/" for each in Source.objects.order_by("name"))
    assert "Take its records out" in manager.page(f"{crm}remove/").text
    manager.page(f"{crm}empty/", {})
    run_jobs()
    assert {source for source, _ in manager.entities()} == {"shop"}
    assert manager.page("results/").context["summary"].entities == 3
    assert "these are its only ones" in manager.page(f"{shop}remove/").text

    manager.page(f"{crm}replace/", {"file": files(**{"new.csv": CRM})[0]})
    run_jobs()
    assert merged(manager) == before
