"""A setting that cannot work on the data is refused, by every door."""

import yaml

from mastering.entities.models import OutputsVersion
from tests.app.test_settings_file import send_settings

PEOPLE = """name,team,updated,seen,spent,old id
Ann,red,2020-01-31,2021-02-03,5,M 7
Anna,red,2022-05-06,2020-02-03,7,M8
Bob,blue,2021-01-01,2022-02-03,1,M9
"""


def above(attribute, value):
    return {"test": "greater than", "attribute": attribute, "value": value}


def summing(attribute):
    return {"survivorship": {"column_rules": [{"attributes": [attribute], "action": "sum"}]}}


def test_a_setting_is_tried_on_the_values_when_it_is_saved(manager):
    manager.upload("p", PEOPLE)
    schema = manager.call("get", "schema/").json()
    tags = {"updated": "date", "seen": "ignore", "spent": "ignore", "team": "text"}
    for attribute in schema["attributes"]:
        attribute["tag"] = tags.get(attribute["name"], attribute["tag"])
    manager.call("put", "schema/", schema)
    refused = [
        ({"survivorship": {"base_rules": [above("updated", "last year")]}}, "is not a date"),
        ({"survivorship": {"base_rules": [above("team", "2020-13-45")]}}, "is not a date"),
        ({"merge_list": {"criteria": [above("seen", "last year")]}}, "is not a date"),
        ({"merge_list": {"criteria": [above("seen", "2020")]}}, "values are not numbers"),
        ({"merge_list": {"criteria": [above("spent", "a lot")]}}, "is not a number"),
        (summing("name"), "not amounts"),
        (summing("team"), "not amounts"),
        ({"first_ids_from": "old id"}, '"M 7" cannot be an entity id'),
    ]
    for rules, fault in refused:
        assert fault in manager.call("put", "rules/", rules).json()["detail"]
        assert fault in send_settings(manager, yaml.dump({"format": 1, **rules})).json()["detail"]
    form = {f"criterion0-{key}": value for key, value in above("seen", "last year").items()}
    page = manager.page("merge-list/settings/", {**form, "criterion": "criterion0", "save": ""})
    assert "is not a date" in page.text
    assert not OutputsVersion.objects.exists()
    assert (
        "tagged Ignore" in manager.page("cleaning/rules/", {"attribute": "seen", "value": "x"}).text
    )

    criteria = [above("seen", "2021-01-01"), above("name", "B")]
    matching = {"method": "rules", "rules": ["team"]}
    manager.set_rules(**summing("spent"), matching=matching, merge_list={"criteria": criteria})
    manager.job("cluster-runs/")
    assert manager.export("golden.csv")[0]["spent"] == "12"
    assert manager.export("merge-list.csv")[0]["keep_id"] == "1"

    # As the release before would have saved it.
    saved = OutputsVersion.objects.get()
    saved.spec["merge_list"]["criteria"][0]["value"] = "last year"
    saved.save()
    assert "is not a date" in manager.page("merge-list/").text
    assert "is not a date" in manager.call("get", "exports/merge-list.csv").json()["detail"]
