import io

import pyarrow.parquet as pq
import pytest
from django.db import connection
from python_calamine import CalamineWorkbook

from mastering.engine.core import workbooks

pytestmark = pytest.mark.usefixtures("with_teams")


def content(person, file_name):
    return io.BytesIO(person.call("get", f"exports/{file_name}").getvalue())


@pytest.mark.parametrize("name", ["golden", "sources/p"])
def test_every_format_holds_the_same_table(manager, name):
    manager.call("post", "entities/E0000001/overrides/", {"attribute": "name", "value": "=1+1"})
    rows = manager.export(f"{name}.csv")
    sheet = CalamineWorkbook.from_filelike(content(manager, f"{name}.xlsx")).get_sheet_by_index(0)
    assert sheet.to_python() == [[*rows[0]], *([*row.values()] for row in rows)]
    stored = pq.read_table(content(manager, f"{name}.parquet")).to_pylist()
    assert [{key: value or "" for key, value in row.items()} for row in stored] == rows


def test_a_source_comes_back_as_uploaded_with_its_entities(manager):
    manager.upload("q", "Team,Key,Note\nred,007,N/A\nnone,008,\n", id_column="Key")
    assert manager.call("get", "exports/sources/q.csv").status_code == 404
    manager.job("cluster-runs/")
    assert manager.download("sources/q.csv").replace('"', "").split() == [
        "Team,Key,Note,entity_id,cluster_size,confidence,cluster_approved",
        "red,007,N/A,E0000001,4,1,false",
        "none,008,,E0000004,1,1,false",
    ]


def test_a_table_too_large_for_a_workbook_says_so(manager, monkeypatch):
    monkeypatch.setattr(workbooks, "SHEET_ROWS", 2)
    assert "XLSX" in manager.call("get", "exports/clusters.xlsx").json()["detail"]
    assert "notice error" in manager.page("downloads/clusters.xlsx").text


def test_a_postgres_table_is_replaced_whole_or_not_at_all(manager, url):
    body = {"export": "golden", "url": url, "table": 'gold "records"'}
    with connection.cursor() as cursor:

        def count():
            cursor.execute('SELECT count(*) FROM "gold ""records"""')
            return cursor.fetchone()[0]

        assert manager.job("table-exports/", body)["result"]["rows"] == count() == 3
        manager.edit("E0000003", "merge", target="E0000002")
        manager.job("table-exports/", body)
        assert count() == 2
        cursor.execute("""ALTER TABLE "gold ""records""\" ADD CHECK (name != 'Bo')""")
        manager.call("post", "entities/E0000001/overrides/", {"attribute": "name", "value": "Bo"})
        assert "check" in manager.job("table-exports/", body, expect="failed")["error"]
        assert count() == 2
        cursor.execute('DROP TABLE "gold ""records"""')


def test_the_workbook_and_the_report_follow_what_people_have_done(manager):
    manager.edit("E0000003", "merge", target="E0000002")
    manager.call("post", "clusters/E0000001/approval/")
    book = CalamineWorkbook.from_filelike(content(manager, "results.xlsx"))
    summary = dict(book.get_sheet_by_name("Summary").to_python())
    assert summary["Rows in the clean list"] == 2
    assert summary["Groups that a person approved"] == "1 (50%)"
    rows = book.get_sheet_by_name("Duplicates side by side").to_python()[1:]
    assert [(x[0], x[3]) for x in rows] == [("E0000001", True)] * 3 + [("E0000002", False)] * 3
    report = manager.download("report.html")
    assert "1 of 2 (50%)" in report
    assert "out of date, because labels have changed" in report
    assert "downloads/results.xlsx" in manager.page("downloads/").text
