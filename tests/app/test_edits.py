import random

import pytest

from labeling.clusters import queries
from labeling.clusters.models import Mode
from labeling.clusters.services import approvals, edits
from labeling.clusters.services.undo import redo_edit, undo_edit
from mastering.engine.core.decisions import Verdict
from mastering.engine.core.errors import InputError
from mastering.engine.core.records import RecordRef

pytestmark = pytest.mark.slow

RED, BLUE, GREEN = "E0000001", "E0000002", "E0000003"


def p(*numbers):
    return [("p", str(number)) for number in numbers]


def undo(person, edit):
    return person.call("post", f"edits/{edit['id']}/undo/")


def test_a_split_shows_at_once_survives_a_rerun_and_trains(verifier, with_teams):
    verifier.edit(RED, "split", p(3))
    expected = {RED: p(1, 2), BLUE: p(4, 5), GREEN: p(6), "E0000004": p(3)}
    assert verifier.groups() == expected
    assert len(verifier.export("golden.csv")) == 4
    assert [row["verdict"] for row in verifier.export("labels.csv")] == ["distinct"] * 2
    verifier.job("cluster-runs/")
    assert verifier.groups() == expected


def test_a_move_outranks_the_rule_that_says_otherwise(verifier, with_teams):
    verifier.edit(RED, "move", p(1, 2), target=GREEN)
    expected = {GREEN: p(1, 2, 6), RED: p(3), BLUE: p(4, 5)}
    assert verifier.groups() == expected
    verifier.job("cluster-runs/")
    assert verifier.groups() == expected


def test_an_id_that_was_merged_away_leads_to_what_it_became(verifier, with_teams):
    verifier.edit(GREEN, "merge", target=BLUE)
    verifier.edit(BLUE, "merge", target=RED)
    became = verifier.call("get", f"entities/{GREEN}/").json()
    assert [*verifier.groups()] == [became["entity_id"]]
    assert [each["happening"] for each in became["history"]] == ["minted", "merged into"]
    assert "is now part of" in verifier.page(f"clusters/{GREEN}/").text
    assert "That id is now part of" in verifier.page(f"clusters/?q={GREEN}").text


def test_an_id_is_not_given_again_after_its_split_is_undone(verifier, with_teams):
    undo(verifier, verifier.edit(RED, "split", p(3)))
    assert "E0000005" in verifier.edit(BLUE, "split", p(5))["clusters"]


def test_the_second_verifier_is_told_who_was_first(manager, verifier, with_teams):
    seen = verifier.call("get", f"clusters/{RED}/").json()["fingerprint"]
    manager.edit(RED, "split", p(3))
    refusal = verifier.edit(RED, "split", p(1), expect=409, fingerprint=seen)
    assert f"the records of {RED} (last by manager)" in refusal["detail"]
    verifier.edit(BLUE, "merge", expect=409, target=RED, target_fingerprint=seen)
    assert len(verifier.results("edits/")) == 1


def test_an_edit_shows_what_it_goes_against_and_undo_brings_that_back(
    manager, verifier, with_teams
):
    manager.answer(p(1, 3), "match", verified=True)
    manager.call("post", f"clusters/{RED}/approval/")
    form = {"action": "split", "record": '["p", "3"]'}
    asked = verifier.page(f"clusters/{RED}/edit/", form).text
    assert "manager approved" in asked
    assert "</span> manager <span" in asked
    assert "You would have " in asked
    assert len(verifier.groups()) == 3

    undo(verifier, verifier.edit(RED, "split", p(3), replace=True))
    assert verifier.call("get", f"clusters/{RED}/").json()["approved"]
    assert [row["verdict"] for row in verifier.export("labels.csv")] == ["match"]


def test_a_page_offers_to_undo_only_what_was_done_on_it_or_led_to_it(manager, verifier, with_teams):
    def offered(path):
        offers = verifier.page(path).context["offers"]
        return {move: each.key for move, each in offers.items() if each}

    on_the_list = {"Referer": f"/projects/{verifier.project.pk}/clusters/"}
    url = f"/projects/{verifier.project.pk}/clustering/approve/"
    verifier.browser.post(url, {"mode": "lock"}, headers=on_the_list)
    assert offered(f"clusters/{RED}/") == {}
    assert (
        "Undone: verifier approved 2"
        in verifier.page("clustering/undo/", offered("clusters/")).text
    )

    following = verifier.page(f"clusters/{RED}/approve/?show=to-approve", {}).context["cluster"]
    assert offered("clusters/") == {}
    verifier.page("clustering/undo/", offered(f"clusters/{following.entity_id}/"))
    redo = offered(f"clusters/{RED}/")
    assert f"Redone: verifier approved {RED}" in verifier.page("clustering/undo/", redo).text

    undo(verifier, {"id": redo["redo"]})
    manager.answer(p(1, 2), "distinct", verified=True)
    assert verifier.call("post", f"edits/{redo['redo']}/redo/").status_code == 409


def test_undo_does_not_overrule_what_came_later(manager, verifier, with_teams):
    split = verifier.edit(RED, "split", p(3))
    merge = manager.edit("E0000004", "merge", target=GREEN)
    assert "Undo that first" in undo(verifier, split).text
    manager.call("post", f"clusters/{next(iter(merge['clusters']))}/approval/")
    before = verifier.groups()
    assert "manager has approved" in undo(verifier, merge).text
    assert verifier.groups() == before


def test_a_sources_limit_refuses_a_merge(manager):
    manager.upload("p", "name\nAnn\nBob\n", duplicate_free=True)
    manager.set_rules(matching={"method": "rules", "rules": ["name"]})
    manager.job("cluster-runs/")
    assert "only one record" in manager.edit(RED, "merge", expect=400, target=BLUE)["detail"]


def test_nothing_is_edited_while_a_run_is_under_way(verifier, with_teams):
    verifier.call("post", "cluster-runs/")
    assert "under way" in verifier.edit(RED, "split", p(3), expect=400)["detail"]


def state(person):
    decisions = queries.decisions_of(person.project)
    approved = ({*map(frozenset, each)} for each in (decisions.locks, decisions.movable))
    return person.groups(), decisions.verdicts, decisions.implied, *approved


def act_at_random(person, chance):
    groups, member = person.groups(), person.member
    entity, target = chance.choice([*groups]), chance.choice([*groups])
    some = [RecordRef(*x) for x in chance.sample(groups[entity], (len(groups[entity]) + 1) // 2)]
    match chance.randrange(5):
        case 0:
            edits.split_cluster(member, entity, some, replace=True)
        case 1 | 2:
            edits.move_records(member, entity, chance.choice([some, None]), target, replace=True)
        case 3:
            approvals.approve_cluster(member, entity, chance.choice([*Mode]))
        case 4:
            approvals.withdraw_approval(member, entity)


def check_decisions_hold(person, records):
    rows, entity_of = person.export("clusters.csv"), person.entities()
    assert len(rows) == len(entity_of) == records
    decisions = queries.decisions_of(person.project)
    for (left, right), verdict in (decisions.verdicts | decisions.implied).items():
        assert (entity_of[left] == entity_of[right]) == (verdict is Verdict.MATCH)
    homes = [{entity_of[ref] for ref in lock} for lock in decisions.locks]
    assert sum(map(len, homes)) == len(homes) == len(set().union(*homes))


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(n, marks=pytest.mark.long) for n in range(1, 6))]
)
def test_random_edits_hold_through_reruns_and_undo_restores_each_state(manager, seed):
    chance = random.Random(seed)
    links = "".join(f"k{chance.randrange(16)},k{chance.randrange(30)}\n" for _ in range(14))
    manager.upload("p", f"one,other\n{links}")
    manager.set_rules(matching={"method": "rules", "rules": ["one OR other"]})
    manager.job("cluster-runs/")
    for _ in range(2):
        states = {}
        while len(states) < 6:
            before, last = state(manager), queries.last_edit_by(manager.member)
            try:
                act_at_random(manager, chance)
            except InputError:
                assert state(manager) == before
            if (edit := queries.last_edit_by(manager.member)) != last:
                states[edit.pk] = before
                check_decisions_hold(manager, 14)
        undone = {}
        for _ in range(4):
            edit, before = states.popitem()
            undone[edit] = state(manager)
            undo_edit(manager.member, edit)
            assert state(manager) == before
        for _ in range(2):
            edit, after = undone.popitem()
            redo_edit(manager.member, edit)
            assert state(manager) == after
        manager.job("cluster-runs/")
        check_decisions_hold(manager, 14)
