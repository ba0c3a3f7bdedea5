import pytest

from mastering.jobs.models import Job
from mastering.projects.models import Project
from mastering.sources.models import Upload


def test_a_querys_result_becomes_a_source_of_text(manager, url, home):
    query = """
        SELECT '007' AS id, 12345678901234567890 AS big, DATE '1990-01-25' AS born, NULL AS fax,
               '100%' AS note, 'again' AS note -- a comment;
        ;"""
    upload = manager.job("queries/", {"name": "crm", "url": url, "query": query})["result"][
        "upload"
    ]
    (row,) = manager.call("get", f"uploads/{upload}/").json()["rows"]
    assert row == ["007", "12345678901234567890", "1990-01-25", None, "100%", "again"]
    manager.job("sources/", {"upload": upload, "name": "crm", "id_column": "id"})
    assert "secret" not in str(list(Job.objects.values()))
    assert not [path for path in home.rglob("*") if path.is_file() and path.read_bytes()]


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("UPDATE projects_project SET name = 'x'", "syntax error"),
        ("SELECT 1; UPDATE projects_project SET name = 'x'", "multiple commands"),
        (
            "WITH x AS (UPDATE projects_project SET name = 'x' RETURNING 1) SELECT * FROM x",
            "data-modifying",
        ),
        ("SELECT nextval('projects_project_id_seq')", "read-only"),
        ("SELECT * FROM nowhere", "does not exist"),
    ],
)
def test_a_query_that_is_wrong_or_would_write_fails_with_its_cause(
    manager, url, home, query, cause
):
    job = manager.job("queries/", {"name": "crm", "url": url, "query": query}, expect="failed")
    assert cause in job["error"]
    assert (Project.objects.get().name, Upload.objects.count()) == ("Customers", 0)
    assert not [path for path in home.rglob("*") if path.is_file() and path.read_bytes()]


def test_no_host_is_allowed_until_the_administrator_lists_it(manager, url, settings):
    settings.DATABASE_HOSTS = []
    response = manager.call("post", "queries/", {"name": "crm", "url": url, "query": "SELECT 1"})
    assert "SAMEWISE_DATABASE_HOSTS" in response.json()["detail"]
    assert not Job.objects.exists()


@pytest.mark.parametrize("ending", ["?application_name=x", "?port=1", " nonsense"])
def test_an_address_with_more_in_it_is_refused_without_its_password(manager, url, ending):
    body = {"name": "crm", "url": url + ending, "query": "SELECT 1"}
    response = manager.call("post", "queries/", body)
    assert response.status_code == 400
    assert "secret" not in response.text
