import signal

import pytest
import requests

from tests.journeys.server import Server, alive, free_port, wait_for

pytestmark = pytest.mark.slow


def test_the_demo_is_clustered_and_has_questions(server):
    api = server.api()
    demo = api.call("GET", "projects/").json()["results"][0]
    assert api.call("GET", f"projects/{demo['id']}/clusters/").json()["count"] > 100
    assert api.call("POST", f"projects/{demo['id']}/questions/next/").status_code == 200
    assert "Traceback" not in server.log


def test_users_and_tokens_are_made_while_it_runs(server):
    assert server.run("adduser", "program", "--no-input").returncode == 0
    assert server.api("program").call("GET", "projects/").json()["count"] == 0
    assert "already a user" in server.run("adduser", "program", "--no-input").stderr


def test_a_taken_port_gets_one_line(server):
    second = server.run("serve", "--port", server.port)
    assert second.returncode == 1
    assert (
        second.stderr
        == f"samewise: Port {server.port} is already in use. Choose another with --port.\n"
    )


def test_a_second_server_on_one_home_gets_one_line(server):
    (line,) = server.run("serve", "--port", free_port()).stderr.splitlines()
    assert "already using" in line
    assert requests.get(f"{server.url}/healthz").ok


def test_resolve_with_a_projects_labels_gives_its_clusters(
    server, customers, customer_files, tmp_path
):
    api = server.api()
    project = api.project_with_pairs(customer_files)
    for _ in range(15):
        question = api.call("POST", f"{project}questions/next/").json()
        left, right = (
            customers.person_of[each["source"], each["id"]]
            for each in (question["left"], question["right"])
        )
        verdict = "match" if left == right else "distinct"
        api.call(
            "POST", f"{project}labels/", json={**question, "verdict": verdict, "verified": True}
        )
    api.job(f"{project}cluster-runs/")
    labels = tmp_path / "labels.csv"
    labels.write_text(api.call("GET", f"{project}exports/labels.csv").text)

    options = ["--id-column", "id", "--labels", labels, "--out", tmp_path]
    server.run("resolve", *customer_files, *options, check=True)
    for name in ("clusters.csv", "golden.csv"):
        assert (tmp_path / name).read_text() == api.call("GET", f"{project}exports/{name}").text


def test_ctrl_c_and_a_kill_leave_no_process_and_lose_nothing(tmp_path):
    with Server(tmp_path) as server:
        assert server.start().password
        api = server.api()
        api.call("POST", "projects/", json={"name": "Kept"})
        family = server.stop(signal.SIGINT)
        assert len(family) > 3
        assert (server.process.returncode, alive(family)) == (0, [])
        assert "Traceback" not in server.log

        assert "Password:" not in server.start().log
        assert api.call("GET", "projects/").json()["results"][0]["name"] == "Kept"
        family = server.stop(signal.SIGKILL)
        wait_for(lambda: not alive(family), seconds=30)
        assert server.run("token", "admin").returncode == 0


@pytest.mark.parametrize(
    "url", ["postgresql://user:secret@127.0.0.1:{port}/none", "mysql://user:secret@127.0.0.1/none"]
)
def test_a_wrong_database_url_gets_one_line_without_its_password(tmp_path, url):
    server = Server(tmp_path, DATABASE_URL=url.format(port=free_port()))
    (line,) = server.run("serve", "--port", server.port).stderr.splitlines()
    assert "DATABASE_URL" in line
    assert "secret" not in line


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("SAMEWISE_JOBS_AT_ONCE", "many"),
        ("SAMEWISE_JOB_SILENCE_SECONDS", "0"),
        ("SAMEWISE_SMTP_URL", "smtps://user:secret@localhost:mail"),
        ("SAMEWISE_URL", "localhost"),
    ],
)
def test_a_faulty_setting_gets_one_line(tmp_path, postgres_url, name, value):
    server = Server(tmp_path, DATABASE_URL=postgres_url, **{name: value})
    refused = server.run("serve", "--port", server.port, timeout=60)
    (line,) = refused.stderr.splitlines()
    assert (refused.returncode, line.startswith(f"samewise: {name} must ")) == (1, True)
    assert "secret" not in line
