import pytest

from mastering.engine.spread.engines import on_disk
from mastering.projects.models import AuditEntry
from mastering.projects.services import engine
from mastering.projects.services.projects import create_project
from tests.app.people import Person

MASTER = "local[2]"


@pytest.fixture
def allowed(settings):
    settings.SPARK_MASTERS = [MASTER]


def results(manager, files, master):
    manager.call("put", "engine/", {"spark_master": master})
    for path in files:
        manager.upload(path.stem, path.read_bytes(), id_column="id")
    for route in ("blocking-model/suggest/", "pair-runs/", "cluster-runs/"):
        manager.job(route)
    names = ("pairs.csv", "clusters.csv", "golden.csv")
    return [b"".join(manager.call("get", f"exports/{x}").streaming_content) for x in names]


@pytest.fixture
def embedded(curator, customer_files):
    """The results of another project, with the same sources."""
    member = create_project(curator.user, "Embedded")
    return results(Person(member.user, member.project), customer_files, "")


def test_a_manager_chooses_only_among_the_allowed_masters(manager, allowed, settings):
    assert manager.call("put", "engine/", {"spark_master": "local[3]"}).status_code == 400
    assert "Select a valid choice" in manager.page("engine/", {"spark_master": "local[3]"}).text
    manager.page("engine/", {"spark_master": MASTER})
    assert manager.call("get", "engine/").json() == {"spark_master": MASTER, "allowed": [MASTER]}
    assert AuditEntry.objects.get(action="engine set").details == {"spark_master": MASTER}

    settings.SPARK_MASTERS = []
    manager.upload("people", "name\nAnn\n")
    assert "is not allowed" in manager.job("blocking-model/suggest/", expect="failed")["error"]
    assert "no longer allowed" in manager.page("engine/").text


def test_jobs_in_parts_give_the_same_results(
    manager, allowed, embedded, customer_files, monkeypatch
):
    started = []
    monkeypatch.setattr(
        engine, "on_spark", lambda _, within: started.append(within) or on_disk(10**9, within)
    )
    assert results(manager, customer_files, MASTER) == embedded
    assert started == [manager.project.scratch] * 3


def test_the_next_job_clears_what_a_killed_one_left(manager):
    manager.project.scratch.mkdir(parents=True)
    (manager.project.scratch / "0").write_text("Ann Lee")
    manager.upload("people", "name\nAnn\n")
    assert not manager.project.scratch.exists()


@pytest.mark.slow
def test_jobs_on_spark_give_the_same_results(manager, allowed, embedded, customer_files):
    assert results(manager, customer_files, MASTER) == embedded
    assert not [*manager.project.scratch.iterdir()]
