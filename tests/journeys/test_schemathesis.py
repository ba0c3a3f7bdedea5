"""Generated requests for every operation, against a real server with a published project."""

import subprocess

import pytest

from tests.journeys.server import SAMEWISE, Server

pytestmark = pytest.mark.slow

CHECKS = ["not_a_server_error", "content_type_conformance", "response_schema_conformance"]

# Mostly real names and ids, so that requests get past the 404.
CONFIG = """
[dictionaries.entities]
values = ["E0000001", "E0000002"]
[dictionaries.numbers]
values = [1, 2]
[parameters]
"path.project_id" = 1
"path.entity_id" = { dictionary = "entities", probability = 0.8 }
"path.source_id" = { dictionary = "numbers", probability = 0.8 }
"path.number" = { dictionary = "numbers", probability = 0.8 }
"""


def test_schemathesis_finds_no_server_error_and_no_answer_of_another_shape(
    tmp_path, customer_files
):
    (tmp_path / "schemathesis.toml").write_text(CONFIG)
    with Server(tmp_path) as server:
        api = server.start().api()
        project = api.project_with_pairs(customer_files)
        for route in ("cluster-runs/", "publications/"):
            api.job(project + route)
        command = [SAMEWISE.with_name("schemathesis"), "run", f"{server.url}/api/openapi.json"]
        command += ["--header", f"Authorization: Token {api.token}", "--seed", "0", "--no-color"]
        command += ["--checks", ",".join(CHECKS)]
        command += ["--phases", "fuzzing", "--max-examples", "6", "--suppress-health-check", "all"]
        # These would lock the run itself out.
        command += [
            "--exclude-path-regex",
            r"/archive/$|/tokens/\{|/members/\{|/accounts/\{user_id\}/$",
        ]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr + server.log
        assert api.call("GET", project).json()["role"]
        assert "Traceback" not in server.log
