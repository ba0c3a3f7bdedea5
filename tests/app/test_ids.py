"""Where ids go, and where old ones lead. Here records cluster by their team alone."""

import random
import shutil
from collections import Counter

import pyarrow.parquet as pq
import pytest

from mastering.entities.models import EntityEvent, Ledger, Publication
from mastering.entities.queries.changes import published_clusters
from mastering.entities.queries.published import id_changes
from mastering.projects.sql import query_table
from mastering.upkeep.upgrading import upgrade
from tests.app.people import named

pytestmark = pytest.mark.slow

A, B, C, D = (f"E000000{n}" for n in range(1, 5))
PADDING = {f"x{n}": f"pad{n}" for n in range(30)}


def as_file(teams):
    """With enough other records that no refresh halts."""
    return "id,team\n" + "".join(f"{key},{team}\n" for key, team in (teams | PADDING).items())


def lettered(teams):
    return {str(n): f"team {x}" for n, x in enumerate(teams, 1) if x != "-"}


def start(manager, teams):
    manager.upload("p", as_file(lettered(teams)), id_column="id")
    manager.set_rules(matching={"method": "rules", "rules": ["team"]})
    manager.job("cluster-runs/")


def become(manager, teams):
    return manager.refresh("p", as_file(lettered(teams)))["result"]


def ids(manager):
    return [entity for (_, key), entity in manager.entities().items() if key not in PADDING]


def look_up(manager, entity):
    found = manager.call("get", f"lookup/?entity_id={entity}").json()
    return found.get("entity_id") or found["detail"]


def changes(manager, name="changes"):
    return [[*row.values()][1:] for row in manager.export(f"published/{name}.csv")]


def happenings(manager, entity):
    return [x["happening"] for x in manager.call("get", f"entities/{entity}/").json()["history"]]


def test_ids_that_a_bad_publication_retired_come_back(manager, monkeypatch):
    monkeypatch.setattr(Publication, "kept_folders", 1)
    start(manager, "abbccc")
    first = ids(manager)
    for teams in ("abbccc", "bbbccc", "cccccc", "abbccc"):
        become(manager, teams)
        manager.job("publications/")
    assert ids(manager) == first
    assert happenings(manager, A)[-1] == "restored"
    assert changes(manager, "changes-since-1") == []
    assert changes(manager, "changes-since-2") == [["1", "changed", B, A]]
    assert "downloads/published/changes-since-2.csv" in manager.page("publish/").text
    assert manager.page("downloads/published/changes-since-2.csv").status_code == 200
    assert manager.call("get", "exports/published/changes-since-9.csv").status_code == 404


@pytest.mark.parametrize("publishing", [False, True])
def test_an_old_id_follows_its_records_and_no_merge(manager, publishing):
    start(manager, "abbccc")
    for teams in ("abbccc", "bbbccc", "cbbccc"):
        become(manager, teams)
        if publishing:
            manager.job("publications/")
    assert look_up(manager, A) == C
    summary = become(manager, "---ccc")["entities"]
    assert (summary["vanished"], summary["split"]) == (1, 0)
    assert "are all gone" in look_up(manager, A)
    assert "are all gone" in manager.page(f"clusters/{B}/").text
    assert "There is no entity" in look_up(manager, "E7777777")


@pytest.mark.parametrize("publishing", [False, True])
def test_a_record_merged_and_split_by_hand_gets_its_own_id_back(manager, publishing):
    start(manager, "ab")
    manager.job("publications/")
    manager.edit(A, "merge", target=B)
    if publishing:
        manager.job("publications/")
    manager.edit(ids(manager)[0], "split", [("p", "1")], replace=True)
    assert ids(manager) == [A, B]
    manager.job("cluster-runs/")
    assert ids(manager) == [A, B]


def test_an_edit_gives_no_id_to_the_smaller_part_of_its_records(manager):
    start(manager, "aaabbbb")
    manager.job("publications/")
    become(manager, "bbabbbb")
    manager.edit(B, "split", [("p", "1")])
    assert A not in ids(manager)[2:]
    assert look_up(manager, A) == ids(manager)[0]


@pytest.mark.parametrize("teams", ["za", "az"])
def test_the_untouched_record_keeps_the_id(manager, teams):
    start(manager, "aa")
    manager.job("publications/")
    summary = become(manager, teams)["entities"]
    assert (summary["split"], summary["vanished"]) == (1, 0)
    manager.job("cluster-runs/")
    assert ids(manager)[teams.index("a")] == A


def test_a_rollback_makes_an_id_live_and_lists_what_it_changed(manager):
    start(manager, "abb")
    manager.job("publications/")
    manager.edit(A, "merge", target=B)
    manager.job("publications/")
    assert look_up(manager, A) == B
    manager.call("post", "publications/2/rollback/")
    assert look_up(manager, A) == A
    assert changes(manager) == [["1", "changed", B, A]]
    restored = manager.call("get", f"entities/{A}/").json()
    assert (restored["entity_id"], restored["becomes"]) == (A, B)
    assert [restored["records"], restored["golden"]] == [
        [{"source": "p", "id": "1"}],
        {"team": "team a"},
    ]
    assert "is still in use in publication 1" in manager.page(f"clusters/{A}/").text
    manager.job("publications/")
    assert look_up(manager, A) == B
    assert changes(manager) == [["1", "changed", A, B]]
    assert changes(manager, "changes-since-2") == []


def test_the_publications_of_the_first_release_fill_the_ledger(manager, project):
    start(manager, "abbccc")
    for teams in ("abbccc", "bbbccc", "cbbccc"):
        become(manager, teams)
        manager.job("publications/")
    expected, earlier = changes(manager, "changes-since-1"), None
    first, *_ = publications = [*Publication.objects.order_by("pk")]
    for each in publications:
        tables = {"old": published_clusters(earlier), "new": published_clusters(each)}
        changed = query_table(id_changes("FROM old", "FROM new"), **tables)
        pq.write_table(changed, each.folder / "changes.parquet")
        earlier = each
    shutil.rmtree(first.folder)
    Ledger.objects.all().delete()
    EntityEvent.objects.update(records=None)
    assert look_up(manager, A) == B  # its merge is all that is known

    upgrade()
    assert look_up(manager, A) == C
    assert changes(manager, "changes-since-1") == expected != []


@pytest.mark.parametrize("seed", [0, pytest.param(1, marks=pytest.mark.long)])
def test_ids_and_changes_agree_with_brute_force(manager, seed, monkeypatch):
    monkeypatch.setattr(Publication, "kept_folders", 3)
    chance, teams, held, standing = random.Random(seed), [*"aabbbcde"], {}, []
    start(manager, teams)
    for _ in range(10):
        for place in chance.sample(range(8), 3):
            teams[place] = chance.choice("abcde-")
        become(manager, teams)
        now, last = manager.entities(), {}
        for clusters in [*held.values(), *(held[n] for n in standing[-1:])]:
            last |= {x: [r for r in clusters if clusters[r] == x] for x in clusters.values()}
        for entity, records in last.items():
            counts = Counter(now[each] for each in records if each in now)
            found = records[0][1] in PADDING or look_up(manager, entity)
            if found is not True and counts:
                assert counts[found] == max(counts.values())
            elif found is not True:
                assert found == entity or "are all gone" in found
        if chance.random() < 0.6:
            standing.append(manager.job("publications/")["result"]["publication"])
            held[standing[-1]] = now
    assert len(held) > 3
    manager.call("post", f"publications/{standing.pop()}/rollback/")
    for number, copy in held.items():
        for row in manager.export(f"published/changes-since-{number}.csv"):
            assert copy.get(named(row), "") == row["old_entity_id"] != row["entity_id"]
            copy = copy | {named(row): row["entity_id"]}
        assert {record: x for record, x in copy.items() if x} == held[standing[-1]]
