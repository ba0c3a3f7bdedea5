import pytest
from django.core.management import call_command

from mastering.engine.core.errors import InputError
from mastering.projects.models import ApiToken, AuditEntry
from mastering.projects.services.accounts import create_user
from mastering.projects.services.tokens import create_token


def roles(manager):
    return {
        each["username"]: each["role"] for each in manager.call("get", "members/").json()["results"]
    }


def test_whoever_creates_a_project_manages_it(outsider):
    created = outsider.api.post("/api/v1/projects/", {"name": "Mine", "seed": 7}, format="json")
    assert created.status_code == 201
    assert outsider.api.get("/api/v1/projects/").json()["results"] == [
        {
            "id": created.json()["id"],
            "name": "Mine",
            "seed": 7,
            "is_archived": False,
            "role": "manager",
        }
    ]


def test_adding_a_member_again_changes_their_role(manager, outsider):
    for role in ("curator", "verifier"):
        assert (
            manager.call("post", "members/", {"username": "outsider", "role": role}).status_code
            == 201
        )
    assert roles(manager) == {"manager": "manager", "outsider": "verifier"}
    assert AuditEntry.objects.filter(action="member set", user=manager.user).count() == 2


def test_an_unknown_username_is_named_and_what_was_typed_stays(manager):
    page = manager.page("members/", {"username": "nobody", "role": "curator"}).text
    assert "There is no user &quot;nobody&quot;" in page
    assert 'value="nobody"' in page


def test_the_last_manager_can_neither_leave_nor_step_down(manager):
    assert (
        manager.call("post", "members/", {"username": "manager", "role": "curator"}).status_code
        == 400
    )
    assert "needs a manager" in manager.page(f"members/{manager.member.pk}/remove/", {}).text
    assert roles(manager) == {"manager": "manager"}


def test_a_removed_member_loses_the_project(manager, curator):
    manager.page(f"members/{curator.member.pk}/remove/", {})
    assert curator.call("get", "").status_code == 404


def test_each_role_lands_on_its_own_work(manager, verifier, curator):
    landed = [
        person.page("").request["PATH_INFO"].split("/")[-2]
        for person in (manager, verifier, curator)
    ]
    assert landed == ["sources", "verify", "label"]


def test_usernames_that_differ_only_in_case_are_refused(manager):
    with pytest.raises(InputError, match="already a user"):
        create_user("MANAGER", None)


def test_a_token_is_not_stored(manager):
    assert create_token("manager") not in str(list(ApiToken.objects.values()))


def test_the_migrations_match_the_models(capsys):
    call_command("makemigrations", check=True, dry_run=True)
    assert "No changes detected" in capsys.readouterr().out


def test_a_manager_renames_the_project(manager):
    manager.page("name/", {"name": "Donors"})
    assert manager.call("get", "").json()["name"] == "Donors"
