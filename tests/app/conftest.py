"""One cast for every test: a project's manager, verifier and curator, and an outsider."""

from contextvars import Context
from urllib.parse import quote

import pytest
from django.db import connection

from mastering.engine import plan
from mastering.engine.learning import sampling
from mastering.projects.models import Role
from mastering.projects.services.accounts import create_user
from mastering.projects.services.projects import create_project, set_member
from mastering.sources import derived
from tests.app.people import Person, run_jobs
from tests.app.remembering import remembered, start_test
from tests.database import restart_ids


@pytest.fixture(autouse=True)
def home(monkeypatch, settings, tmp_path, transactional_db):
    # Real transactions, because a job's heartbeat has a connection of its own.
    settings.HOME = tmp_path / "home"
    restart_ids()
    start_test(monkeypatch)
    return settings.HOME


@pytest.fixture
def manager():
    member = create_project(create_user("manager", None), "Customers")
    return Person(member.user, member.project)


@pytest.fixture
def project(manager):
    return manager.project


def join(manager, role):
    return Person(
        set_member(manager.member, create_user(role, None).username, role).user, manager.project
    )


@pytest.fixture
def verifier(manager):
    return join(manager, Role.VERIFIER)


@pytest.fixture
def curator(manager):
    return join(manager, Role.CURATOR)


@pytest.fixture
def outsider(project):
    return Person(create_user("outsider", None), project)


@pytest.fixture
def admin():
    return Person(create_user("admin", None, is_admin=True), None)


@pytest.fixture
@remembered
def with_sources(manager, customer_files):
    for path in customer_files:
        manager.upload(path.stem, path.read_bytes(), id_column="id")


@pytest.fixture
@remembered
def with_four_records(manager):
    manager.upload("people", "name,city\nAnn Lee,Oslo\nAnn Lea,Oslo\nAnne Lee,Oslo\nBo Lee,Oslo\n")
    manager.job("blocking-model/suggest/")
    return manager.job("pair-runs/")["result"]


@pytest.fixture
@remembered
def with_teams(manager):
    """Clusters that a rule made: E0000001 has records 1 to 3, the next 4 and 5, the last 6."""
    rows = ["Ann,red,,M7", "Anna,red,5,M7", "Annie,red,40,M8", "Bob,blue,1,M8", "Rob,blue,2,M8"]
    manager.upload("p", "\n".join(["name,team,points,master", *rows, "Cy,green,3,"]))
    manager.set_rules(matching={"method": "rules", "rules": ["team"]})
    manager.job("cluster-runs/")


@pytest.fixture
@remembered
def with_pairs(manager, with_sources):
    manager.job("blocking-model/suggest/")
    return manager.job("pair-runs/")["result"]


@pytest.fixture
@remembered
def with_clusters(manager, with_pairs):
    return manager.job("cluster-runs/")["result"]


@pytest.fixture
def url(settings):
    """The tests' own Postgres plays the customer's."""
    ours = connection.settings_dict
    settings.DATABASE_HOSTS = [ours["HOST"]]
    return f"postgresql://{ours['USER']}:secret@{quote(ours['HOST'], safe='')}/{ours['NAME']}"


@pytest.fixture
def as_if_large(monkeypatch):
    monkeypatch.setattr(plan, "MANY_RECORDS", 0)
    monkeypatch.setattr(sampling, "SAMPLED_PAIRS", 500)


@pytest.fixture
def with_a_worker(monkeypatch):
    """Does the jobs that a request waits for, outside the request as a worker would."""
    monkeypatch.setattr(derived, "_pause", lambda: Context().run(run_jobs))
