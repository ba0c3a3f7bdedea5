"""The package as a user installs it, away from the checkout."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
import requests

from tests.journeys.server import Server

pytestmark = pytest.mark.slow

CHECKOUT = Path(__file__).parents[2]


def install(requirement, folder):
    subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
    pip = [folder / "venv/bin/pip", "install", "--quiet", "--no-compile"]
    subprocess.run([*pip, requirement], check=True)
    return folder / "venv/bin/samewise"


@pytest.fixture(scope="module")
def from_wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([sys.executable, "-m", "build", "--outdir", folder, CHECKOUT], check=True)
    with Server(folder, install(next(folder.glob("*.whl")), folder)) as server:
        yield server.start()


@pytest.fixture
def from_git(tmp_path):
    with Server(tmp_path, install(f"git+{CHECKOUT.as_uri()}", tmp_path)) as server:
        yield server.start()


@pytest.mark.parametrize(
    "installed", ["from_wheel", pytest.param("from_git", marks=pytest.mark.long)]
)
def test_it_serves_its_pages_and_resolves_files(installed, request, customers, customer_files):
    server = request.getfixturevalue(installed)
    assert "Sign in" in requests.get(server.url).text
    for asset in ("samewise.css", "samewise.js", "django_htmx/htmx-2.min.js"):
        assert requests.get(f"{server.url}/static/{asset}").status_code == 200
    api = server.api()
    assert api.call("POST", f"{api.project_with_pairs(customer_files)}questions/next/").json()

    server.run("resolve", *customer_files, "--id-column", "id", "--out", "out", check=True)
    lines = (server.folder / "out/clusters.csv").read_text().splitlines()
    assert len(lines) == 1 + len(customers.person_of)

    program = "import sys, samewise; print(len(samewise.resolve(sys.argv[1:]).clusters))"
    command = [server.folder / "venv/bin/python", "-c", program, *customer_files]
    assert int(subprocess.check_output(command, cwd=server.folder)) == len(customers.person_of)
    assert [*server.folder.glob("venv/lib/*/site-packages/samewise/py.typed")]


@pytest.mark.long
@pytest.mark.parametrize(("data", "least_f1"), [("chicago-ece", 0.95), ("abt-buy", 0.90)])
def test_100_simulated_labels_are_enough_on_public_data(bench_data, from_wheel, data, least_f1):
    script = [
        sys.executable,
        "-B",
        bench_data / "tools/play_curator.py",
        bench_data / "data" / data,
    ]
    options = ["--url", from_wheel.url, "--token", from_wheel.api().token]
    played = subprocess.run([*script, *options], capture_output=True, check=True)
    assert json.loads(played.stdout)["f1"] >= least_f1
