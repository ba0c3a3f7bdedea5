"""How an arriving file's columns are paired with those that are stored."""

from mastering.engine.reading import table
from mastering.sources.forms.mapping import field_name

HIDDEN = "\ufeffid,na\u200bme,\u2060team\u00ad\n1,Ann,red\n2,Bo,red\n3,Cy,blue\n"


def columns(person):
    return [each["name"] for each in person.results("sources/")[0]["columns"]]


def test_invisible_characters_in_a_header_stop_nothing(manager, monkeypatch):
    with monkeypatch.context() as as_released:
        as_released.setattr(table, "visible", str.strip)
        manager.upload("old", HIDDEN, id_column="id")
    manager.upload("new", HIDDEN, id_column="id")
    old, new = ([each["name"] for each in x["columns"]] for x in manager.results("sources/"))
    assert (old, new) == (["na\u200bme", "\u2060team\u00ad"], ["name", "team"])

    assert "are saved" in manager.page("attributes/", {field_name("tag", old[0]): "surname"}).text
    refused = manager.page("attributes/", {field_name("name", old[1]): "\u200b"}).context["error"]
    assert 'the column "team" of "new"' in refused
    manager.set_rules(matching={"method": "rules", "rules": ["team"]})
    manager.job("cluster-runs/")
    assert sorted(map(len, manager.groups().values())) == [2, 4]
