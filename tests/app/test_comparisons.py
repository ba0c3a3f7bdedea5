import pytest

from tests.app.people import pair_query

PAGE = "clustering/comparisons/"
NEARLY_THE_SAME = (("people", "1"), ("people", "2"))
pytestmark = pytest.mark.usefixtures("with_four_records")


def choices(person):
    attributes = person.call("get", "schema/").json()["attributes"]
    return {x["name"]: (x.get("similarity"), x.get("tokenizer")) for x in attributes}


def test_a_chosen_comparison_is_saved_and_takes_effect_with_the_next_pairs(manager):
    def opinion():
        return manager.call("get", f"opinion/?{pair_query(NEARLY_THE_SAME)}").json()

    before = opinion()
    saved = manager.page(PAGE, {"similarity:name": "exact"})
    assert 'value="exact" selected' in saved.text
    assert choices(manager) == {"name": ("exact", None), "city": (None, None)}
    assert opinion() == before
    manager.job("pair-runs/")
    assert opinion() != before

    manager.page(PAGE, {"similarity:name": ""})
    manager.job("pair-runs/")
    assert opinion() == before


def test_a_faulty_pattern_saves_nothing_and_keeps_what_was_typed(manager):
    form = {"similarity:name": "jaccard", "tokenizer:name": "regex", "pattern:name": "(ab"}
    refused = manager.page(PAGE, form | {"similarity:city": "exact"}).text
    assert "Nothing was saved." in refused
    assert 'value="(ab"' in refused
    assert choices(manager) == {"name": (None, None), "city": (None, None)}
