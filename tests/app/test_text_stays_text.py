import csv
import io

import pytest

from tests.app.people import pair_query

MARKUP = "<script>alert(1)</script>"
FORMULA = "=SUM(1;2)"


@pytest.fixture(autouse=True)
def with_awkward_text(manager, project):
    project.name = MARKUP
    project.save()
    row = f'"{MARKUP} \'); DROP TABLE file; --",@home'
    manager.upload(MARKUP, f"id,{MARKUP},note\n{FORMULA},{row}\n../2,{row}\n", id_column="id")
    for route in ("blocking-model/suggest/", "estimates/", "pair-runs/", "cluster-runs/"):
        manager.job(route)


def test_markup_is_escaped_on_every_page(manager):
    paths = ["overview/", "sources/", "blocking/", "label/", "clusters/", "clusters/E0000001/"]
    paths += ["golden/", "downloads/", "clustering/rules/", "clustering/model/", "publish/"]
    paths += ["log/", "archive/", "members/", "dashboard/", "attributes/", "cleaning/", "upkeep/"]
    query = pair_query([*manager.entities()])
    paths += [f"{each}/?{query}" for each in ("verify/pair", "clustering/why")]
    for path in [*paths, f"clusters/?q={MARKUP}'", f"verify/pairs/?q={MARKUP}"]:
        page = manager.page(path)
        assert page.status_code == 200
        assert "&lt;script&gt;" in page.text
        assert MARKUP not in page.text


def test_a_download_for_a_spreadsheet_holds_no_formula_and_the_other_is_exact(manager):
    text = manager.page("downloads/clusters.csv?for=spreadsheet").getvalue().decode("utf-8-sig")
    assert {row["id"] for row in csv.DictReader(io.StringIO(text))} == {f"'{FORMULA}", "../2"}
    assert {row["id"] for row in manager.export("clusters.csv")} == {FORMULA, "../2"}


def test_path_pieces_in_names_stay_names(manager, home):
    name = "../../escaped"
    manager.upload(name, f"{name},{FORMULA}\n1,2\n", file_name=f"{name}.csv")
    for route in ("pair-runs/", "cluster-runs/"):
        manager.job(route)
    download = manager.call("get", f"exports/sources/{name}.csv")
    assert download["Content-Disposition"] == 'attachment; filename="escaped.csv"'
    assert download.getvalue().decode().startswith(f"{name},{FORMULA},entity_id")
    assert manager.call("get", "exports/../../../secret-key").status_code == 404
    assert not [*home.parent.rglob("*escaped*")]


@pytest.mark.slow
def test_a_nul_in_an_address_or_a_form_is_no_fault_of_the_server(manager):
    for path in ("clusters/%00/", "log/?username=%00", "downloads/%00.csv", "merge-list/?q=%00"):
        assert manager.page(path).status_code in (200, 400, 404)
    seen = manager.call("get", "clusters/E0000001/").json()["fingerprint"]
    form = {"attribute": "note", "value": "a\0b", "fingerprint": seen}
    assert manager.page("golden/overrides/E0000001/", form).status_code in (200, 400)
    assert manager.results("overrides/") == []
