import io
from zipfile import ZipFile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from mastering.sources.models import RelatedRow
from tests.loading_back import rows_of

DONORS = "id,name,code,phone\n1,Ann,a,\n2,Ann,a,+1 212 555 0100\n3,Ann,a,\n4,Bo,b,\n"
GIFTS = "gift_id,donor_id,date,amount\ng1,1,2020-01-02,5.10\ng2,1,2021-03-04,-2\ng3,3,,1\ng4,9,,7\n"
TOTAL = "total amount in gifts"
ONE, TWO, THREE = (("donors", key) for key in "123")


def attach(manager, content, expect="succeeded", **options):
    file = SimpleUploadedFile("gifts.csv", content.encode())
    return manager.job("related-tables/", {"file": file, **options}, "multipart", expect)


def load_back(person):
    content = person.call("get", "exports/load-back.zip?for=spreadsheet").getvalue()
    with ZipFile(io.BytesIO(content)) as archive:
        return {name: rows_of(archive.read(name).decode()) for name in archive.namelist()}


def retired(person):
    return {row["id"]: row["survivor_id"] for row in load_back(person)["donors-retire.csv"]}


@pytest.fixture
def with_gifts(manager):
    manager.upload("donors", DONORS, id_column="id")
    manager.set_rules(matching={"method": "rules", "rules": ["code"]})
    manager.job("cluster-runs/")
    return attach(manager, GIFTS)["result"]


def test_gifts_choose_the_survivor_and_follow_people_s_decisions(manager, with_gifts):
    assert with_gifts == {"table": "gifts", "rows": 4, "unknown_ids": 1, "notes": []}
    assert [row["gift_id"] for row in manager.export("unknown-ids/gifts.csv")] == ["g4"]
    manager.set_rules(
        merge_list={"criteria": [{"test": "max", "attribute": TOTAL}]},
        survivorship={"base_rules": [{"test": "max", "attribute": "number of gifts"}]},
    )
    assert [row[TOTAL] for row in manager.export("golden.csv")] == ["4.10", ""]
    assert "4.10" in manager.page("clusters/E0000001/").text
    assert [row["donor_id"] for row in manager.export("related/gifts.csv")] == [*"1119"]
    files = load_back(manager)
    assert files["donors-update.csv"] == [
        {"id": "1", "name": "", "code": "", "phone": "+1 212 555 0100"}
    ]
    assert [row["gift_id"] for row in files["donors-move-gifts.csv"]] == ["g3"]
    assert retired(manager) == {"2": "1", "3": "1"}

    manager.answer((ONE, TWO), "match", verified=True, comment="Same cheque")
    manager.answer((ONE, THREE), "distinct", verified=True)
    assert retired(manager) == {"2": "1"}
    signed = ("decided_by", "decided_at", "note")
    label, evidence = manager.export("labels.csv")[0], manager.export("evidence.csv")[0]
    assert [label[x] for x in signed] == [evidence[x] for x in signed]
    assert (evidence["decided_by"], evidence["note"]) == ("manager", "Same cheque")
    assert (evidence["matched_by"], evidence["right_phone"]) == (
        "a verified match",
        "+1 212 555 0100",
    )

    (table,) = manager.results("related-tables/")
    route, settings = f"related-tables/{table['id']}/", manager.download("settings.yaml")
    for refused in (
        manager.call("delete", route),
        manager.call("put", route, {"sums": [], "latest": []}),
    ):
        assert "Change that rule first" in refused.json()["detail"]
    assert "latest date in gifts" in manager.page("merge-list/settings/").text
    page = manager.page(f"sources/related/{table['id']}/", {"sums": "amount"}).text
    assert (TOTAL in page, "latest date in gifts" in page) == (True, False)
    file = SimpleUploadedFile("settings.yaml", settings.encode())
    assert manager.call("post", "settings-imports/", {"file": file}, "multipart").status_code == 204
    assert manager.results("related-tables/") == [table]

    manager.set_rules(merge_list={}, survivorship={})
    assert manager.call("delete", route).status_code == 204
    assert TOTAL not in manager.export("golden.csv")[0]
    assert not RelatedRow.objects.exists()


def test_a_new_file_replaces_the_table_and_brings_no_erased_gift_back(manager, with_gifts):
    manager.job("publications/")
    assert "is an id of" in attach(manager, GIFTS, "failed", column="gift_id")["error"]
    manager.job("erasures/", {"source": "donors", "id": "1"})
    assert [row["gift_id"] for row in manager.export("related/gifts.csv")] == ["g3", "g4"]
    assert manager.export("published/golden.csv")[0][TOTAL] == ""
    result = attach(manager, GIFTS + "g5,2,,10\n")["result"]
    assert result["notes"] == ["Kept out 2 rows of erased records."]
    assert manager.export("golden.csv")[0][TOTAL] == "11"

    manager.job("publications/")
    attach(manager, GIFTS)
    stale = {each["files"][0]: each["why_stale"] for each in manager.results("exports/")}
    assert stale["published/golden.csv"] == "the related tables have changed"
    manager.upload("more", "id,name\n1,Cy\n", id_column="id")
    assert "up to date first" in manager.call("get", "exports/load-back.zip").json()["detail"]
    manager.call("post", "archive/")
    assert manager.call("delete", "").status_code == 204
    assert not RelatedRow.objects.exists()
