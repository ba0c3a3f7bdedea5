"""What holds for every route: its description, its errors, and what it logs."""

import inspect
import logging
import re
from unittest.mock import Mock

import duckdb
import pytest
from django.test import Client
from django.urls import get_resolver

from labeling.training.services import LARGEST_SAMPLE
from mastering.engine.reading.options import ReadOptions
from mastering.jobs import runner
from mastering.jobs.models import Kind
from mastering.projects.shapes.common import Record
from mastering.projects.shapes.parsing import parse
from mastering.site.logs import Formatter
from mastering.site.openapi import api_routes
from mastering.sources.inputs import Reading
from tests.app.people import pair_query

VALUE = "Augusta " + "King"  # so that no line of a traceback's source holds it


def vague_parts(schema, path):
    """Finds where a schema leaves a value's type, or an object's fields, unsaid."""
    inner = {**schema.get("properties", {}), **dict(enumerate(schema.get("prefixItems", ())))}
    inner |= {x: schema[x] for x in ("items", "additionalProperties") if schema.get(x)}
    inner |= dict(enumerate(schema.get("anyOf", schema.get("oneOf", ()))))
    is_typed = schema.keys() & {"type", "$ref", "enum", "anyOf", "oneOf"}
    if not is_typed or (schema.get("type") in ("object", "array") and not inner):
        yield path
    for name, each in inner.items():
        yield from vague_parts(each, f"{path}.{name}")


def test_the_description_spells_out_every_body_and_answer():
    described = Client().get("/api/openapi.json").json()
    schemas = described["components"]["schemas"]
    for operation in (x for methods in described["paths"].values() for x in methods.values()):
        answers = operation["responses"]
        assert all("content" in answers[x] for x in answers.keys() - {"204"})
        for part in (operation.get("requestBody", {}), *answers.values()):
            for media, content in part.get("content", {}).items():
                schemas[f"{operation['operationId']} {media} {len(schemas)}"] = content["schema"]
    assert [x for name, each in schemas.items() for x in vague_parts(each, name)] == []
    assert [*vague_parts({"type": "array", "items": {"type": "object"}}, "a")] == ["a.items"]

    def operation(method, route):
        return described["paths"][f"/api/v1/projects/{{project_id}}/{route}"][method]

    labels, upload = operation("post", "labels/"), operation("post", "sources/")
    assert (labels["summary"], [*labels["responses"]]) == ("Takes a curator", ["201", "default"])
    assert [*upload["requestBody"]["content"]] == ["multipart/form-data", "application/json"]
    assert {"page", "q"} < {x["name"] for x in operation("get", "clusters/")["parameters"]}
    assert "ImportResult" in str(schemas["ImportJob"]["properties"]["result"])


def test_no_route_reads_a_body_that_it_has_not_declared():
    modules = {inspect.getmodule(route) for _, route in api_routes(get_resolver().url_patterns)}
    reading = re.compile(r"request\.(data|POST|FILES|body)\b")
    assert len(modules) > 10
    assert [each.__name__ for each in modules if reading.search(inspect.getsource(each))] == []


def test_an_answer_that_is_not_as_described_fails_its_test(manager, monkeypatch):
    monkeypatch.setattr("mastering.workflow.api.project_out", lambda _: {"id": 1, "extra": 2})
    with pytest.raises(AssertionError, match=r"'extra' was unexpected"):
        manager.call("get", "")


def test_one_declaration_gives_the_page_the_route_and_the_description_their_limit(manager):
    described = Client().get("/api/openapi.json").json()["components"]["schemas"]
    assert described["NewAudit"]["properties"]["size"]["maximum"] == LARGEST_SAMPLE
    too_many = {"size": LARGEST_SAMPLE + 1}
    (fault,) = manager.call("post", "audits/", too_many).json()["fields"].values()
    page = manager.page("dashboard/audits/", too_many)
    assert (
        page.context["form"].errors["size"]
        == [fault]
        == [f"Ensure this value is less than or equal to {LARGEST_SAMPLE}."]
    )


def test_a_number_may_stand_for_a_text_and_an_empty_choice_for_the_default():
    assert parse(Record, {"source": " crm ", "id": 7}).ref == ("crm", "7")
    assert parse(Reading, {"ragged_rows": "", "header_row": "2"}).options == ReadOptions(
        header_row=2
    )


def test_every_refusal_has_one_shape_and_names_its_cause(manager, curator):
    def posted(content):
        return manager.api.post("/api/v1/projects/", content, content_type="application/json")

    for response, status, cause in (
        (manager.call("post", "labels/", {"left": {"source": "a"}}), 400, "left.id: This field"),
        (manager.call("post", "erasures/", {}), 400, "Give source"),
        (manager.call("post", "members/", []), 400, "Expected a dictionary"),
        (posted("{"), 400, "not valid JSON"),
        (posted('{"name": "\\ud800"}'), 400, "not valid JSON"),
        (posted('{"name": "\\u0000"}'), 400, "NUL"),
        (posted("[" * 40 + "]" * 40), 400, "nest"),
        (posted("[" * 200_000), 400, "nest"),
        (Client().get("/api/v1/projects/"), 401, "credentials"),
        (curator.call("post", "pair-runs/"), 403, "takes a manager"),
        (manager.call("get", "nothing/"), 404, "no such route"),
        (manager.call("put", "members/"), 405, "not allowed"),
    ):
        assert (response.status_code, [*response.json()]) == (status, ["detail", "fields"]), cause
        assert cause in response.json()["detail"]
    assert [*posted("{}").json()["fields"]] == ["name"]


def test_the_api_shows_what_the_editors_and_lists_show(manager, with_teams):
    (rule,) = manager.call("post", "rules/preview/", {"rules": ["master"]}).json()["rules"]
    assert (rule["sets"], rule["sets_of_several"]) == (3, 2)
    assert manager.call("post", "golden-preview/", {}).json()["E0000001"]["team"] == "red"
    manager.call("post", "entities/E0000001/overrides/", {"attribute": "team", "value": "pink"})
    assert [each["value"] for each in manager.results("overrides/")] == ["pink"]
    (found,) = manager.results("prepared-values/?q=green")
    assert found["values"]["team"]["prepared"] == ["GREEN"]
    assert manager.results("jobs/")[0]["kind"] == "cluster run"
    assert manager.results("stages/")[0]["status"] == "done"
    assert "clusters.csv" in manager.results("exports/")[0]["files"]


def test_a_curator_gets_the_models_opinion(curator, with_four_records):
    assert curator.call("get", f"opinion/?{pair_query(curator.question())}").json()["explanation"]


def test_a_read_whose_run_vanishes_is_tried_once_more(manager, monkeypatch):
    reads = Mock(side_effect=[duckdb.IOException(), [], duckdb.IOException(), duckdb.IOException()])
    monkeypatch.setattr("mastering.workflow.api.stages", reads)
    manager.api.raise_request_exception = False
    assert [manager.call("get", "stages/").status_code for _ in range(2)] == [200, 500]


def fail(*_):
    try:
        int(VALUE)
    except ValueError as error:
        raise KeyError(VALUE) from error


def test_the_log_has_an_errors_type_and_place_and_no_value(manager, monkeypatch, caplog):
    manager.upload("p", "name\nAnn\n")
    monkeypatch.setitem(runner._work_by_kind, Kind.CLEANING, fail)
    caplog.handler.setFormatter(Formatter())
    logging.getLogger().addHandler(caplog.handler)  # loading the jobs set up logging anew
    runner.run_job(manager.call("post", "cleanings/").json()["id"])
    monkeypatch.setattr("mastering.projects.routes.member_or_404", fail)
    manager.api.raise_request_exception = False
    response = manager.call("get", f"entities/{VALUE}/")
    logging.getLogger("celery.app.trace").error("Task %(id)s: %(exc)s", {"id": 7, "exc": VALUE})

    assert (response.status_code, [*response.json()]) == (500, ["detail", "fields"])
    for part in ("in fail", "ValueError", "KeyError", "entities/<str:entity_id>/", "Task 7"):
        assert part in caplog.text
    assert "Augusta" not in caplog.text


@pytest.mark.parametrize(("token", "status"), [("", 404), ("another", 401)])
def test_metrics_need_their_token(settings, token, status):
    settings.METRICS_TOKEN = token
    assert Client().get("/metrics", headers={"Authorization": "Bearer "}).status_code == status


def test_a_probe_may_ask_by_any_address_and_without_tls(settings, home):
    home.mkdir(exist_ok=True)
    settings.METRICS_TOKEN, settings.SECURE_SSL_REDIRECT = "secret", True
    probe = Client(headers={"Host": "10.1.2.3:8000", "Authorization": "Bearer secret"})
    statuses = [probe.get(path).status_code for path in ("/healthz", "/metrics", "/")]
    assert statuses == [200, 200, 400]


def test_metrics_count_jobs_and_requests_by_route(manager, settings):
    settings.METRICS_TOKEN = "secret"
    manager.upload("p", "name\nAnn\n")
    text = Client().get("/metrics", headers={"Authorization": "Bearer secret"}).text
    assert 'samewise_jobs{kind="import",state="succeeded"} 1.0' in text
    assert 'route="api/v1/projects/<int:project_id>/sources/",status="202"' in text
