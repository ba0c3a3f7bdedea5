"""A donor's employer as a second party, from the page to a refresh and an erasure."""

import pytest

from tests.app.people import pair_query, run_jobs
from tests.app.remembering import remembered
from tests.app.test_erasure import places_holding_a_telltale

pytestmark = pytest.mark.slow

EMPLOYER = "donors: employer"
DONORS = """id,full_name,email,employer
1,Mr. John Smith,smiths@example.com,Acme Paving
2,John Smith,smiths@example.com,
3,Mr. and Mrs. John Smith,smiths@example.com,Retired
4,Ann Lee,ann@example.com,"ACME PAVING, INC."
5,Raj Patel,raj@example.com,Quillpost Labs
"""
WINNERS = "id,vendor\nv1,Acme Paving Inc\nv2,Harbor Foods LLC\n"


@pytest.fixture
@remembered
def with_employers(manager):
    manager.upload("donors", DONORS, id_column="id")
    manager.upload("winners", WINNERS, id_column="id")
    form = {"source": "donors", "role": "employer", "kind": "organisation", "columns": "employer"}
    assert "will be matched too" in manager.page("sources/parties/", form).text
    run_jobs()
    manager.set_rules(matching={"method": "rules", "rules": ["email", "clean(vendor)"]})
    manager.job("cluster-runs/")


def test_a_row_gets_an_id_for_each_party_and_keeps_it_through_a_refresh(manager, with_employers):
    before = manager.entities()
    acme = before["winners", "v1"]
    rows = manager.export("sources/donors.csv")
    own = before[EMPLOYER, "5"]
    assert [row["employer_entity_id"] for row in rows] == [acme, "", "", acme, own]
    assert [(x["keep_id"], x["drop_id"]) for x in manager.export("merge-list.csv")] == [("1", "2")]
    why = manager.call("get", f"why/?{pair_query((('donors', '1'), ('donors', '3')))}")
    assert "One is a man and the other a couple" in why.text

    manager.answer(((EMPLOYER, "4"), ("winners", "v2")), "distinct", verified=True)
    changed = DONORS.replace('"ACME PAVING, INC."', "Elm Foods").replace("Retired", "Harbor Foods")
    assert manager.refresh("donors", changed, mode="replace")["result"]["flagged"] == 1
    after = manager.entities()
    assert after[EMPLOYER, "1"] == acme != after[EMPLOYER, "4"]
    assert after[EMPLOYER, "3"] == before["winners", "v2"]
    assert "Elm Foods" in str(manager.results("rechecks/"))

    assert manager.call("delete", f"parties/?name={EMPLOYER}").status_code == 409
    assert manager.call("delete", f"parties/?name={EMPLOYER}&confirm=true").status_code == 204
    manager.job("cluster-runs/")
    assert {source for source, _ in manager.entities()} == {"donors", "winners"}
    assert manager.page("verify/pairs/").status_code == 200


def test_a_party_is_erased_with_its_row_and_a_row_outlasts_its_party(manager, with_employers, home):
    manager.answer(((EMPLOYER, "4"), ("winners", "v1")), "match", verified=True)
    manager.job("publications/")
    manager.job("erasures/", {"source": "donors", "id": "4"})
    assert not manager.export("labels.csv")
    manager.job("erasures/", {"source": EMPLOYER, "id": "5"})
    assert not places_holding_a_telltale(home)

    manager.refresh("donors", DONORS, mode="replace")
    rows = manager.export("sources/donors.csv")
    assert {x["id"]: x["employer"] for x in rows if x["id"] > "3"} == {"5": ""}
    assert [key for source, key in manager.entities() if source == EMPLOYER] == ["1"]


def test_an_arrival_matches_only_its_own_kind(manager, with_employers):
    manager.job("publications/")
    entities = manager.entities()

    def matches(**values):
        found = manager.call("post", "match/", {"values": values}).json()["matches"]
        return [each["entity_id"] for each in found]

    at_home = {"email": "smiths@example.com"}
    assert matches(full_name="Mary & John Smith", **at_home) == [entities["donors", "3"]]
    assert matches(full_name="John Smith", **at_home) == [entities["donors", "1"]]
    assert matches(full_name="John Smith Foundation", **at_home) == []
    assert matches(vendor="Acme Paving LLC") == [entities[EMPLOYER, "1"]]
    for export in (each for each in manager.results("exports/") if not each["why_missing"]):
        answer = manager.call("get", f"exports/{export['files'][0]}")
        assert (answer.status_code, bool(answer.getvalue())) == (200, True), export
