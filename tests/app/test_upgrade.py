"""The runs here are made by this release, and then disguised as those of the one before."""

import shutil
from unittest.mock import Mock

import numpy as np
import pytest

from labeling.training.jobs import rank_questions
from mastering.blocking import store
from mastering.blocking.models import NOT_REFITTED, PairRun
from mastering.engine.backends import disk
from mastering.engine.core.errors import InputError
from mastering.engine.core.pairs import Listed
from mastering.engine.preparing import addresses
from mastering.entities.models import ClusterRun, Publication
from mastering.entities.queries import arrivals, scores
from mastering.sources.files import RecordFiles
from mastering.sources.models import PreparedRun
from mastering.upkeep import upgrading
from mastering.upkeep.upgrading import fitting, upgrade
from tests.app.people import pair_query
from tests.app.remembering import remembered
from tests.app.test_refresh import as_csv

pytestmark = pytest.mark.slow

EXPORTS = ("prepared", "pairs", "clusters", "golden", "published/clusters")
THRESHOLD = 0.45


def disguise(project):
    for path in [*project.folder.glob("*/*/unsupervised.json")]:
        path.unlink()
        path.with_name("baseline.json").write_text("unreadable")
    for path in project.folder.glob("*/*/similarities*"):
        path.write_text("unreadable")
    for kind in (PairRun, ClusterRun, Publication):
        kind.objects.update(format=1)
    for kind in (PreparedRun, PairRun, ClusterRun):
        kind.objects.update(cleaning=1)
    ClusterRun.objects.exclude(pair_run=None).update(model_spec={"format": 1}, threshold=THRESHOLD)
    arrivals._load.cache_clear()
    scores._candidates.cache_clear()


def shown(manager):
    stored = store.load_scores(ClusterRun.current(manager.project)).scores.tolist()
    exports = [manager.download(f"{name}.csv") for name in EXPORTS]
    return stored, exports, manager.results("cluster-runs/")


def matched(manager, values):
    response = manager.call("post", "match/", {"values": values})
    assert response.status_code == 200, response.content
    return [each["entity_id"] for each in response.json()["matches"]]


def upsert(manager, row):
    return manager.refresh("crm", as_csv([row]), mode="upsert")["result"]


def assert_upgraded(project):
    assert not [*project.folder.rglob("baseline.json"), *project.folder.rglob("rewrit*")]
    for kind in (PairRun, ClusterRun, Publication):
        assert not kind.objects.exclude(format=2).exists()


@pytest.fixture
def known(customers):
    return customers.sources["crm"].to_pylist()[0]


@pytest.fixture
@remembered
def with_history(manager, customers, known, with_pairs):
    """The first publication outlives its pair run's folder, and the current runs have layers."""
    for _ in range(4):
        pair = manager.question()
        left, right = (customers.person_of[each] for each in pair)
        manager.answer(pair, "match" if left == right else "distinct")
    manager.job("cluster-runs/")
    manager.job("publications/")
    for key in ("one", "two"):
        upsert(manager, {**known, "id": key})
    manager.job("publications/")
    assert not Publication.objects.earliest("pk").run.pair_run.folder.exists()
    assert PairRun.current(manager.project).records.is_patched


@pytest.mark.parametrize("engine", ["embedded", "spark, with a large project"])
def test_all_stays_as_it_was_and_the_work_goes_on(
    request, manager, project, known, engine, monkeypatch, capsys
):
    if "large" in engine:
        request.getfixturevalue("as_if_large")
        monkeypatch.setattr(disk, "_PARTITION_MEMORY", (1, 300_000))
    request.getfixturevalue("with_history")
    shutil.rmtree(ClusterRun.objects.earliest("pk").folder)
    disguise(project)
    before, ids = shown(manager), manager.entities()
    projects = type(project).objects
    projects.update(spark_master="" if engine == "embedded" else "local[1]")  # which is not allowed
    upgrade()
    projects.update(spark_master="")

    assert capsys.readouterr().err.endswith(f"Project {project.pk} is upgraded.\n")
    assert_upgraded(project)
    assert shown(manager) == before
    run = ClusterRun.current(project)
    assert run.model.regression
    assert run.model.threshold == THRESHOLD
    assert matched(manager, known)[0] == ids["crm", known["id"]]
    assert manager.call("post", "publications/2/rollback/").status_code == 200
    assert matched(manager, known)[0] == ids["crm", known["id"]]
    refreshed = upsert(manager, {**known, "id": "three"})
    assert not refreshed["retrained"]
    assert manager.entities() == ids | {("crm", "three"): ids["crm", known["id"]]}
    manager.job("publications/")
    upgrade()
    assert not capsys.readouterr().err


def test_a_refresh_keeps_the_old_scores_and_an_explanation_says_when_it_differs(
    manager, project, known, with_history
):
    disguise(project)
    run = ClusterRun.current(project)
    keys = store.load_scores(run).pairs.keys
    store.write_pairs(run.folder, [Listed(keys, keys * 0, np.full(len(keys), 0.37))])
    upgrade()
    for key in ("three", "four"):
        upsert(manager, {**known, "id": key})

    query = pair_query([("crm", "one"), ("crm", "two")])
    for page in ("clustering/why/", "label/opinion/"):
        assert "The run scored this pair 0.37" in manager.page(f"{page}?{query}").text
    assert "An upgrade has since refitted it" in manager.page("clustering/model/").text
    manager.job("cluster-runs/")
    assert "The run scored this pair" not in manager.page(f"clustering/why/?{query}").text


def test_an_upgrade_that_is_cut_off_starts_again(
    manager, project, known, with_history, monkeypatch
):
    def stop(*_):
        raise KeyboardInterrupt

    disguise(project)
    before = shown(manager)
    abandoned = project.folder / "pair-runs" / "999999"
    abandoned.mkdir()
    (abandoned / "baseline.json").touch()
    for owner, step in (
        (RecordFiles, "_list_writer"),
        (store, "_write_similarities"),
        (upgrading, "write_unsupervised"),
        (upgrading, "renew_copy_keys"),
    ):
        with monkeypatch.context() as patch:
            patch.setattr(owner, step, stop)
            with pytest.raises(KeyboardInterrupt):
                upgrade()
    upgrade()
    assert_upgraded(project)
    assert shown(manager) == before
    assert matched(manager, known)
    manager.job("cluster-runs/")


@pytest.fixture
def with_a_failed_upgrade(manager, project, with_history, monkeypatch):
    def fail(*_):
        raise MemoryError

    disguise(project)
    before = shown(manager)
    with monkeypatch.context() as patch:
        patch.setattr(fitting, "prepare_records", fail)
        patch.setattr(upgrading, "logger", logger := Mock())
        upgrade()
    assert logger.exception.called
    assert shown(manager) == before


def test_a_project_that_cannot_be_refitted_is_told_to_generate_its_pairs_again(
    manager, project, known, with_a_failed_upgrade
):
    query = pair_query([("crm", "one"), ("crm", "two")])
    pages = ("", "label/", "clusters/", "clustering/model/", "verify/pairs/")
    for page in (*pages, f"clustering/why/?{query}", f"label/opinion/?{query}"):
        assert manager.page(page).status_code == 200, page
    assert "could not be refitted" in manager.page("blocking/").text
    assert NOT_REFITTED in manager.call("post", "match/", {"values": known}).text
    for route in ("cluster-runs/", "publications/"):
        assert manager.job(route, expect="failed")["error"] == NOT_REFITTED
    manager.answer(manager.question(), "unsure")
    rank_questions(project.pk)

    for route in ("pair-runs/", "cluster-runs/", "publications/"):
        manager.job(route)
    assert matched(manager, known)
    upgrade()
    assert_upgraded(project)


def test_an_erasure_needs_no_refitted_model(manager, project, with_a_failed_upgrade):
    manager.job("erasures/", {"source": "crm", "id": "one"})
    assert ("crm", "one") not in manager.entities()
    upgrade()
    assert_upgraded(project)


@pytest.mark.parametrize("method", ["rules", "learner"])
def test_old_cleaned_values_never_meet_new_ones(manager, project, method, monkeypatch):
    rows = [{"id": n, "name": f"Name{n}", "address": f"{n} Elm Street Unit 3C"} for n in range(30)]
    with monkeypatch.context() as patch:
        patch.setattr(addresses, "_written_out", lambda text, _: text)
        manager.upload("crm", as_csv(rows), id_column="id")
        manager.set_rules(matching={"method": method, "rules": ["address"]})
        if method == "learner":
            manager.job("blocking-model/suggest/")
            manager.job("pair-runs/")
        manager.job("cluster-runs/")
    disguise(project)
    upgrade()
    assert_upgraded(project)
    assert "UNIT 3C" in manager.download("prepared.csv")

    ids, address = manager.entities(), rows[7]["address"]
    manager.job("publications/")
    assert matched(manager, {"name": "Other", "address": address})[0] == ids["crm", "7"]
    upsert(manager, {"id": "new", "name": "Other", "address": address})
    assert manager.entities() == ids | {("crm", "new"): ids["crm", "7"]}
    assert "UNIT 3C" not in manager.download("prepared.csv")


@pytest.mark.parametrize("kind", [PreparedRun, ClusterRun])
def test_the_format_of_a_later_release_is_refused(with_teams, kind):
    kind.objects.update(format=kind.newest_format() + 1)
    with pytest.raises(InputError, match="A later release of Samewise wrote"):
        upgrade()
