import io
import pickle
import re

import pyarrow.parquet as pq
import pytest

from mastering.blocking.models import Estimate
from mastering.engine.backends import disk
from mastering.engine.backends.disk import on_disk
from mastering.engine.backends.partitions import MEMORY_A_BYTE
from mastering.engine.core.records import Records
from mastering.engine.evaluation.customers import generate_customers
from mastering.entities.models import ClusterRun, EntityEvent
from mastering.entities.queries.ledger import last_minted
from mastering.entities.store import load_links
from mastering.jobs.models import Job, Kind
from mastering.projects.models import AuditEntry
from mastering.projects.services import engine
from mastering.projects.services.accounts import create_user
from mastering.projects.services.projects import create_project
from mastering.sources import store
from mastering.sources.layers import Layers
from mastering.sources.queries import required_version, sizes
from mastering.sources.table_files import size_of
from mastering.upkeep import reworking
from mastering.workflow.queries.results import Details
from tests.app.people import Person
from tests.app.test_derived import downloads
from tests.app.test_refresh import as_csv

pytestmark = pytest.mark.slow

MASTER = "local[2]"


@pytest.fixture
def allowed(settings):
    settings.SPARK_MASTERS = [MASTER]


@pytest.fixture
def on_small_parts(monkeypatch):
    """The disk's workers stand in for Spark's, which the slow test has."""
    monkeypatch.setattr(disk, "_PARTITION_MEMORY", (1, 300_000))
    monkeypatch.setattr(engine, "on_spark", lambda _, within, check: on_disk(10**9, within))


@pytest.fixture
def twin(manager):
    """The manager of another project, which keeps the embedded engine."""
    member = create_project(create_user("twin", None), "Embedded")
    return Person(member.user, member.project)


def stored(project):
    """All that the current runs hold, in a form that compares."""
    run, tables = ClusterRun.current(project), {}
    for each in (run.pair_run, run):
        for path in each.folder.glob("*.parquet"):
            tables[each.folder_name, path.name] = pq.read_table(path).to_pydict()
        tables[each.folder_name] = [x.read_text() for x in sorted(each.folder.glob("*.json"))]
    for folder in (run.folder_name, run.pair_run.folder_name):
        tables[folder, "ignored.parquet"] = sorted(
            zip(*tables[folder, "ignored.parquet"].values(), strict=True)
        )
    # Links may be chains or stars.
    del tables[run.folder_name, "links.parquet"]
    # One partition also marks the ends of a label between two components, which binds nothing.
    del tables[run.folder_name, "members.parquet"]["is_bound"]
    events = EntityEvent.objects.filter(project=project)
    return tables | {
        "sets": [each.components(run.record_count).tolist() for each in load_links(run)],
        "cleaned": {name: x.to_pylist() for name, x in run.records.cleaned().values.items()},
        "blocking": run.pair_run.blocking_version.spec,
        "counts": [run.pair_run.pair_count, run.pair_run.clause_counts, run.cluster_count],
        "learnt": [run.model_spec, run.report_spec, run.threshold, run.label_count],
        "overruled": run.overruled,
        "ledger": [
            last_minted(project),
            *events.order_by("pk").values_list("entity_id", "happening", "other_id", "records"),
        ],
    }


def start(manager, customers):
    for name, table in customers.sources.items():
        rows = table.to_pylist()
        twice = [{**rows[n + 1], "id": rows[n]["id"]} for n in range(0, len(rows) - 1, 15)]
        options = {"repeated_ids": "combine", "duplicate_free": name == "shop"}
        manager.upload(name, as_csv(rows + twice), id_column="id", **options)
    for route in ("blocking-model/suggest/", "pair-runs/", "cluster-runs/"):
        manager.job(route)


def decide(manager, customers):
    """Labels, a circle of them that cannot all hold, an edit, and rules on a column and a tag."""
    manager.job("publications/")
    person_of = customers.person_of
    refs = sorted(person_of, key=person_of.get)
    for one, other in zip(refs[:60:5], refs[1::5], strict=False):
        manager.answer((one, other), "match" if person_of[one] == person_of[other] else "distinct")
    one, two, three = [ref for ref in refs if ref.source == "crm"][50:80:10]
    for pair, verdict in {
        (one, two): "match",
        (two, three): "match",
        (one, three): "distinct",
    }.items():
        manager.answer(pair, verdict)
    entity, records = max(manager.groups().items(), key=lambda each: len(each[1]))
    manager.edit(entity, "split", records[:1])
    manager.set_rules(matching={"threshold": 0.9, "rules": ["email", "phone and dob"]})
    manager.job("cluster-runs/")


def refresh_and_start_again(manager, customers):
    rows = customers.sources["crm"].to_pylist()
    manager.refresh("crm", as_csv([*rows[3:], {**rows[9], "id": "A1"}]))
    manager.job("cluster-runs/")
    manager.set_rules(matching={})
    for route in ("blocking-model/suggest/", "pair-runs/", "cluster-runs/"):
        manager.job(route)


def check_same_runs(manager, twin, *steps):
    customers = generate_customers(200, seed=2)
    manager.call("put", "engine/", {"spark_master": MASTER})
    for step in steps:
        step(manager, customers)
        step(twin, customers)
        found, expected = stored(manager.project), stored(twin.project)
        # As text, where NaN equals itself.
        differing = [name for name in expected if str(found[name]) != str(expected[name])]
        assert not differing, step.__name__
    return found


def test_a_manager_chooses_only_among_the_allowed_masters(manager, allowed, settings):
    assert manager.call("put", "engine/", {"spark_master": "local[3]"}).status_code == 400
    assert "not one of the choices" in manager.page("engine/", {"spark_master": "local[3]"}).text
    manager.page("engine/", {"spark_master": MASTER})
    assert manager.call("get", "engine/").json() == {"spark_master": MASTER, "allowed": [MASTER]}
    assert AuditEntry.objects.get(action="engine set").details == {"spark_master": MASTER}

    settings.SPARK_MASTERS = []
    manager.upload("people", "name\nAnn\n")
    assert "is not allowed" in manager.job("blocking-model/suggest/", expect="failed")["error"]
    assert "no longer allowed" in manager.page("engine/").text


@pytest.fixture
def as_if_sent(monkeypatch):
    """Refuses work that an executor could not load, since it has no Django."""
    from pyspark import cloudpickle

    class Executor(pickle.Unpickler):
        def find_class(self, module, name):
            assert not re.match(r"django|labeling|mastering\.(?!engine)", module), name
            return super().find_class(module, name)

    def sent(parts, work, usual=disk._OnDisk.map_indexed):
        if work.__module__ != disk.__name__:
            Executor(io.BytesIO(cloudpickle.dumps(work))).load()
        return usual(parts, work)

    monkeypatch.setattr(disk._OnDisk, "map_indexed", sent)


@pytest.mark.long
def test_jobs_in_parts_give_the_same_downloads_and_previews(
    manager, twin, allowed, on_small_parts, as_if_large, as_if_sent, with_a_worker, monkeypatch
):
    def answers(person):
        routes = ["threshold-preview/?threshold=0.5", "cluster-runs/2/changes/1/"]
        routes += ["graded-rules/patterns/", "graded-rules/pairs/", "publication-preview/"]
        person.call("put", "graded-rules/", {"name": "consumer", "use": "trial"})
        entity, records = max(person.groups().items(), key=lambda each: len(each[1]))
        person.edit(entity, "split", records[:1])
        rules = person.call("post", "rules/preview/", {"rules": ["email", "nothing"]})
        given = {route: person.call("get", route) for route in routes} | {"rules": rules}
        assert {each.status_code for each in given.values()} == {200}
        person.job("estimates/")
        given = {route: each.json() | {"next": None} for route, each in given.items()}
        estimate = Estimate.objects.get(project=person.project).figures | {"expected_seconds": 0}
        # Blocks of one size come in any order.
        estimate["largest_blocks"] = [each["records"] for each in estimate["largest_blocks"]]
        assert "<h1" in person.download("report.html")
        assert person.call("get", "exports/load-back.zip").getvalue().startswith(b"PK")
        given["details"] = Details.of(ClusterRun.current(person.project))
        return given | estimate | downloads(person)

    check_same_runs(manager, twin, start, decide)
    expected = answers(twin)
    monkeypatch.setattr(sizes, "MOST_RECORDS_IN_A_PAGE", 0)
    found = answers(manager)

    assert [name for name in expected if found[name] != expected[name]] == []
    assert all(found[name] for name in ("golden.csv", "published/merge-list.csv", "pairs.csv"))
    assert Job.objects.filter(project=manager.project, kind=Kind.DERIVATION).count() > 15
    assert not Job.objects.filter(project=twin.project, kind=Kind.DERIVATION).exists()


def test_jobs_in_parts_store_the_same_runs(
    manager, twin, allowed, on_small_parts, as_if_large, monkeypatch
):
    # A refresh in parts scores every pair again, so the one in memory must not keep old scores.
    monkeypatch.setattr(reworking, "IN_MEMORY", None)
    found = check_same_runs(manager, twin, start, decide, refresh_and_start_again)
    assert found["overruled"]
    assert {happening for _, happening, *_ in found["ledger"][1:]} >= {"merged into", "split from"}


@pytest.mark.long
def test_so_do_jobs_that_compare_by_tokens(manager, twin, allowed, on_small_parts):
    check_same_runs(manager, twin, start, decide)


def test_a_project_that_would_not_fit_a_jobs_memory_is_kept_on_disk(
    manager, with_sources, customer_files, settings, monkeypatch
):
    monkeypatch.setattr(disk, "LEAST_MEMORY", 0)
    monkeypatch.setattr(disk, "_BESIDE_THE_PARTITIONS", 0)
    monkeypatch.setattr(disk, "_PARTITION_MEMORY", (1, 300_000))
    needed = MEMORY_A_BYTE * sum(path.stat().st_size for path in customer_files)
    for settings.JOB_MEMORY, is_on_disk in ((needed, False), (needed // 2, True)):
        with engine.backend_of(manager.project) as backend:
            assert isinstance(backend, disk.Disk) == is_on_disk


def test_jobs_in_parts_adopt_ids_from_another_system(manager, twin, allowed, on_small_parts):
    def adopt(person, _):
        rows = ["Ann Lee,M7", "Ann Lee,M7", "Bob Ray,E0000040", "Cy Young,"]
        person.upload("p", "\n".join(["name,master", *rows]))
        person.set_rules(first_ids_from="master")
        for route in ("blocking-model/suggest/", "pair-runs/", "cluster-runs/"):
            person.job(route)

    check_same_runs(manager, twin, adopt)
    assert [*manager.groups()] == ["M7", "E0000040", "E0000041"]


def test_a_job_in_parts_never_reads_all_the_records_or_pairs(
    manager, allowed, on_small_parts, as_if_large, monkeypatch
):
    shares, read, parse = [], Layers.read, store._parsed

    def measured(layers, columns, rows=None, **options):
        if columns != ["entity_id"]:  # A refresh compares two whole columns of ids.
            shares.append(1 if rows is None else len(rows) / size_of(layers.base))
        return read(layers, columns, rows, **options)

    def parsed(source, text):
        table = parse(source, text)
        shares.append(len(table) / source.record_count)
        return table

    sources = generate_customers(600, seed=2).sources
    row = sources["crm"].to_pylist()[0]
    for name, table in sources.items():
        manager.upload(name, as_csv(table.to_pylist()), id_column="id")
    manager.call("put", "engine/", {"spark_master": MASTER})
    monkeypatch.setattr(Layers, "read", measured)
    monkeypatch.setattr(store, "_parsed", parsed)
    for route in ("blocking-model/suggest/", "pair-runs/", "cluster-runs/", "cluster-runs/"):
        manager.job(route)
    manager.job("estimates/")
    manager.job("publications/")
    manager.refresh("crm", as_csv([{**row, "id": "A1"}]), mode="upsert")

    assert 0 < max(shares) < 0.6


def test_pieces_of_a_source_keep_the_order_of_ids_and_never_part_one(manager):
    ids = ["10", "9", 'a"', 'a",b', "a,", "B", "b", "é", "z\ny", "a,b"]
    rows = [{"id": key, "name": f"{key},{n}"} for n in range(3) for key in ids]
    manager.upload("p", as_csv(rows), id_column="id", repeated_ids="combine")
    version = required_version(manager.project)

    pieces = [Records.union(version.schema, x) for x in store.tables_in_pieces(version, 1)]

    whole = store.load_originals(version)
    assert [x.ids.to_pylist() for x in pieces] == [[key] for key in whole.ids.to_pylist()]
    assert [x.values["name"][0] for x in pieces] == [*whole.values["name"]]


def test_the_next_job_clears_what_a_killed_one_left(manager):
    manager.project.scratch.mkdir(parents=True)
    (manager.project.scratch / "0").write_text("Ann Lee")
    manager.upload("people", "name\nAnn\n")
    assert not manager.project.scratch.exists()


@pytest.mark.long
def test_jobs_on_spark_store_the_same_runs(manager, twin, allowed):
    check_same_runs(manager, twin, start)
    assert not [*manager.project.scratch.iterdir()]
    for person in (manager, twin):
        person.job("publications/")
    assert manager.export("published/golden.csv") == twin.export("published/golden.csv")
