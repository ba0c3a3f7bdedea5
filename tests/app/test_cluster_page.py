import re

import pytest

from tests.app.forms import form_in

ROWS = [
    "source,full name,email,phone,team",
    "web,Ann Lee,ann@example.org,312-555-0142,red",
    "shop,ANN LEE,ann@example.org,(312) 555 0142,red",
    "web,Ann Lee,ann@example.org,312.555.0142,red",
    "shop,Bo Lee,bo@example.org,312-555-0199,red",
    "web,Bo Lee,bo@example.org,312-555-0199,red",
    "web,Cy Ng,cy@example.org,,blue",
    "web,Di Ng,di@example.org,,blue",
    "web,Ed Fox,ed@example.org,,green",
]


@pytest.fixture(autouse=True)
def teams(manager):
    manager.upload("p", "\n".join(ROWS))
    manager.set_rules(matching={"method": "rules", "rules": ["team"]})
    manager.job("cluster-runs/")


def ids_by_cluster(person):
    return sorted("".join(key for _, key in each) for each in person.groups().values())


def split_weakest(person, entity):
    page = person.page(f"clusters/{entity}/?show=to-approve")
    path = f"{page.request['PATH_INFO']}edit/"
    weakest = re.search(r'name="weakest" value="(.*?)"', page.text)[1].replace("&quot;", '"')
    form = form_in(page, path) | {"weakest": weakest}
    return person.browser.post(f"{path}?show=to-approve", form, follow=True)


def test_identical_records_share_a_row_and_leave_together(manager):
    assert ">Ann Lee</a>" in manager.page("clusters/?show=all").text
    page = manager.page("clusters/E0000001/").text
    assert re.findall(r"\+(\d) identical", page) == ["1", "2"]
    assert re.findall(r"<mark>(.*?)</mark>", page) == ["Bo", "bo", "99"]
    assert manager.page("clusters/E0000001/?unfolded=1").text.count('name="record"') == 5

    assert split_weakest(manager, "E0000001").request["PATH_INFO"].endswith("/E0000001/")
    assert ids_by_cluster(manager) == ["123", "45", "67", "8"]


def test_splitting_a_cluster_of_two_goes_on_to_the_next_and_can_be_undone_there(manager):
    page = split_weakest(manager, "E0000002")
    assert page.request["PATH_INFO"].endswith("/E0000001/")
    assert "you split 1 record from E0000002" in page.text


def test_the_inbox_names_just_what_a_refresh_changed_and_is_cleared_in_bulk(manager):
    def changed():
        return {each["entity_id"] for each in manager.results("clusters/?show=changed")}

    rows = [
        *ROWS[:7],
        "web,Di Ng,di@example.org,,pink",
        ROWS[8],
        "web,Ed Fox,ed@example.com,,green",
    ]
    manager.refresh("p", "\n".join([*rows, "web,Flo Oak,flo@example.org,,grey"]))
    page = manager.page("inbox/")
    assert sorted(re.findall(r'show=changed">([^<]*)</a> <span', page.text)) == [
        "Cy Ng",
        "Di Ng",
        "Ed Fox",
    ]
    assert "Gained 1 new record." in page.text
    assert page.text.count("Is one part of the earlier group E0000002.") == 2

    manager.call("post", "clusters/E0000003/approval/")
    manager.call("post", "inbox/clear/", {"entity_ids": ["E0000002"]})
    (left,) = changed()
    path = f"{page.request['PATH_INFO']}clear/"
    manager.refresh("p", "\n".join([*rows, "web,Ann Lee,ann@example.com,,red"]), mode="upsert")
    manager.browser.post(path, form_in(page, path) | {"everything": "true"})
    assert changed() == {left, "E0000001"}, "what came after the page was drawn must stay"

    groups = manager.groups()
    assert "Nothing is waiting" in manager.page("inbox/clear/", {"everything": "true"}).text
    assert manager.groups() == groups
