"""A refresh works on few records. Its runs must hold what working on all of them gives."""

import random
import shutil

import msgspec
import numpy as np
import pyarrow as pa
import pytest

from benchmarks.evaluation import steps
from labeling.clusters.queries import decisions_of
from mastering.blocking.store import load_candidates, load_finds, load_scores
from mastering.engine import plan
from mastering.engine.blocking.model import BlockingModel, Clause, Key, SameKey
from mastering.engine.blocking.people_keys import people_keys
from mastering.engine.clustering.cluster import cluster_under_rules
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.comparing.measures import BY_TOKENS
from mastering.engine.comparing.similarities import compare
from mastering.engine.core.measures import Measure
from mastering.engine.core.pairs import Scored
from mastering.engine.evaluation.customers import generate_customers
from mastering.engine.identity.changes import Moves
from mastering.engine.identity.claims import ids_for, of_unchanged
from mastering.engine.identity.entity_ids import assign_ids
from mastering.engine.identity.summaries import summarize
from mastering.engine.incremental.delta import Delta
from mastering.engine.preparing.prepare import prepare
from mastering.entities import store
from mastering.entities.models import ClusterRun, Series
from mastering.entities.queries.changes import entity_changes
from mastering.entities.queries.claims import claims_on, holdings_to_heed
from mastering.entities.queries.clusters import Clusters, cluster_count
from mastering.entities.queries.ledger import last_minted
from mastering.entities.queries.scores import model_of
from mastering.sources.models import PreparedRun
from mastering.sources.queries import required_version
from mastering.sources.store import load_originals
from tests.app.test_refresh import as_csv

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def customers():
    return generate_customers(300, seed=2)


@pytest.fixture
def rows(customers):
    return customers.sources["crm"].to_pylist()


def start(manager, customers, setting, monkeypatch):
    if setting != "tokens":
        monkeypatch.setattr(plan, "MANY_RECORDS", 0)
    for name, table in customers.sources.items():
        options = {"duplicate_free": setting == "duplicate-free" and name == "shop"}
        options |= {"repeated_ids": "combine"}
        manager.upload(name, as_csv(table.to_pylist()), id_column="id", **options)
    keys = tuple(people_keys(required_version(manager.project).schema))
    # By email alone, records with the same name and phone need not be a pair.
    keys = keys[-1:] if setting == "email" else keys
    if setting == "duplicate-free":
        keys += (Clause((SameKey("first_name", Key.SORTED_NAMES),)),)
    model = BlockingModel(keys, group_identical=setting == "groups")
    manager.call("put", "blocking-model/", msgspec.to_builtins(model))
    if setting == "rules":
        manager.set_rules(matching={"rules": ["email"]})
    for route in ("pair-runs/", "cluster-runs/"):
        manager.job(route)


def check_cleaning(project):
    run = PreparedRun.current(project)
    originals = load_originals(run.schema_version)
    expected, found = prepare(originals), run.records.prepared()
    for ours, theirs in ((run.records.originals(), originals), (found.records, expected.records)):
        assert ours.ids == theirs.ids
        assert ours.source_of.tolist() == theirs.source_of.tolist()
        assert ours.values == theirs.values
    assert found.ignored == expected.ignored
    assert run.date_doubts == expected.date_doubts


def check_pairs(run):
    candidates = load_candidates(run)
    expected = steps.find_pairs(RecordIndex(run.records.cleaned()), run.blocking_model)
    assert np.array_equal(load_finds(run), expected.finds.only())
    afresh = compare(candidates.index, candidates.pairs, features=candidates.unsupervised.features)
    # An unchanged pair keeps the frequencies that its values and tokens had when it was compared.
    by_rarity = (Measure.IDF, *BY_TOKENS, *[Measure.LEVEL] * (not afresh.is_lean))
    for feature, values in candidates.similarities.values.items():
        if feature.measure not in by_rarity:
            np.testing.assert_allclose(values, afresh.values[feature], atol=1e-6)
    np.testing.assert_allclose(load_scores(run)[1], candidates.unsupervised_scores, atol=1e-6)


def refresh_and_check(manager, rows):
    project = manager.project
    previous = ClusterRun.current(project)
    before, minted = Clusters(previous).table(), last_minted(project)
    result = manager.refresh("crm", as_csv(rows))["result"]
    run = ClusterRun.current(project)
    check_cleaning(project)
    check_pairs(run.pair_run)

    records, (pairs, scores) = load_candidates(run.pair_run).records, load_scores(run)
    assert not len(load_scores(run.pair_run).pairs - pairs)
    decisions, links = decisions_of(project).within(records), store.load_links(run)
    cluster_of = cluster_under_rules(
        records, Scored(pairs, scores), links, decisions.among(records), run.threshold
    ).cluster_of
    earlier = ids_for(records, before)
    is_fresh = Delta.between(previous.records.cleaned(), records).is_fresh
    claims = [
        *claims_on(records, holdings_to_heed(run, Series.ENTITY), Series.ENTITY),
        earlier,
        of_unchanged(earlier, is_fresh),
    ]
    ids, _ = assign_ids(cluster_of, claims, minted)
    assert Clusters(run).every_id() == ids.take(cluster_of)
    assert int(run.grouping) == Clusters(run).digest_of("FROM run_clusters")
    moves = Moves(earlier, ids.take(cluster_of))
    changed = entity_changes(moves, len(ids), cluster_count(previous))
    assert changed.items() <= result.items()
    found, norms = store.load_summaries(run)
    expected = summarize(records, pairs, scores, cluster_of, ids, run.threshold, norms)
    assert found.to_pylist() == expected.table.to_pylist()
    return run


def a_days_changes(rows, chance, day):
    for number in range(2):
        rows.append({**chance.choice(rows), "id": f"{'AZ'[number]}{day:0{4 + day % 3}}"})
        chance.choice(rows)[chance.choice(["phone", "email", "last_name"])] = ""
        rows.pop(chance.randrange(len(rows)))
    chance.choice(rows).update({**chance.choice(rows), "id": f"M{day}"})
    # A second row with the same id gives a record several values.
    return [*rows, {**chance.choice(rows), "id": chance.choice(rows)["id"]}]


@pytest.mark.parametrize(
    "setting",
    [
        "keys",
        *(
            pytest.param(each, marks=pytest.mark.long)
            for each in ("tokens", "email", "duplicate-free", "groups", "rules")
        ),
    ],
)
def test_days_of_changes_and_decisions_leave_what_a_whole_run_would(
    manager, customers, rows, setting, monkeypatch
):
    start(manager, customers, setting, monkeypatch)
    chance, edits = random.Random(setting), []
    for day in range(6):
        groups = manager.groups()
        one, other, third = chance.sample([x for x in groups if len(groups[x]) > 1], 3)
        if day % 3 == 2:
            for edit in reversed(edits):
                manager.call("post", f"edits/{edit['id']}/undo/")
        else:
            merged = manager.call("post", f"clusters/{other}/merge/", {"target": third})
            edits = [manager.edit(one, "split", groups[one][:1])]
            edits += [merged.json()] if merged.status_code == 201 else []
        if day in (1, 3):
            manager.job("publications/")
        if day == 4:
            assert manager.call("post", "publications/2/rollback/").status_code < 300
        run = refresh_and_check(manager, a_days_changes(rows, chance, day))
        assert run.records.is_patched


def test_the_clusters_are_those_of_scoring_every_pair_again(manager, customers, rows, monkeypatch):
    start(manager, customers, "keys", monkeypatch)
    run = refresh_and_check(manager, a_days_changes(rows, random.Random(0), 0))
    manager.job("cluster-runs/")
    clusterings = (
        store.load_old_clusters(x).cluster_of for x in (run, ClusterRun.current(run.project))
    )
    assert steps.share_changed(run.records.names(), *clusterings) < 0.005


def test_a_run_is_whole_after_pruning_and_starts_afresh_once_much_has_changed(
    manager, customers, rows, monkeypatch
):
    start(manager, customers, "keys", monkeypatch)
    patched = []
    for day in range(4):
        for row in rows[50 * day :][:50]:
            row["city"] = f"Newtown{day}"
        run = refresh_and_check(manager, rows)
        for folder in run.folder.parent.iterdir():
            if folder != run.folder:
                shutil.rmtree(folder)
        patched.append(run.records.is_patched)
        found = run.records.rows_holding(f"newtown{day}")["row"].to_numpy()
        cities = run.records.originals(np.sort(found)).values["city"].flatten()
        assert cities == pa.repeat(f"Newtown{day}", 50)
    assert patched == [True, True, False, True]


def test_a_phone_goes_bad_when_one_more_person_shares_it_and_good_when_one_leaves(
    manager, customers, rows, monkeypatch
):
    start(manager, customers, "keys", monkeypatch)
    names = [f"Name{letter}" for letter in "abcdefghijklmnopqrstu"]
    # So many have the first name that the first holders of the phone do not settle it.
    callers = [
        {**rows[0], "id": f"caller{n:03}", "first_name": name, "phone": "(212) 555-0199"}
        for n, name in enumerate([names[0]] * 70 + names)
    ]
    shop = {**customers.sources["shop"].to_pylist()[0], "given_name": names[0]}
    shop |= {"phone_number": "(212) 555-0199", "dob": "03/04/1980"}
    manager.refresh("shop", as_csv([shop]), mode="upsert")
    ignored = []
    for some in (callers[:-1], callers, callers[:-1]):
        run = refresh_and_check(manager, [*rows, *some])
        ignored.append(run.records.prepared().ignored["value"].to_pylist().count("(212) 555-0199"))
    assert ignored == [0, 92, 0]


def test_a_date_that_shows_the_order_changes_how_the_others_are_read(manager):
    dates = "id,name,birthdate\n" + "".join(f"{n},Name{n},03/04/198{n}\n" for n in range(9))
    manager.upload("p", dates, id_column="id")
    manager.job("cleanings/")
    manager.refresh("p", "id,name,birthdate\n9,Di,25/04/1990\n", mode="upsert")
    check_cleaning(manager.project)
    assert manager.export("prepared.csv")[0]["birthdate"] == "19800403"


def test_a_lone_record_may_leave_or_come_with_no_pair(manager, customers, rows, monkeypatch):
    start(manager, customers, "keys", monkeypatch)
    blank = {**dict.fromkeys(rows[0], ""), "id": "blank", "city": "Nowhere"}
    count = refresh_and_check(manager, [*rows, blank]).cluster_count
    assert refresh_and_check(manager, rows).cluster_count == count - 1


def test_a_refresh_follows_the_threshold_back_to_the_models(manager, customers, rows, monkeypatch):
    start(manager, customers, "keys", monkeypatch)
    own = ClusterRun.current(manager.project)
    manager.set_rules(matching={"threshold": 0.95})
    strict = manager.job("cluster-runs/")["result"]["clusters"]
    assert model_of(ClusterRun.current(manager.project)).threshold == 0.95
    manager.set_rules(matching={"threshold": None})
    run = refresh_and_check(manager, rows[1:])
    assert run.threshold == own.threshold
    assert abs(run.cluster_count - own.cluster_count) <= 1 < strict - run.cluster_count
