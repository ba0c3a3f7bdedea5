import csv
import io

import pytest

from mastering.sources.forms.mapping import field_name
from tests.app.people import run_jobs
from tests.suppliers import HEADER, ROWS

pytestmark = pytest.mark.slow


def as_csv(*rows):
    text = io.StringIO()
    csv.writer(text).writerows([HEADER, *rows])
    return text.getvalue()


def test_a_list_of_suppliers_from_the_question_to_a_refresh(manager):
    def clusters():
        return {x["id"]: (x["entity_id"], x["group_id"]) for x in manager.export("clusters.csv")}

    renamed = ("renamed", "Big Brown", *ROWS[7][2:])
    manager.upload("erp", as_csv(*ROWS, renamed), id_column="id")
    assert b"several addresses one entity?" in manager.page("attributes/").content
    manager.page("attributes/", {field_name("branches", "supplier"): "apart"})
    manager.page("cleaning/lookups/", {"company_aliases": "Big Brown = United Parcel Service"})
    manager.page("clustering/comparisons/", {"similarity:supplier": ""})
    run_jobs()
    schema = manager.call("get", "schema/").json()
    assert schema["attributes"][0] == {"name": "supplier", "tag": "company", "branches": "apart"}
    assert schema["lookups"] == {"company_aliases": {"BIG BROWN": "UNITED PARCEL SERVICE"}}
    settings = manager.download("settings.yaml")
    assert "branches: apart" in settings
    assert "BIG BROWN" in settings

    for route in ("blocking-model/suggest/", "pair-runs/", "cluster-runs/", "publications/"):
        manager.job(route)
    before = clusters()
    assert before["renamed"] == before["ups"]
    for other in ("arden-branch", "arden-ag"):
        assert before[other][0] != before["arden"][0]
        assert before[other][1] == before["arden"][1]
    assert b"Each company group" in manager.page("clustering/groups/").content
    assert b"ARDEN LOGISTIK" in manager.page("cleaning/").content

    values = dict(zip(HEADER[1:], ("Arden Logistik Aktiengesellschaft", *ROWS[5][2:]), strict=True))
    matches = manager.call("post", "match/", {"values": values}).json()["matches"]
    assert [each["entity_id"] for each in matches] == [before["arden-ag"][0]]

    manager.refresh("erp", as_csv(("new", "Arden Bau GmbH", None, *ROWS[0][3:])), mode="upsert")
    after = clusters()
    entity, group = after.pop("new")
    assert after == before
    assert group == before["arden"][1]
    assert entity not in {each for each, _ in before.values()}
